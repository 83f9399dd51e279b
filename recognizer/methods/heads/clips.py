"""The classifier of whole cut clips, from their pooled sparse codes and network features.

Each is averaged over all of a clip and over its thirds, and its strongest use is taken.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recognizer.core.body import TORSO, mirror
from recognizer.core.compiled import Floats, finite_lean_kernel
from recognizer.core.model import Arrays
from recognizer.methods.checks import checked
from recognizer.methods.descriptor import descriptors_of
from recognizer.methods.encoders.network import Network
from recognizer.methods.encoders.sparse_codes import FULL, SparseCodes, State, add_code
from recognizer.methods.heads.scores import softmax

SHARPNESS = 8.0
"""Turns the least-squares scores of a clip into logits."""

_PARTS = 3
POOLS = _PARTS + 2

_POWER = 0.3  # of the whole clip's histogram: that an atom occurs says more than how often
_SYMMETRY = 1.4  # the weight of what a clip shares with its mirror image
_NETWORK = 0.7  # the weight of its features, beside the codes'
_STILL = 1e-3
_LAG = 3  # poses over which movement is measured


@finite_lean_kernel
def _pool(
    descriptors: Floats, weights: Floats, encoder: SparseCodes, state: State, out: Floats
) -> None:
    for index in range(len(descriptors)):
        row = add_code(descriptors[index], state.codes[0, :0], encoder, state, np.bool_(False))
        code = state.codes[row]
        for part in range(len(weights)):
            weight, histogram = weights[part, index], out[part]
            for atom in range(len(code)):
                histogram[atom] += weight * np.float32(code[atom])
        peaks = out[-1]
        for atom in range(len(code)):
            peaks[atom] = max(peaks[atom], np.float32(code[atom]) / np.float32(FULL))


def _weights(poses: Floats) -> Floats:
    """(1 + parts, poses). Time is measured by movement, so rest at either end counts little."""
    body = (poses - poses[:, TORSO, None]).reshape(len(poses), -1)
    moved = np.linalg.norm(body - body[np.maximum(np.arange(len(body)) - _LAG, 0)], axis=1)
    share = np.sqrt(moved + _STILL * np.abs(body).mean() + 1e-12)
    share /= share.sum()
    elapsed = _PARTS * (np.cumsum(share) - share / 2)
    nearness = np.maximum(1 - np.abs(elapsed - np.arange(_PARTS)[:, None] - 0.5), 1e-6)
    weights = np.vstack([share, share * nearness])
    return np.asarray(weights / (FULL * weights.sum(axis=1, keepdims=True)), np.float32)


def _scaled(pools: Floats) -> Floats:
    kinds = pools[:1] ** _POWER, np.sqrt(pools[1:-1]), np.sqrt(pools[-1:])
    return np.concatenate([kind.ravel() / (np.linalg.norm(kind) + 1e-6) for kind in kinds])


def _pooled(codes: SparseCodes, network: Network | None, poses: Floats, weights: Floats) -> Floats:
    descriptors, pools = descriptors_of(poses), np.zeros((POOLS, codes.code_length), np.float32)
    _pool(descriptors, weights, codes, codes.initial_state(), pools)
    if network is None:
        return _scaled(pools)
    features = np.empty((len(poses), network.width), np.uint8)
    network.encode(descriptors, np.ones(len(poses), bool), features)
    own = np.vstack([weights @ features, features.max(axis=0)])
    return np.concatenate([_scaled(pools), _NETWORK * _scaled(own)])


def clip_features(
    codes: SparseCodes, network: Network | None, poses: Floats
) -> tuple[Floats, Floats]:
    """Those of the clip and those of its mirror image.

    Half of them are the same for both, so the other hand is recognised unless it has its own label.
    """
    weights = _weights(poses)
    own, other = (_pooled(codes, network, side, weights) for side in (poses, mirror(poses)))
    shared = _SYMMETRY * (own + other)
    return np.concatenate([own, shared]), np.concatenate([other, shared])


class ClipClassifier(NamedTuple):
    """
    Attributes:
        weights: (labels, clip features + 1), with the bias last.
        prototypes: Mean features of each label, which stand in for its clips in an extension.
    """

    weights: Floats
    prototypes: NDArray[np.float16]

    @classmethod
    def restore(
        cls, arrays: Arrays, labels: int, codes: SparseCodes, network: Network | None
    ) -> "ClipClassifier":
        size = 2 * POOLS * (codes.code_length + (network.width if network else 0))
        return cls(
            checked(arrays, "clip_weights", np.float32, (labels, size + 1)),
            checked(arrays, "clip_means", np.float16, (None, size)),
        )

    def stored(self) -> Arrays:
        return {"clip_weights": self.weights, "clip_means": self.prototypes}

    def probabilities(self, codes: SparseCodes, network: Network | None, poses: Floats) -> Floats:
        features = np.append(clip_features(codes, network, poses)[0], np.float32(1))
        values: Floats = SHARPNESS * np.einsum("lf,f->l", self.weights, features)  # on one thread
        softmax(values)
        return values

"""The classifier of whole cut clips, from histograms of their sparse codes.

They are those of all of a clip, of its thirds, and of each atom's strongest use.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recognizer.core.body import TORSO, mirror
from recognizer.core.compiled import Bytes, Floats, finite_lean_kernel
from recognizer.core.model import Arrays
from recognizer.methods.checks import checked
from recognizer.methods.descriptor import descriptors_of
from recognizer.methods.encoders.sparse_codes import FULL, SparseCodes, add_code
from recognizer.methods.heads.scores import softmax

SHARPNESS = 8.0
"""Turns the least-squares scores of a clip into logits."""

_PARTS = 3
HISTOGRAMS = 2 * (_PARTS + 2)
"""How many times a code's length a clip's features are."""

_POWER = 0.3  # of the whole clip's histogram: that an atom occurs says more than how often
_SYMMETRY = 1.4  # the weight of what a clip shares with its mirror image
_STILL = 1e-3
_REACH = 3  # poses over which movement is measured


@finite_lean_kernel
def _pool(
    descriptors: Floats, weights: Floats, codes: Bytes, rest: tuple[Any, ...], out: Floats
) -> None:
    for index in range(len(descriptors)):
        code = codes[add_code(descriptors[index], codes[0, :0], *rest)]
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
    moved = np.linalg.norm(body - body[np.maximum(np.arange(len(body)) - _REACH, 0)], axis=1)
    share = np.sqrt(moved + _STILL * np.abs(body).mean() + 1e-12)
    share /= share.sum()
    elapsed = _PARTS * (np.cumsum(share) - share / 2)
    nearness = np.maximum(1 - np.abs(elapsed - np.arange(_PARTS)[:, None] - 0.5), 1e-6)
    weights = np.vstack([share, share * nearness])
    return np.asarray(weights / (FULL * weights.sum(axis=1, keepdims=True)), np.float32)


def _histograms(encoder: SparseCodes, poses: Floats, weights: Floats) -> Floats:
    out = np.zeros((_PARTS + 2, encoder.code_length), np.float32)
    state = encoder.initial_state()
    _pool(descriptors_of(poses), weights, state.codes, (*encoder, *state, False), out)
    kinds = out[:1] ** _POWER, np.sqrt(out[1:-1]), np.sqrt(out[-1:])
    return np.concatenate([kind.ravel() / (np.linalg.norm(kind) + 1e-6) for kind in kinds])


def clip_features(encoder: SparseCodes, poses: Floats) -> tuple[Floats, Floats]:
    """Those of the clip and those of its mirror image, each (HISTOGRAMS * code length,).

    Half of them are the same for both, so the other hand is recognised unless it has its own label.
    """
    weights = _weights(poses)
    own, other = (_histograms(encoder, side, weights) for side in (poses, mirror(poses)))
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
    def restore(cls, arrays: Arrays, labels: int, encoder: SparseCodes) -> "ClipClassifier":
        size = HISTOGRAMS * encoder.code_length
        return cls(
            checked(arrays, "clip_weights", np.float32, (labels, size + 1)),
            checked(arrays, "clip_means", np.float16, (None, size)),
        )

    def stored(self) -> Arrays:
        return {"clip_weights": self.weights, "clip_means": self.prototypes}

    def probabilities(self, encoder: SparseCodes, poses: Floats) -> Floats:
        features = np.append(clip_features(encoder, poses)[0], np.float32(1))
        values: Floats = SHARPNESS * (self.weights @ features)
        softmax(values)
        return values

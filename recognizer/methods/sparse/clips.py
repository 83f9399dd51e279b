"""Histograms of a whole cut clip: of all of it, of its thirds, and of each word's strongest use."""

import numpy as np

from recognizer.core.body import TORSO, mirror
from recognizer.core.compiled import Floats, finite_kernel
from recognizer.methods.sparse.codes import FULL, Encoder, State, advance, fresh_state

_PARTS = 3
HISTOGRAMS = 2 * (_PARTS + 2)
"""How many times a code's length a clip's features are."""

_POWER = 0.3  # of the whole clip's histogram: that a word occurs says more than how often
_SYMMETRY = 1.4  # the weight of what a clip shares with its mirror image
_STILL = 1e-3
_REACH = 3  # poses over which movement is measured


@finite_kernel
def _pool(poses: Floats, weights: Floats, encoder: Encoder, state: State, out: Floats) -> None:
    for index in range(len(poses)):
        code = state.codes[advance(poses[index], encoder, state)]
        for part in range(len(weights)):
            weight, histogram = weights[part, index], out[part]
            for word in range(len(code)):
                histogram[word] += weight * np.float32(code[word])
        peaks = out[-1]
        for word in range(len(code)):
            peaks[word] = max(peaks[word], np.float32(code[word]) / np.float32(FULL))


def _weights(poses: Floats) -> Floats:
    """(1 + parts, poses). Time is measured by movement, so rest at either end counts little."""
    body = (poses - poses[:, TORSO, None]).reshape(len(poses), -1)
    moved = np.linalg.norm(body - body[np.maximum(np.arange(len(body)) - _REACH, 0)], axis=1)
    share = np.sqrt(moved + _STILL * np.abs(body).mean() + 1e-12)
    share /= share.sum()
    progress = _PARTS * (np.cumsum(share) - share / 2)
    nearness = np.maximum(1 - np.abs(progress - np.arange(_PARTS)[:, None] - 0.5), 1e-6)
    weights = np.vstack([share, share * nearness])
    return np.asarray(weights / (FULL * weights.sum(axis=1, keepdims=True)), np.float32)


def _histograms(encoder: Encoder, poses: Floats, weights: Floats) -> Floats:
    out = np.zeros((_PARTS + 2, encoder.words), np.float32)
    _pool(poses, weights, encoder, fresh_state(encoder), out)
    kinds = out[:1] ** _POWER, np.sqrt(out[1:-1]), np.sqrt(out[-1:])
    return np.concatenate([kind.ravel() / (np.linalg.norm(kind) + 1e-6) for kind in kinds])


def clip_features(encoder: Encoder, poses: Floats) -> tuple[Floats, Floats]:
    """Those of the clip and those of its mirror image, each (HISTOGRAMS * words,).

    Half of them are the same for both, so the other hand is recognised unless it has its own label.
    """
    weights = _weights(poses)
    own, other = (_histograms(encoder, side, weights) for side in (poses, mirror(poses)))
    shared = _SYMMETRY * (own + other)
    return np.concatenate([own, shared]), np.concatenate([other, shared])

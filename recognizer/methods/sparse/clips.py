"""Histograms of a whole cut clip, and of its beginning, middle and end."""

import numpy as np

from recognizer.core.body import TORSO
from recognizer.core.compiled import Floats, finite_kernel
from recognizer.methods.sparse.codes import FULL, Encoder, State, advance, fresh_state

PARTS = 3
_PART_WEIGHT = 0.6
_STILL = 1e-3


@finite_kernel
def _pool(poses: Floats, weights: Floats, encoder: Encoder, state: State, out: Floats) -> None:
    for index in range(len(poses)):
        code = state.codes[advance(poses[index], encoder, state)]
        for part in range(len(out)):
            weight, histogram = weights[part, index], out[part]
            for word in range(len(code)):
                histogram[word] += weight * np.float32(code[word])


def clip_features(encoder: Encoder, poses: Floats) -> Floats:
    """((PARTS + 1) * words,). Time is measured by movement, so rest at either end counts little."""
    body = (poses - poses[:, TORSO, None]).reshape(len(poses), -1)
    moved = np.linalg.norm(body - body[np.maximum(np.arange(len(body)) - 3, 0)], axis=1)
    share = np.sqrt(moved + _STILL * np.abs(body).mean() + 1e-12)
    share /= share.sum()
    progress = PARTS * (np.cumsum(share) - share / 2)
    nearness = np.maximum(1 - np.abs(progress - np.arange(PARTS)[:, None] - 0.5), 1e-6)
    weights = np.vstack([share, share * nearness])
    weights /= FULL * len(encoder.atoms) * weights.sum(axis=1, keepdims=True)
    weights[1:] *= _PART_WEIGHT**2
    out = np.zeros((PARTS + 1, encoder.words), np.float32)
    _pool(poses, weights.astype(np.float32), encoder, fresh_state(encoder), out)
    return np.sqrt(out).ravel()

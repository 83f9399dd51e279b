"""The classifier of whole clips: ridge regression on their histograms."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from recognizer.core.compiled import Floats
from recognizer.methods.sparse.clips import clip_features
from recognizer.methods.sparse.codes import Encoder

_RIDGE = 0.1
_BLOCK = 2048  # clips solved for at once; beyond that, time grows in proportion to their number
_SWEEPS = 4


def features_of(encoder: Encoder, clips: Sequence[Floats]) -> Floats:
    with ThreadPoolExecutor() as pool:
        return np.stack(list(pool.map(lambda poses: clip_features(encoder, poses), clips)))


def ridge(features: Floats, wanted: Floats) -> Floats:
    """(outputs, features + 1) that give about `wanted`, (clips, outputs), with the bias last."""
    features = np.pad(features, [(0, 0), (0, 1)], constant_values=1)
    count = -(-len(features) // _BLOCK)
    blocks = [slice(first, None, count) for first in range(count)]
    weights = np.zeros((features.shape[1], wanted.shape[1]), np.float32)
    duals = np.zeros_like(wanted)
    parts = [np.ascontiguousarray(features[block]) for block in blocks]
    grams = [part @ part.T + _RIDGE * np.eye(len(part)) for part in parts]
    for _ in range(_SWEEPS if count > 1 else 1):
        for block, part, gram in zip(blocks, parts, grams, strict=True):
            error = wanted[block] - part @ weights - _RIDGE * duals[block]
            change = np.linalg.solve(gram, error).astype(np.float32)
            duals[block] += change
            weights += part.T @ change
    return np.ascontiguousarray(weights.T)

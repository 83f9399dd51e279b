"""Ridge regression in its dual form, for more features than examples."""

import numpy as np

from recognizer.core.compiled import Floats

_BATCH = 2048  # examples solved for at once; beyond that, time grows as their number does
_SWEEPS = 4  # over the batches


def ridge(features: Floats, wanted: Floats, penalty: float) -> Floats:
    """(outputs, features + 1) that give about `wanted`, (examples, outputs), with the bias last."""
    features = np.pad(features, [(0, 0), (0, 1)], constant_values=1)
    count = -(-len(features) // _BATCH)
    batches = [slice(first, None, count) for first in range(count)]
    weights = np.zeros((features.shape[1], wanted.shape[1]), np.float32)
    duals = np.zeros_like(wanted)
    parts = [np.ascontiguousarray(features[batch]) for batch in batches]
    grams = [part @ part.T + penalty * np.eye(len(part)) for part in parts]
    for _ in range(_SWEEPS if count > 1 else 1):
        for batch, part, gram in zip(batches, parts, grams, strict=True):
            error = wanted[batch] - part @ weights - penalty * duals[batch]
            change = np.linalg.solve(gram, error).astype(np.float32)
            duals[batch] += change
            weights += part.T @ change
    return np.ascontiguousarray(weights.T)

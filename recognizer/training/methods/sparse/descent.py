"""Softmax regression by stochastic gradient descent, on features kept as bytes.

Library solvers want all features as floats and pass over them dozens of times, which would take
gigabytes and minutes. A few passes, one example at a time, take a second.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Bytes, Floats, Ints, finite_kernel
from recognizer.methods.sparse.method import softmax

_RUNS = 2  # are averaged; fixed, so that the model does not depend on the machine
_STEP = 0.5
_BIAS_STEP = np.float32(0.1)
_NEGLIGIBLE = np.float32(0.02)  # smaller errors are saved up, which spares most rows an update
_SAMPLES = 1000


@finite_kernel
def _descend(
    features: Bytes,
    targets: Ints,
    importance: Floats,
    order: NDArray[np.int64],
    mean: Floats,
    scale: float,
    free: NDArray[np.bool_],
    weights: Floats,
    bias: Floats,
) -> None:
    centred = np.empty(len(mean), np.float32)
    shares, owed = np.empty(len(bias), np.float32), np.zeros(len(bias), np.float32)
    for done, example in enumerate(order):
        row = features[example]
        for index in range(len(centred)):
            centred[index] = np.float32(row[index]) - mean[index]
        softmax(weights, bias, centred, shares)
        shares[targets[example]] -= 1
        step = np.float32(min(1.0, 2 * (1 - done / len(order))))
        for label in range(len(bias)):
            owed[label] += importance[example] * shares[label]
            if free[label] and abs(owed[label]) > _NEGLIGIBLE:
                bias[label] -= step * _BIAS_STEP * owed[label]
                change, own = np.float32(step * scale * owed[label]), weights[label]
                for index in range(len(centred)):
                    own[index] -= change * centred[index]
                owed[label] = 0


def descend(
    features: Bytes,
    targets: Ints,
    importance: Floats,
    start: tuple[Floats, Floats],
    free: NDArray[np.bool_],
    passes: int,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Weights (classes, features) and bias, from those at the `start`. Only `free` classes move."""
    sample = features[rng.integers(len(features), size=_SAMPLES)].astype(np.float32)
    mean = sample.mean(axis=0)
    scale = _STEP / (float(sample.var(axis=0).sum()) + 1)

    def run(own: np.random.Generator) -> tuple[Floats, Floats]:
        weights, bias = start[0].copy(), start[1] + start[0] @ mean
        order = np.concatenate([own.permutation(len(features)) for _ in range(passes)])
        _descend(features, targets, importance, order, mean, scale, free, weights, bias)
        return weights, bias - weights @ mean

    with ThreadPoolExecutor() as pool:
        weights, biases = zip(*pool.map(run, rng.spawn(_RUNS)), strict=True)
    return np.mean(weights, axis=0), np.where(free, np.mean(biases, axis=0), start[1])

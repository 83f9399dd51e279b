"""Softmax regression by stochastic gradient descent, on features kept as bytes.

Library solvers want all features as floats and pass over them dozens of times, which would take
gigabytes and minutes. A few passes, one example at a time, take a second.

Each step sees a random third of the histograms, so no one part of the body decides alone.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Bytes, Floats, Ints, finite_kernel
from recognizer.methods.sparse.method import softmax

_RUNS = 2  # are averaged; fixed, so that the model does not depend on the count of cores
_SEEN = 0.35
_MASKS = 1009
_BIAS_STEP = np.float32(0.1)
_NEGLIGIBLE = np.float32(0.02)  # smaller errors are saved up, which spares most rows an update
_SAMPLES = 500


@finite_kernel
def _descend(
    features: Bytes,
    targets: Ints,
    importance: Floats,
    order: NDArray[np.int64],
    masks: NDArray[np.bool_],
    mean: Floats,
    scale: float,
    free: NDArray[np.bool_],
    weights: Floats,
    bias: Floats,
) -> None:
    """`weights` are (histograms, classes, atoms), so that those of one histogram lie together."""
    centred = np.empty_like(mean)
    shares, owed = np.empty_like(bias), np.zeros_like(bias)
    classes, atoms = weights.shape[1:]
    for done, example in enumerate(order):
        seen, target = masks[done % len(masks)], targets[example]
        shares[:] = bias
        for block in range(len(mean)):
            if seen[block]:
                for atom in range(atoms):
                    value = np.float32(features[example, block, atom]) - mean[block, atom]
                    centred[block, atom] = value / np.float32(_SEEN)
                for label in range(classes):
                    total = np.float32(0)
                    for atom in range(atoms):
                        total += weights[block, label, atom] * centred[block, atom]
                    shares[label] += total
        softmax(shares)
        shares[target] -= 1
        step = np.float32(min(1.0, 2 * (1 - done / len(order))))
        for label in range(classes):
            owed[label] += importance[target] * shares[label]
            if free[label] and abs(owed[label]) > _NEGLIGIBLE:
                bias[label] -= step * _BIAS_STEP * owed[label]
                change, owed[label] = np.float32(step * scale * owed[label]), 0
                for block in range(len(mean)):
                    if seen[block]:
                        for atom in range(atoms):
                            weights[block, label, atom] -= change * centred[block, atom]


def descend(
    features: Bytes,
    targets: Ints,
    importance: Floats,
    start: tuple[Floats, Floats],
    free: NDArray[np.bool_],
    passes: int,
    step: float,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Weights (classes, all features) and bias, from those at the `start`.

    Args:
        features: (examples, histograms, atoms).
        importance: (classes,) the weight of each one's examples.
        free: (classes,) those whose weights may move.
    """
    sample = features[rng.integers(len(features), size=_SAMPLES)].astype(np.float32)
    mean = sample.mean(axis=0)
    scale = step / (float(sample.var(axis=0).sum()) + 1)

    def run(own: np.random.Generator) -> tuple[Floats, Floats]:
        blocks = start[0].reshape(-1, *mean.shape).swapaxes(0, 1).copy()
        bias = start[1] + start[0] @ mean.ravel()
        order = np.concatenate([own.permutation(len(features)) for _ in range(passes)])
        masks = own.random((_MASKS, len(mean))) < _SEEN
        _descend(features, targets, importance, order, masks, mean, scale, free, blocks, bias)
        weights = blocks.swapaxes(0, 1).reshape(len(bias), -1)
        return weights, bias - weights @ mean.ravel()

    with ThreadPoolExecutor() as pool:
        weights, biases = zip(*pool.map(run, rng.spawn(_RUNS)), strict=True)
    return np.mean(weights, axis=0), np.where(free, np.mean(biases, axis=0), start[1])

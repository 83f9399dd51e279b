"""Softmax regression by stochastic gradient descent, on features kept as bytes.

Library solvers want all features as floats and pass over them dozens of times, which would take
gigabytes and minutes. A few passes, one example at a time, take a second.

Each step sees only some blocks of the features, such as histograms: a kind of dropout.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Bytes, Floats, Ints, finite_kernel
from recognizer.methods.heads.scores import softmax
from recognizer.training.methods.pipeline.settings import SCORES, PipelineSettings

_MASKS = 1009
_SAMPLES = 500


@finite_kernel
def _descend(
    features: Bytes,
    targets: Ints,
    class_weights: Floats,
    order: NDArray[np.int64],
    masks: NDArray[np.bool_],
    mean: Floats,
    gains: Floats,
    scale: float,
    kept: np.float32,
    bias_step: np.float32,
    negligible: np.float32,
    trainable: NDArray[np.bool_],
    weights: Floats,
    bias: Floats,
) -> None:
    """`weights` are (blocks, classes, width), so that those of one block lie together."""
    centred = np.empty_like(mean)
    errors, pending = np.empty_like(bias), np.zeros_like(bias)
    classes, width = weights.shape[1:]
    for done, example in enumerate(order):
        seen, target = masks[done % len(masks)], targets[example]
        errors[:] = bias
        for block in range(len(mean)):
            if seen[block]:
                for column in range(width):
                    value = np.float32(features[example, block, column]) - mean[block, column]
                    centred[block, column] = value * gains[block, column] / kept
                for label in range(classes):
                    total = np.float32(0)
                    for column in range(width):
                        total += weights[block, label, column] * centred[block, column]
                    errors[label] += total
        softmax(errors)
        errors[target] -= 1
        step = np.float32(min(1.0, 2 * (1 - done / len(order))))
        for label in range(classes):
            pending[label] += class_weights[target] * errors[label]
            if trainable[label] and abs(pending[label]) > negligible:
                bias[label] -= step * bias_step * pending[label]
                change, pending[label] = np.float32(step * scale * pending[label]), 0
                for block in range(len(mean)):
                    if seen[block]:
                        for column in range(width):
                            weights[block, label, column] -= change * centred[block, column]


def softmax_regression(
    features: Bytes,
    block: int,
    gains: Floats,
    targets: Ints,
    class_weights: Floats,
    start: tuple[Floats, Floats],
    trainable: NDArray[np.bool_],
    settings: PipelineSettings,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Weights (classes, all features) and bias, from those at the `start`.

    Args:
        features: (examples, features), in blocks of the width `block`.
        gains: (features,) the weights of those with a greater one are penalised less.
        class_weights: (classes,) the weight of each one's examples.
        trainable: (classes,) those whose weights may move.
    """
    width = features.shape[1]
    if spare := -width % block:
        features, gains = np.pad(features, [(0, 0), (0, spare)]), np.pad(gains, (0, spare), "edge")
    initial = np.pad(start[0], [(0, 0), (0, spare)])
    features, gains = features.reshape(len(features), -1, block), gains.reshape(-1, block)
    sample = features[rng.integers(len(features), size=_SAMPLES)].astype(np.float32)
    mean = sample.mean(axis=0)
    scale = settings.step / (float((gains**2 * sample.var(axis=0)).sum()) + 1)
    fixed = (
        np.float32(SCORES.blocks_kept),
        np.float32(SCORES.bias_step),
        np.float32(SCORES.negligible),
    )

    def run(own: np.random.Generator) -> tuple[Floats, Floats]:
        blocks = (initial.reshape(-1, *mean.shape) / gains).swapaxes(0, 1).copy()
        bias = start[1] + initial @ mean.ravel()
        order = np.concatenate([own.permutation(len(features)) for _ in range(settings.passes)])
        masks = own.random((_MASKS, len(mean))) < SCORES.blocks_kept
        _descend(
            features,
            targets,
            class_weights,
            order,
            masks,
            mean,
            gains,
            scale,
            *fixed,
            trainable,
            blocks,
            bias,
        )
        weights = (blocks.swapaxes(0, 1) * gains).reshape(len(bias), -1)
        return weights[:, :width], bias - weights @ mean.ravel()

    with ThreadPoolExecutor() as pool:
        weights, biases = zip(*pool.map(run, rng.spawn(SCORES.runs)), strict=True)
    return np.mean(weights, axis=0), np.where(trainable, np.mean(biases, axis=0), start[1])

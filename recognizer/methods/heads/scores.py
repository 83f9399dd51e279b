"""The head that scores each label: a softmax, smoothed over time."""

from typing import NamedTuple

import numpy as np

from recognizer.core.compiled import (
    Bytes,
    Floats,
    Step,
    bound,
    finite_lean_kernel,
)
from recognizer.core.model import Arrays, Outputs
from recognizer.methods.checks import checked
from recognizer.methods.quantisation import Weights, dot, quantised
from skeleton_drivers import InputError

_MOST_FEATURES = 2**16  # a label's sum must fit 32 bits


class ScoreHead(NamedTuple):
    """Linear in the features. Its classes are the labels and, last, the background.

    Attributes:
        weights: (classes, features).
        scales: (classes,) what a weight of 1 is worth.
        bias: (classes,).
        smoothing: (labels,) the weight of the newest decision in each label's moving average.
    """

    weights: Weights
    scales: Floats
    bias: Floats
    smoothing: Floats

    @classmethod
    def of(cls, weights: Floats, bias: Floats, smoothing: Floats) -> "ScoreHead":
        return cls(*quantised(weights), bias, smoothing)

    @classmethod
    def restore(cls, arrays: Arrays, labels: int, features: int) -> "ScoreHead":
        if features > _MOST_FEATURES:
            raise InputError(f"it has {features} features; the limit is {_MOST_FEATURES}")
        return cls(
            checked(arrays, "weights", np.int8, (labels + 1, features)),
            checked(arrays, "scales", np.float32, (labels + 1,)),
            checked(arrays, "bias", np.float32, (labels + 1,)),
            checked(arrays, "agility", np.float32, (labels,), (0, 1)),
        )

    def stored(self) -> Arrays:
        return dict(zip(("weights", "scales", "bias", "agility"), self, strict=True))

    @property
    def delay(self) -> float:
        """A score begins to rise with the first pose that shows its action."""
        return 0.0

    @property
    def float_weights(self) -> Floats:
        return self.weights * self.scales[:, None]

    def initial_state(self) -> Floats:
        """Each class's probability at the last pose, and its moving average."""
        return np.zeros((2, len(self.bias)), np.float32)

    def bind(self, descriptor: Floats, features: Bytes, state: Floats, outputs: Outputs) -> Step:
        return bound(_score, features, self, state, outputs.scores)


@finite_lean_kernel
def softmax(values: Floats) -> None:
    """Turns logits into probabilities, in place."""
    best = values[0]
    for index in range(len(values)):
        best = max(best, values[index])
    total = np.float32(0)
    for index in range(len(values)):
        values[index] = np.exp(values[index] - best)
        total += values[index]
    for index in range(len(values)):
        values[index] /= total


@finite_lean_kernel
def _score(features: Bytes, head: ScoreHead, state: Floats, scores: Floats) -> None:
    weights, scales, bias, smoothing = head
    probabilities, averages = state[0], state[1]
    for label in range(len(bias)):
        probabilities[label] = bias[label] + scales[label] * np.float32(
            dot(weights[label], features)
        )
    softmax(probabilities)
    for label in range(len(scores)):
        averages[label] += smoothing[label] * (probabilities[label] - averages[label])
        scores[label] = averages[label]

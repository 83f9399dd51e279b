"""Learns how much each part of the body says about a set of clips.

Legs are noise where the classes are arm gestures, and a clip's likeness to its mirror image helps
only where people differ in hand. Each block of features gets the weight at which ridge regression
best labels the people, or else the clips, that it was not shown.
"""

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Doubles, Floats
from recognizer.methods.sparse.method import CLIP_SHARPNESS

RIDGE = 0.02

_MOST_CLIPS, _FEWEST_CLIPS = 400, 20
_RESTRAINT = 2.0  # the penalty on the squared logarithm of a weight
_WIDEST = 4.0  # of that logarithm
_ROUNDS = 15


def emphasis(
    features: Floats,
    numbers: NDArray[np.intp],
    groups: NDArray[np.intp],
    blocks: NDArray[np.intp],
    rng: np.random.Generator,
) -> Floats:
    """A factor for each feature.

    Args:
        numbers: (clips,) their labels.
        groups: (clips,) those of one group are left out together.
        blocks: (features,) those of one block share a factor.
    """
    rows = rng.permutation(len(features))[:_MOST_CLIPS]
    numbers, together = numbers[rows], groups[rows, None] == groups[rows]
    judged = ((numbers[:, None] == numbers) & ~together).any(axis=1)
    if judged.sum() < _FEWEST_CLIPS:
        return np.ones(len(blocks), np.float32)
    from scipy.optimize import minimize  # slow to import, and a few takes do without it

    parts = [features[np.ix_(rows, blocks == block)] for block in range(blocks.max() + 1)]
    grams = np.array([part @ part.T for part in parts], np.float64)
    wanted = np.eye(numbers.max() + 1)[numbers]

    def loss(logs: Doubles) -> tuple[float, Doubles]:
        """Cross-entropy of the left-out scores, which have a closed form; and its gradient."""
        weights = np.exp(logs)
        inverse = np.linalg.inv(np.tensordot(weights, grams, 1) + 1 + RIDGE * np.eye(len(rows)))
        within = np.linalg.inv(inverse * together)
        errors = within @ (inverse @ wanted)
        scores = CLIP_SHARPNESS * (wanted - errors)
        scores -= np.logaddexp.reduce(scores, axis=1, keepdims=True)
        pull = within @ (CLIP_SHARPNESS * (np.exp(scores) - wanted) * judged[:, None])
        slope = inverse @ (pull @ wanted.T - (pull @ errors.T) * together) @ inverse
        value = -(scores * wanted)[judged].sum() + _RESTRAINT * logs @ logs / 2
        return value, weights * np.tensordot(grams, slope, 2) + _RESTRAINT * logs

    bounds = [(-_WIDEST, _WIDEST)] * len(grams)
    best = minimize(
        loss, np.zeros(len(grams)), jac=True, bounds=bounds, options={"maxiter": _ROUNDS}
    )
    factors: Floats = np.exp(best.x / 2).astype(np.float32)[blocks]
    return factors

"""Learns how much each part of the body says about a set of clips: multiple kernel learning.

Legs are noise where the classes are arm gestures, and a clip's likeness to its mirror image helps
only where people differ in hand. Each block of features gets the weight at which ridge regression
best labels the people, or else the clips, that it was not shown.
"""

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Doubles, Floats
from recognizer.methods.heads.clips import SHARPNESS
from recognizer.training.methods.pipeline.settings import CLIPS


def block_weights(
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
    rows = rng.permutation(len(features))[: CLIPS.most_clips]
    numbers, together = numbers[rows], groups[rows, None] == groups[rows]
    judged = ((numbers[:, None] == numbers) & ~together).any(axis=1)
    if judged.sum() < CLIPS.fewest_clips:
        return np.ones(len(blocks), np.float32)
    from scipy.optimize import minimize  # slow to import, and a few clips do without it

    parts = [features[np.ix_(rows, blocks == block)] for block in range(blocks.max() + 1)]
    grams = np.array([part @ part.T for part in parts], np.float64)
    wanted = np.eye(numbers.max() + 1)[numbers]

    def loss(logs: Doubles) -> tuple[float, Doubles]:
        """Cross-entropy of the left-out scores, which have a closed form; and its gradient."""
        weights = np.exp(logs)
        inverse = np.linalg.inv(
            np.tensordot(weights, grams, 1) + 1 + CLIPS.ridge * np.eye(len(rows))
        )
        within = np.linalg.inv(inverse * together)
        errors = within @ (inverse @ wanted)
        scores = SHARPNESS * (wanted - errors)
        scores -= np.logaddexp.reduce(scores, axis=1, keepdims=True)
        pull = within @ (SHARPNESS * (np.exp(scores) - wanted) * judged[:, None])
        slope = inverse @ (pull @ wanted.T - (pull @ errors.T) * together) @ inverse
        value = -(scores * wanted)[judged].sum() + CLIPS.weight_penalty * logs @ logs / 2
        return value, weights * np.tensordot(grams, slope, 2) + CLIPS.weight_penalty * logs

    bounds = [(-CLIPS.widest, CLIPS.widest)] * len(grams)
    best = minimize(
        loss, np.zeros(len(grams)), jac=True, bounds=bounds, options={"maxiter": CLIPS.rounds}
    )
    factors: Floats = np.exp(best.x / 2).astype(np.float32)[blocks]
    return factors

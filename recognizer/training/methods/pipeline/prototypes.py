"""A few mean features that sum up a class."""

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Floats, Mask
from recognizer.training.clustering import cluster_means

_SAMPLES = 128
_ROUNDS = 2
_THINNING = 5  # every fifth feature is enough to judge distances by


def means_of(
    features: NDArray[np.number], chosen: Mask, count: int, rng: np.random.Generator
) -> Floats:
    """At most `count` cluster means of the `chosen` rows of `features`."""
    points = features[rng.permutation(np.flatnonzero(chosen))[:_SAMPLES]].astype(np.float32)
    return cluster_means(points, count, _ROUNDS, _THINNING)

"""A few mean histograms that sum up a label."""

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Floats

_SAMPLES = 128
_ROUNDS = 2
_THINNING = 5  # every fifth feature is enough to judge distances by


def means_of(
    features: NDArray[np.number], chosen: NDArray[np.bool_], count: int, rng: np.random.Generator
) -> Floats:
    """At most `count` cluster means of the `chosen` rows of `features`."""
    points = features[rng.permutation(np.flatnonzero(chosen))[:_SAMPLES]].astype(np.float32)
    thinned = np.ascontiguousarray(points[:, ::_THINNING])
    members = np.eye(min(count, len(points)), len(points), dtype=np.float32)
    for _ in range(_ROUNDS if len(points) else 0):
        centres = members @ thinned
        nearest = (thinned @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
        members = (nearest == np.unique(nearest)[:, None]).astype(np.float32)
        members /= members.sum(axis=1, keepdims=True)
    means: Floats = members @ points
    return means

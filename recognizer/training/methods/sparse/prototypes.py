"""A few mean histograms that sum up a label."""

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Bytes, Floats, Ints

_SAMPLES = 256
_ROUNDS = 2
_THINNING = 5  # every fifth feature is enough to judge distances by
_CORE = 0.5  # the share of a label's own windows that are nearer than a look-alike's limit


def _distances(points: NDArray[np.number], means: NDArray[np.number]) -> Floats:
    a, b = (np.asarray(rows[:, ::_THINNING], np.float32) for rows in (points, means))
    squares: Floats = np.einsum("ij,ij->i", a, a)[:, None] + np.einsum("ij,ij->i", b, b)
    return squares - 2 * a @ b.T


def means_of(
    features: NDArray[np.number], chosen: NDArray[np.bool_], count: int, rng: np.random.Generator
) -> Floats:
    """At most `count` cluster means of the `chosen` rows of `features`."""
    points = features[rng.permutation(np.flatnonzero(chosen))[:_SAMPLES]].astype(np.float32)
    means: Floats = points[:count]
    for _ in range(_ROUNDS if len(points) else 0):
        nearest = _distances(points, means).argmin(axis=1)
        members = (nearest == np.unique(nearest)[:, None]).astype(np.float32)
        means = members @ points / members.sum(axis=1, keepdims=True)
    return means


def lookalikes(
    features: Bytes, targets: Ints, means: Bytes, labels: Ints, taught: list[int]
) -> NDArray[np.bool_]:
    """The windows that resemble one of the `taught` labels as much as its own typically do."""
    distances = _distances(features, means)
    found = np.zeros(len(features), bool)
    for label in taught:
        nearest = distances[:, labels == label].min(axis=1)
        found |= nearest < np.quantile(nearest[targets == label], _CORE)
    return found

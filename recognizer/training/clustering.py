"""k-means, for every trainer."""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2  # scikit-learn's takes 0.7 s longer to import

from recognizer.core.compiled import Floats


def k_means(points: Floats, centres: Floats, rounds: int) -> tuple[Floats, NDArray[np.int32]]:
    """The centres after that many of Lloyd's rounds, and the number of each point's.

    A centre that loses all its points stays where it was.
    """
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        found, members = kmeans2(points, centres, rounds, minit="matrix", check_finite=False)
    return found, members


def cluster_means(points: Floats, count: int, rounds: int, thinning: int = 1) -> Floats:
    """At most `count` means, which start from the first points and judge by every nth column."""
    if len(points) <= count:
        return points
    thinned = np.ascontiguousarray(points[:, ::thinning])
    members = k_means(thinned, thinned[:count], rounds)[1]
    return np.array([points[members == each].mean(axis=0) for each in np.unique(members)])

"""The motion words of HMW."""

import numpy as np
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.metrics.pairwise import euclidean_distances
from threadpoolctl import threadpool_limits

from recognizer.core.compiled import Floats

_MOST_ROUNDS = 100


def k_means(points: Floats, count: int, seed: int) -> Floats:
    with threadpool_limits(1, "openmp"):  # threads would add up in a different order each time
        centres: Floats = KMeans(count, n_init=1, random_state=seed).fit(points).cluster_centers_
    return centres


def k_medoids(points: Floats, count: int, seed: int) -> Floats:
    """Each cluster's medoid, the member nearest to all the others, until none changes."""
    distances = euclidean_distances(points)
    medoids = kmeans_plusplus(points, count, random_state=seed)[1]
    for _ in range(_MOST_ROUNDS):
        members = distances[medoids].argmin(0) == np.arange(count)[:, None]
        central = np.where(members, members @ distances, np.inf).argmin(1)
        if np.array_equal(central, medoids):
            break
        medoids = central
    centres: Floats = points[medoids]
    return centres

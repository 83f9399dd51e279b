"""The motion words of HMW."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans, kmeans_plusplus
from threadpoolctl import threadpool_limits

from recognizer.core.compiled import Floats

_MOST_ROUNDS = 100


def k_means(points: Floats, count: int, seed: int) -> Floats:
    with threadpool_limits(1, "openmp"):  # threads would add up in a different order each time
        centres: Floats = KMeans(count, n_init=1, random_state=seed).fit(points).cluster_centers_
    return centres


def k_medoids(points: Floats, count: int, seed: int) -> Floats:
    """Each cluster's medoid, the member nearest to all the others, until none changes."""
    medoids: Floats = kmeans_plusplus(points, count, random_state=seed)[0]
    for _ in range(_MOST_ROUNDS):
        nearest = cdist(points, medoids).argmin(1)
        before = medoids.copy()
        for cluster in np.unique(nearest):
            members = points[nearest == cluster]
            medoids[cluster] = members[cdist(members, members).sum(1).argmin()]
        if np.array_equal(before, medoids):
            break
    return medoids

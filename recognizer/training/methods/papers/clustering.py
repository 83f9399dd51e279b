"""The motion words of HMW."""

import numpy as np
from sklearn.cluster import kmeans_plusplus
from sklearn.metrics.pairwise import euclidean_distances

from recognizer.core.compiled import Floats
from recognizer.training.clustering import k_means

_MOST_ROUNDS = 100


def mean_words(points: Floats, count: int, seed: int) -> Floats:
    return k_means(points, kmeans_plusplus(points, count, random_state=seed)[0], _MOST_ROUNDS)[0]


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

# /// script
# dependencies = ["aeon==1.6.0"]
# ///
"""The peer. aeon pins its own dependencies, so `common.minirocket` runs this apart.

Series are (cases, channels, poses).
"""

import pickle
import sys
import warnings
from time import perf_counter

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier
from aeon.transformations.collection.convolution_based import MiniRocket
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

RIDGE = 3000


def classify(folds):
    """Each fold is training series, their labels, and test series."""
    return [
        MiniRocketClassifier(random_state=0).fit(series, np.array(labels)).predict(tests).tolist()
        for series, labels, tests in folds
    ]


def score(folds):
    """As `classify`, for each fold's list of streams of windows. Scores run from about 0 to 1."""
    found = []
    for series, labels, streams in folds:
        steps = MiniRocket(random_state=0), StandardScaler(), RidgeClassifier(RIDGE)
        fitted = make_pipeline(*steps).fit(series, labels)
        found.append([(fitted.decision_function(windows) + 1) / 2 for windows in streams])
    return found


def time_decisions(windows, labels):
    """The seconds that `transform` and a linear layer take for each window, on one thread."""
    rocket = MiniRocket(random_state=0).fit(windows)
    weights = np.ones((rocket.transform(windows[:1]).shape[1], labels), np.float32)
    spent = []
    with threadpool_limits(1):
        for window in windows:
            began = perf_counter()
            rocket.transform(window[None]) @ weights
            spent.append(perf_counter() - began)
    return spent


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Data seen by")  # the torso is constant, by design
    job, arguments = pickle.load(sys.stdin.buffer)
    pickle.dump(globals()[job](*arguments), sys.stdout.buffer)

"""The 1€ filter, which smooths a point at rest and hardly delays one that moves.

Casiez, Roussel and Vogel, "1€ Filter: A Simple Speed-based Low-pass Filter", 2012.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from skeleton_drivers.video.regions import Points

_SPEED_CUTOFF = 1.0  # Hz


class OneEuroFilter:
    """Filters each number of an array by itself.

    Args:
        min_cutoff: In Hz, at rest.
        beta: How many Hz the cutoff rises for each unit of speed.
    """

    def __init__(self, min_cutoff: ArrayLike, beta: ArrayLike) -> None:
        self._min_cutoff = np.asarray(min_cutoff, np.float64)
        self._beta = np.asarray(beta, np.float64)
        self._time = -math.inf
        self._value = self._raw = self._speed = np.zeros(())

    def __call__(self, time: float, raw: Points, unit: float = 1.0) -> Points:
        """The smoothed value at a rising `time`. Speed is measured in `unit`s a second."""
        elapsed = time - self._time
        if elapsed == math.inf:
            self._value = raw
        else:
            speed = (raw - self._raw) / (elapsed * unit)
            self._speed = self._speed + _gain(_SPEED_CUTOFF, elapsed) * (speed - self._speed)
            cutoff = self._min_cutoff + self._beta * np.abs(self._speed)
            self._value = self._value + _gain(cutoff, elapsed) * (raw - self._value)
        self._time, self._raw = time, raw
        return self._value


def _gain(cutoff: Points | float, elapsed: float) -> Points | float:
    turn = 2 * math.pi * elapsed * cutoff
    return turn / (1 + turn)

"""What the room looks like without its people, which tells bedding from somebody on the floor."""

import math

import numpy as np

from skeleton_drivers.video.covering import box_around
from skeleton_drivers.video.landmarks import in_picture, on_limbs
from skeleton_drivers.video.networks import Pose
from skeleton_drivers.video.regions import Picture

_STRIDE = 8  # pixels between the samples that are kept
_LEARNING_TIME = 5.0  # seconds
_UNCHANGED = 20  # levels of 255 within which a sample is the background
_MOST = 0.7  # the share of a pose's samples that decides


class Background:
    """A coarse running mean of the picture, NaN where it has never been seen without a person."""

    def __init__(self) -> None:
        self._colours = np.empty((0, 0, 3), np.float32)
        self._time = -math.inf

    def explains(self, pose: Pose, picture: Picture, *, if_unknown: bool) -> bool:
        """Whether what lies under `pose` was already there when nobody was.

        `if_unknown` is the answer for parts of the room that have never been seen empty.
        """
        samples = picture[::_STRIDE, ::_STRIDE]
        points = on_limbs(pose.pixels)
        columns, rows = (points[in_picture(points, picture)] // _STRIDE).astype(np.intp).T
        if samples.shape != self._colours.shape or not len(rows):
            return False
        changes = np.abs(samples[rows, columns] - self._colours[rows, columns]).max(axis=1)
        return bool(np.where(np.isnan(changes), if_unknown, changes < _UNCHANGED).mean() > _MOST)

    def learn(self, time: float, picture: Picture, people: list[Pose]) -> None:
        """Takes in all of `picture` that is clear of `people`."""
        samples = picture[::_STRIDE, ::_STRIDE].astype(np.float32)
        if samples.shape != self._colours.shape:
            self._colours = np.full_like(samples, np.nan)
        gain = -math.expm1((self._time - time) / _LEARNING_TIME)
        known = self._colours
        learnt = np.where(np.isnan(known), samples, known + gain * (samples - known))
        for box in map(_samples_around, people):
            learnt[box] = known[box]
        self._colours, self._time = learnt, time

    def forget(self, pose: Pose) -> None:
        """For somebody who was there before they were found, and so was taken for the room."""
        self._colours[_samples_around(pose)] = np.nan


def _samples_around(pose: Pose) -> tuple[slice, ...]:
    return tuple(slice(s.start // _STRIDE, s.stop // _STRIDE + 1) for s in box_around(pose))

"""Puts a pose into the room: from pixels and metres about the hips to the frame of a Kinect."""

import math

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.frame import INFERRED, NOT_TRACKED, TRACKED
from skeleton_drivers.video.landmarks import in_picture, numbers
from skeleton_drivers.video.networks import SURE, Pose
from skeleton_drivers.video.regions import Picture, Points
from skeleton_drivers.video.smoothing import OneEuroFilter

_FITTED = numbers(
    """nose left_ear right_ear left_shoulder right_shoulder left_elbow right_elbow left_wrist
    right_wrist left_hip right_hip left_knee right_knee left_ankle right_ankle"""
)
_LEAST_WEIGHT = 0.02  # in the fit, of a landmark that is hidden
_VISIBLE = 0.5
_NEAREST, _FARTHEST = 0.3, 30.0  # metres
_TOP_SPEED, _DOUBTFUL_SPEED = 3.0, 1.0  # metres a second in depth; more is a misjudged size
_TO_KINECT = (-1, -1, 1)  # half a turn about z, so a body is not mirrored


class Placement:
    """Places and steadies one person's poses.

    The network gives metres as if seen from afar, so the ratio of their spread to that of the
    pixels gives the distance, and the direction of the pixels gives the rest.

    Args:
        field_of_view: Degrees across the picture's longer side.
    """

    def __init__(self, field_of_view: float) -> None:
        self._span = 2 * math.tan(math.radians(field_of_view) / 2)
        self._time, self._fitted = -math.inf, _NEAREST
        # Depth is by far the least steady, so it is smoothed the most.
        self._joint_filter = OneEuroFilter(min_cutoff=(1, 1, 0.5), beta=(20, 20, 5))
        self._distance_filter = OneEuroFilter(min_cutoff=0.3, beta=2)
        self._offset_filter = OneEuroFilter(min_cutoff=1, beta=20)

    def place(self, time: float, pose: Pose, picture: Picture) -> tuple[Points, NDArray[np.uint8]]:
        """The joints and their states, as in a `Frame`. Those outside `picture` are missing."""
        size = np.array(picture.shape[1::-1])
        rays = (pose.pixels[_FITTED] - size / 2) * (self._span / size.max())
        metres = pose.world[_FITTED, :2]
        weights = pose.visibility[_FITTED] + _LEAST_WEIGHT
        weights /= weights.sum()
        ray, centre = weights @ rays, weights @ metres
        spread = weights @ np.square(rays - ray).sum(axis=1)
        fitted = weights @ ((rays - ray) * (metres - centre)).sum(axis=1) / max(spread, 1e-9)
        reach = (time - self._time) * (_TOP_SPEED if pose.confidence >= SURE else _DOUBTFUL_SPEED)
        fitted = np.clip(fitted, self._fitted - reach, self._fitted + reach)
        self._time, self._fitted = time, np.clip(fitted, _NEAREST, _FARTHEST)

        distance = np.exp(self._distance_filter(time, np.log(self._fitted)))
        offset = self._offset_filter(time, ray * distance - centre)
        joints = (self._joint_filter(time, pose.world) + np.append(offset, distance)) * _TO_KINECT

        inside = in_picture(pose.pixels, picture)
        joints[~inside] = np.nan
        states = np.where(pose.visibility > _VISIBLE, TRACKED, INFERRED)
        return joints, np.where(inside, states, NOT_TRACKED).astype(np.uint8)

"""Covers people up in a picture, since both networks attend to the most striking person."""

import numpy as np

from skeleton_drivers.video.landmarks import FACE, TRUNK
from skeleton_drivers.video.networks import SURE, Pose
from skeleton_drivers.video.regions import Picture

_MARGIN = 0.05  # of a region's side
_GREY = 128
_ALL, _HEAD_AND_TRUNK = slice(None), [*FACE, *TRUNK]


def covered_up(poses: list[Pose], picture: Picture, spared: Pose | None = None) -> Picture:
    """With a grey box over the head and trunk of each confident pose, but none over `spared`."""
    boxes = [box_around(pose, _HEAD_AND_TRUNK) for pose in poses if pose.confidence >= SURE]
    if not boxes:
        return picture
    covered = picture.copy()
    for box in boxes:
        covered[box] = _GREY
    if spared is not None:
        box = box_around(spared)
        covered[box] = picture[box]
    return covered


def box_around(pose: Pose, landmarks: list[int] | slice = _ALL) -> tuple[slice, slice]:
    """The rows and columns of the picture around `landmarks`."""
    points, margin = pose.pixels[landmarks], _MARGIN * pose.region.side
    corners = np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])
    (left, top), (right, bottom) = corners.clip(0).astype(int)
    return slice(top, bottom), slice(left, right)

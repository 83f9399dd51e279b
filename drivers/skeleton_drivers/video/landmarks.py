"""Groups of MediaPipe's landmarks, by number."""

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.layouts import MEDIAPIPE
from skeleton_drivers.video.regions import Picture, Points


def numbers(names: str) -> NDArray[np.intp]:
    return np.array([MEDIAPIPE.joints.index(name) for name in names.split()])


LANDMARKS = len(MEDIAPIPE.joints)
FACE = numbers("nose left_ear right_ear")
BUST = numbers("nose left_shoulder right_shoulder")
TRUNK = numbers("left_shoulder right_shoulder left_hip right_hip")
_LIMBS = numbers(
    """left_shoulder right_hip  right_shoulder left_hip
    left_shoulder left_elbow  right_shoulder right_elbow
    left_hip left_knee  right_hip right_knee
    left_knee left_ankle  right_knee right_ankle"""
).reshape(4, 2, 2)
"""(parts, 2, 2): two lines, from one landmark to another, over the trunk and each pair of limbs."""
_ALONG = np.linspace(0.2, 0.8, 5)[:, None, None, None]


def on_limbs(pixels: Points) -> Points:
    """(5, parts, 2, 2): points along the trunk and limbs of a body with the landmarks `pixels`."""
    starts, ends = pixels[_LIMBS[..., 0]], pixels[_LIMBS[..., 1]]
    return starts + _ALONG * (ends - starts)


def in_picture(pixels: Points, picture: Picture) -> NDArray[np.bool_]:
    """For each of the (..., 2) `pixels`, whether it lies in `picture`."""
    return np.asarray(((pixels >= 0) & (pixels < picture.shape[1::-1])).all(axis=-1))

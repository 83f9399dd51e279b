"""Joint angles: the angle between two limbs that meet at a joint."""

import math

import numpy as np

from recognizer.core.body import JOINTS
from recognizer.core.compiled import Floats, Ints, kernel

_SIDED = {
    "{} arm sideways": ("neck", "{}_shoulder", "{}_elbow"),
    "{} arm raised": ("{}_hip", "{}_shoulder", "{}_elbow"),
    "{} elbow": ("{}_shoulder", "{}_elbow", "{}_wrist"),
    "{} hip": ("torso", "{}_hip", "{}_knee"),
    "{} knee": ("{}_hip", "{}_knee", "{}_ankle"),
}
_ANGLES = {
    "neck": ("head", "neck", "torso"),
    **{
        name.format(side): tuple(joint.format(side) for joint in joints)
        for name, joints in _SIDED.items()
        for side in ("left", "right")
    },
}

ANGLES = tuple(_ANGLES)
_CORNERS = np.array([[JOINTS.index(joint) for joint in three] for three in _ANGLES.values()], "i4")


@kernel
def _angles(poses: Floats, corners: Ints) -> Floats:
    angles = np.empty((len(poses), len(corners)), np.float32)
    for time in range(len(poses)):
        for angle in range(len(corners)):
            one, middle, other = corners[angle, 0], corners[angle, 1], corners[angle, 2]
            product = first = second = 0.0
            for axis in range(3):
                a = np.float64(poses[time, one, axis] - poses[time, middle, axis])
                b = np.float64(poses[time, other, axis] - poses[time, middle, axis])
                product += a * b
                first += a * a
                second += b * b
            angles[time, angle] = math.atan2(
                math.sqrt(max(first * second - product * product, 0.0)), product
            )
    return angles


def joint_angles(poses: Floats) -> Floats:
    """(n, 15, 3) poses as (n, angles) radians, from 0 (folded) to π (straight)."""
    return _angles(poses, _CORNERS)

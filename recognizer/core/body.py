"""The 15 joints that every method sees, by number."""

import numpy as np

from recognizer.core.compiled import Floats
from skeleton_drivers import STANDARD
from skeleton_drivers.layouts import other_side

JOINTS = STANDARD.joints
JOINT_COUNT = len(JOINTS)
HEAD, NECK, TORSO = range(3)
LEFT_SHOULDER, LEFT_ELBOW, LEFT_WRIST, RIGHT_SHOULDER, RIGHT_ELBOW, RIGHT_WRIST = range(3, 9)
LEFT_HIP, LEFT_KNEE, LEFT_ANKLE, RIGHT_HIP, RIGHT_KNEE, RIGHT_ANKLE = range(9, 15)

_OTHER_SIDE = [JOINTS.index(other_side(joint)) for joint in JOINTS]

AT_REST = np.array(
    [
        *[(0, 0.45, 0), (0, 0.24, 0), (0, 0, 0)],
        *[(-0.17, 0.24, 0), (-0.21, -0.04, 0), (-0.21, -0.29, -0.04)],
        *[(0.17, 0.24, 0), (0.21, -0.04, 0), (0.21, -0.29, -0.04)],
        *[(-0.1, -0.24, 0), (-0.1, -0.67, 0), (-0.1, -1.08, 0)],
        *[(0.1, -0.24, 0), (0.1, -0.67, 0), (0.1, -1.08, 0)],
    ],
    np.float32,
)
"""An adult who stands facing the sensor, in metres from the torso."""


NEGATE_X = np.array([-1, 1, 1], np.float32)


def mirror(poses: Floats) -> Floats:
    """The same movement, (..., 15, 3), done with the other side of the body."""
    return np.ascontiguousarray(poses[..., _OTHER_SIDE, :] * NEGATE_X)

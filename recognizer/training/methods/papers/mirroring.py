"""Turns a left-handed person into a right-handed one, as Qi et al. do."""

import numpy as np

from recognizer.core.body import LEFT_HIP, LEFT_SHOULDER, RIGHT_HIP, RIGHT_SHOULDER, mirror
from recognizer.core.compiled import Floats
from recognizer.methods.papers.coding import unit_rows

_CORNERS = [LEFT_SHOULDER, RIGHT_SHOULDER, LEFT_HIP, RIGHT_HIP]


def mirror_in_place(poses: Floats) -> Floats:
    """Reflects each of (n, 15, 3) poses in the body's own middle plane, and swaps the sides.

    That plane stands square on the one fitted to shoulders and hips, and holds both their
    midpoints. So the person stays where they are and faces the same way.
    """
    corners = poses[:, _CORNERS]
    centre = corners.mean(1, keepdims=True)
    facing = np.linalg.svd(corners - centre)[2][:, -1]
    across = unit_rows(np.cross(facing, corners[:, :2].mean(1) - centre[:, 0]))[:, None]
    reflected = poses - 2 * ((poses - centre) * across).sum(-1, keepdims=True) * across
    return mirror(reflected * np.array([-1, 1, 1], np.float32))

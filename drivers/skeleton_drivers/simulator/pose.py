"""A pose as one row of numbers, and smooth movement through key poses.

A hand is (outwards, up, forwards) from its shoulder in arm lengths, then the elbow's outward swing.
A foot is the same from the floor under its hip in leg lengths, then the knee's outward swing.
The pelvis is (right, up, forwards) in leg lengths. The trunk leans forwards, tilts right and twists
right. The place is x and z in metres and a heading, 0 towards the sensor. Angles are degrees.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

HAND, OTHER_HAND, FOOT, OTHER_FOOT = (slice(first, first + 4) for first in range(0, 16, 4))
ARMS, LEGS, LIMBS = slice(0, 8), slice(8, 16), slice(0, 16)
PELVIS, TRUNK, PLACE = slice(16, 19), slice(19, 22), slice(24, 27)
SWAY, HEIGHT, _, LEAN, TILT, TWIST, NOD, ARRIVED, X, Z, HEADING = range(16, 27)
"""`ARRIVED` runs from 0 to 1 while one resting posture gives way to the next."""
LOWER_BODY = slice(LEGS.start, PELVIS.stop)
CHANNELS = PLACE.stop
OUT, UP, FORWARD, SWING = range(4)

_MIRROR_ORDER = np.r_[OTHER_HAND, HAND, OTHER_FOOT, FOOT, LIMBS.stop : CHANNELS]
_MIRROR_SIGN = np.where(np.isin(np.arange(CHANNELS), (SWAY, TILT, TWIST, HEADING)), -1.0, 1.0)
_ARC = 0.3
_STRAIGHT_RISE = 0.2


def other_handed(poses: Floats) -> Floats:
    """`poses` (..., CHANNELS) as done with the other side of the body."""
    return poses[..., _MIRROR_ORDER] * _MIRROR_SIGN


def interpolate(key_times: Floats, keys: Floats, times: Floats) -> Floats:
    """Poses (CHANNELS, times) on a cubic through `keys` (keys, CHANNELS) that never overshoots."""
    gaps = np.diff(key_times)
    steps = np.diff(keys, axis=0)
    rates = steps / gaps[:, None]
    agreement = rates[:-1] * rates[1:]
    slopes = np.zeros_like(keys)
    np.divide(2 * agreement, rates[:-1] + rates[1:], out=slopes[1:-1], where=agreement > 0)

    # A hand that rises or falls far swings forwards on its way, since the arm turns at its joints.
    arcs = np.zeros_like(steps)
    rises = np.abs(steps[:, ARMS][:, UP::4])
    arcs[:, ARMS][:, FORWARD::4] = 16 * _ARC * np.maximum(rises - _STRAIGHT_RISE, 0)

    leaving, arriving = slopes[:-1] * gaps[:, None], slopes[1:] * gaps[:, None]
    powers = np.array(
        [
            keys[:-1],
            leaving,
            3 * steps - 2 * leaving - arriving + arcs,
            leaving + arriving - 2 * steps - 2 * arcs,
            arcs,
        ],
        np.float32,
    )
    segment = np.searchsorted(key_times[1:-1], times)
    progress = np.clip((times - key_times[segment]) / gaps[segment], 0, 1).astype(np.float32)
    poses: Floats = powers[-1][segment]
    for power in powers[-2::-1]:
        poses *= progress[:, None]
        poses += power[segment]
    return np.ascontiguousarray(poses.T)

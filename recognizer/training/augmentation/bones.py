"""Poses as bones, the form in which a limb can be turned or exchanged without tearing the body."""

import numpy as np

from recognizer.core import body
from recognizer.core.compiled import Floats
from recognizer.core.sampling import sampled

_PARENTS = np.array(
    [
        *(body.NECK, body.TORSO, body.TORSO),
        *(body.NECK, body.LEFT_SHOULDER, body.LEFT_ELBOW),
        *(body.NECK, body.RIGHT_SHOULDER, body.RIGHT_ELBOW),
        *(body.TORSO, body.LEFT_HIP, body.LEFT_KNEE),
        *(body.TORSO, body.RIGHT_HIP, body.RIGHT_KNEE),
    ]
)
_TO_BONES = np.eye(body.JOINT_COUNT, dtype=np.float32)
_TO_BONES[np.arange(body.JOINT_COUNT), _PARENTS] = -1
_TO_BONES[body.TORSO, body.TORSO] = 1
_TO_JOINTS = np.linalg.inv(_TO_BONES).round()

TINY = np.float32(1e-6)


def to_bones(poses: Floats) -> Floats:
    """(..., 15, 3): each joint less its parent. The torso, which is the root, stays as it is."""
    return _TO_BONES @ poses


def to_joints(bones: Floats) -> Floats:
    joints: Floats = _TO_JOINTS @ bones
    return joints


def lengths(vectors: Floats) -> Floats:
    """(..., 1), never zero."""
    found: Floats = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None] + TINY
    return found


def headings(poses: Floats) -> Floats:
    """(n,) radians; 0 faces the sensor."""
    across = poses[:, body.RIGHT_SHOULDER] - poses[:, body.LEFT_SHOULDER]
    across += poses[:, body.RIGHT_HIP] - poses[:, body.LEFT_HIP]
    angles: Floats = np.arctan2(across[:, 2], across[:, 0])
    return angles


def turned(vectors: Floats, angles: Floats | float) -> Floats:
    """(n, k, 3) about the vertical, by one angle or (n,) of them, so that headings grow by that."""
    column = np.reshape(angles, (-1, 1)).astype(np.float32)
    cos, sin = np.cos(column), np.sin(column)
    x, y, z = vectors[..., 0], vectors[..., 1], vectors[..., 2]
    return np.stack([cos * x - sin * z, y, sin * x + cos * z], axis=-1)


def wander(rng: np.random.Generator, count: int, every: float, *shape: int) -> Floats:
    """(count, *shape) of noise that heads for a new standard normal value `every` so many poses."""
    knots = rng.standard_normal((int(count / every) + 2, *shape), np.float32)
    return sampled(knots, np.arange(count) / every)

"""The few lines through a body that show how it stands, for kernels."""

import math

import numpy as np

from recognizer.core import body
from recognizer.core.compiled import Floats, helper

Vector = tuple[float, float, float]
Pair = tuple[np.intp, np.intp]


def pair(one: int, other: int) -> Pair:
    """Two joints, or the point between them. A kernel would compile anew for each Python int."""
    return np.intp(one), np.intp(other)


SHOULDERS = pair(body.LEFT_SHOULDER, body.RIGHT_SHOULDER)
WRISTS = pair(body.LEFT_WRIST, body.RIGHT_WRIST)
HIPS = pair(body.LEFT_HIP, body.RIGHT_HIP)
KNEES = pair(body.LEFT_KNEE, body.RIGHT_KNEE)
ANKLES = pair(body.LEFT_ANKLE, body.RIGHT_ANKLE)


@helper
def line(pose: Floats, tail: Pair, head: Pair) -> Vector:
    (a, b), (c, d) = head, tail
    return (
        0.5 * (pose[a, 0] + pose[b, 0] - pose[c, 0] - pose[d, 0]),
        0.5 * (pose[a, 1] + pose[b, 1] - pose[c, 1] - pose[d, 1]),
        0.5 * (pose[a, 2] + pose[b, 2] - pose[c, 2] - pose[d, 2]),
    )


@helper
def across(pose: Floats, ends: Pair) -> Vector:
    """From its first joint to its second."""
    return line(pose, (ends[0], ends[0]), (ends[1], ends[1]))


@helper
def inner(one: Vector, other: Vector) -> float:
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2]


@helper
def cosine(one: Vector, other: Vector) -> float:
    """Of the angle between two lines. NaN if a joint is missing, so that no comparison holds."""
    return inner(one, other) / math.sqrt(inner(one, one) * inner(other, other))


def cos(degrees: float) -> float:
    return float(np.cos(np.radians(degrees)))

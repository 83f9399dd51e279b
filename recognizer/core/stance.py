"""The few lines through a body that show how it stands, for kernels."""

import math

import numpy as np

from recognizer.core.compiled import Floats, kernel

Vector = tuple[float, float, float]


@kernel
def line(pose: Floats, tail: int, other_tail: int, head: int, other_head: int) -> Vector:
    """From the middle of two joints to the middle of two more. Name a joint twice to mean it."""
    return (
        0.5 * (pose[head, 0] + pose[other_head, 0] - pose[tail, 0] - pose[other_tail, 0]),
        0.5 * (pose[head, 1] + pose[other_head, 1] - pose[tail, 1] - pose[other_tail, 1]),
        0.5 * (pose[head, 2] + pose[other_head, 2] - pose[tail, 2] - pose[other_tail, 2]),
    )


@kernel
def inner(one: Vector, other: Vector) -> float:
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2]


@kernel
def cosine(one: Vector, other: Vector) -> float:
    """Of the angle between two lines. NaN if a joint is missing, so that no comparison holds."""
    return inner(one, other) / math.sqrt(inner(one, one) * inner(other, other))


def cos(degrees: float) -> float:
    return float(np.cos(np.radians(degrees)))

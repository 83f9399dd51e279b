"""What a label's performances look like in time, and how a new one is aligned to them.

A *motion* is one pose as alignment sees it: the smoothed channels of the descriptor that tell how
the body is held, then their change. A *path* is a performance's motions less its first pose, so
that a person's build and habits of standing matter little. A *template* is a typical path.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import (
    Floats,
    Ints,
    finite_helper,
)
from recognizer.core.model import Arrays
from recognizer.methods import simd
from recognizer.methods.checks import checked
from recognizer.methods.descriptor import MOTION
from skeleton_drivers import InputError

POSE_CHANNELS = MOTION
"""The descriptor's channels before this one tell how the body is held."""

STEPS = 20
"""Of a template, evenly spaced in its performances' time."""

MOST_TEMPLATES = 16
"""Of one label."""

_SMOOTHING = np.float32(0.5)
_CHANGE_GAIN = np.float32(3)
PREFIX = "templates."


class Templates(NamedTuple):
    """
    Attributes:
        bounds: (labels + 1,) where each label's templates begin. A label may have none.
        paths: (templates, STEPS, 2 * POSE_CHANNELS).
        starts: (templates, POSE_CHANNELS) the poses in which they begin.
        emphasis: (labels, POSE_CHANNELS) how much each channel counts towards an excursion.
        reach: (labels,) the excursion of a typical performance.
        spread: (labels,) the cost of aligning a typical performance that was not taught.
        returns: (labels,) 1 where a performance goes out once, and comes back to where it began.
        verification: (labels, 3) the log-odds by which a score is corrected: for each unit of
            `mismatch`, for a whole performance's progress, and in any case. Zeros for none.
    """

    bounds: Ints
    paths: Floats
    starts: Floats
    emphasis: Floats
    reach: Floats
    spread: Floats
    returns: NDArray[np.uint8]
    verification: Floats

    @classmethod
    def restore(cls, arrays: Arrays, labels: int) -> "Templates":
        paths = checked(arrays, f"{PREFIX}paths", np.float32, (None, STEPS, 2 * POSE_CHANNELS))
        bounds = checked(arrays, f"{PREFIX}bounds", np.int32, (labels + 1,), (0, len(paths)))
        if not (0 <= np.diff(bounds).min() <= np.diff(bounds).max() <= MOST_TEMPLATES):
            raise InputError(f"the array '{PREFIX}bounds' must rise by 0 to {MOST_TEMPLATES}")
        return cls(
            bounds,
            paths,
            checked(arrays, f"{PREFIX}starts", np.float32, (len(paths), POSE_CHANNELS)),
            checked(arrays, f"{PREFIX}emphasis", np.float32, (labels, POSE_CHANNELS), (0, 1)),
            checked(arrays, f"{PREFIX}reach", np.float32, (labels,), (1e-3, 1e3)),
            checked(arrays, f"{PREFIX}spread", np.float32, (labels,), (1e-3, 1e3)),
            checked(arrays, f"{PREFIX}returns", np.uint8, (labels,), (0, 1)),
            checked(arrays, f"{PREFIX}verification", np.float32, (labels, 3), (-100, 100)),
        )

    def stored(self) -> Arrays:
        return {PREFIX + name: array for name, array in self._asdict().items()}


@finite_helper
def next_motion(descriptor: Floats, first: bool, motion: Floats) -> None:
    """Moves `motion`, (2 * POSE_CHANNELS,), on by one pose."""
    now = simd.load(descriptor, 0, POSE_CHANNELS)
    before = now if first else simd.load(motion, 0, POSE_CHANNELS)
    change = (now - before) * _SMOOTHING
    simd.store(motion, 0, before + change)
    simd.store(motion, POSE_CHANNELS, change * _CHANGE_GAIN)


@finite_helper
def excursion(motion: Floats, start: Floats, emphasis: Floats) -> float:
    """How far a pose is from another, in the channels that a label moves."""
    way = (simd.load(motion, 0, POSE_CHANNELS) - simd.load(start, 0, POSE_CHANNELS)) * simd.load(
        emphasis, 0, POSE_CHANNELS
    )
    return math.sqrt(simd.total(way * way))


@finite_helper
def align(motion: Floats, start: Floats, path: Floats, first: bool, costs: Floats) -> None:
    """One more pose of dynamic time warping against a template's `path`.

    `costs`, (STEPS,), holds the least cost of the performance so far if it has come to each step.
    """
    held, change = (
        simd.load(motion, 0, POSE_CHANNELS) - simd.load(start, 0, POSE_CHANNELS),
        simd.load(motion, POSE_CHANNELS, POSE_CHANNELS),
    )
    diagonal = previous = np.float32(0)
    for step in range(STEPS):
        a, b = (
            held - simd.load(path, (step, 0), POSE_CHANNELS),
            change - simd.load(path, (step, POSE_CHANNELS), POSE_CHANNELS),
        )
        stayed = costs[step]
        if not first:
            previous = min(stayed, diagonal, previous) if step else stayed
        previous += np.float32(math.sqrt(simd.total(a * a + b * b)))
        costs[step], diagonal = previous, stayed


@finite_helper
def mismatch(ring: Floats, first: int, count: int, path: Floats) -> float:
    """How unlike in shape `count` motions of a ring are to a `path`, whatever their place and size.

    It runs from 0 to 2, and is 1.41 for shapes that have nothing to do with each other.
    """
    products = own = other = np.float32(1e-9)
    own_sum = other_sum = simd.filled(0.0, POSE_CHANNELS)
    for step in range(len(path)):
        index = (first + round(step * (count - 1) / (len(path) - 1))) % len(ring)
        for part in (POSE_CHANNELS, 0):
            a, b = (
                simd.load(ring, (index, part), POSE_CHANNELS),
                simd.load(path, (step, part), POSE_CHANNELS),
            )
            products += simd.total(a * b)
            own, other = own + simd.total(a * a), other + simd.total(b * b)
        own_sum, other_sum = own_sum + a, other_sum + b  # poses are centred, and changes are not
    steps = np.float32(len(path))
    products -= simd.total(own_sum * other_sum) / steps
    own -= simd.total(own_sum * own_sum) / steps
    other -= simd.total(other_sum * other_sum) / steps
    correlation = products / math.sqrt(max(own * other, 1e-12))
    return math.sqrt(min(max(2 - 2 * correlation, 0), 4))

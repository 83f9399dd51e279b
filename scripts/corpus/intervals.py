"""Finds intervals of frames in a signal, and turns labelled intervals into spans."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scripts.corpus.motion import RATE, Signal, rate_of
from skeleton_drivers import Span
from skeleton_drivers.examples import UNSURE

_AT_REST = 0.15  # the share of a stroke's top speed below which it has ended
_SHORTEST_SPAN = 0.2  # seconds; anything shorter is what another span has left over


class Mark(NamedTuple):
    """A label for a slice of frames."""

    label: str
    frames: slice


class Stroke(NamedTuple):
    """The frames in which a signal moves one way, and its signed `change`."""

    frames: slice
    change: float


def seconds(frames: slice) -> float:
    return float(frames.stop - frames.start) / RATE


def padded(frames: slice, before: float, after: float) -> slice:
    return slice(max(frames.start - round(before * RATE), 0), frames.stop + round(after * RATE))


def overlap(one: slice, other: slice) -> bool:
    return bool(one.start < other.stop and other.start < one.stop)


def runs(mask: NDArray[np.bool_], gap: float = 0.0, shortest: float = 0.0) -> list[slice]:
    """Where `mask` holds for `shortest` seconds, across gaps of up to `gap` seconds."""
    at = np.flatnonzero(mask)
    parts = np.split(at, np.flatnonzero(np.diff(at) > 1 + gap * RATE) + 1)
    found = [slice(int(part[0]), int(part[-1]) + 1) for part in parts if len(part)]
    return [frames for frames in found if seconds(frames) >= shortest]


def _turning_points(signal: list[float], least: float) -> list[int]:
    """Peaks and troughs in turn, each at least `least` from the last."""
    turns: list[int] = []
    low = high = direction = 0
    for at, value in enumerate(signal):
        if value < signal[low]:
            low = at
        if value > signal[high]:
            high = at
        if direction <= 0 and value - signal[low] >= least:
            turns.append(low)
            direction, high = 1, at
        elif direction >= 0 and signal[high] - value >= least:
            turns.append(high)
            direction, low = -1, at
    return [*turns, high if direction > 0 else low]


def strokes(signal: Signal, least: float) -> list[Stroke]:
    """The rises and falls by at least `least`, without the rest or drift at either end."""
    velocity = rate_of(signal, 0.07)
    found = []
    for first, last in pairwise(_turning_points(signal.tolist(), least)):
        change = signal[last] - signal[first]
        progress = (signal[first : last + 1] - signal[first]) / change
        speed = velocity[first : last + 1] * np.sign(change)
        stop = int(np.argmax(progress >= 0.75))
        start = int(np.flatnonzero(progress[:stop] <= 0.25)[-1])
        resting = np.flatnonzero(speed < _AT_REST * speed[start : stop + 1].max())
        start = int(resting[resting <= start].max(initial=0))
        stop = int(resting[resting >= stop].min(initial=last - first))
        found.append(Stroke(slice(first + start, first + stop), float(change)))
    return found


def excursions(signal: Signal, least: float) -> list[slice]:
    """From the start of each rise by at least `least` to the end of the fall that follows."""
    pairs = pairwise(strokes(signal, least))
    return [slice(up.frames.start, down.frames.stop) for up, down in pairs if up.change > 0]


def with_approach(held: slice, found: list[Stroke]) -> slice:
    """`held`, together with the rise that leads into it and the fall that leaves it."""
    near = [stroke for stroke in found if overlap(stroke.frames, padded(held, 0.5, 0.5))]
    starts = [stroke.frames.start for stroke in near if stroke.change > 0]
    stops = [stroke.frames.stop for stroke in near if stroke.change < 0]
    return slice(min([held.start, *starts]), max([held.stop, *stops]))


def spans_of(marks: Iterable[Mark], count: int) -> tuple[Span, ...]:
    """Spans within `count` frames that never overlap: a later mark covers an earlier one."""
    labels = [UNSURE]
    owner = np.full(count, -1)
    for label, frames in marks:
        owner[frames] = 0 if label == UNSURE else len(labels)
        labels += [] if label == UNSURE else [label]
    edges = [0, *(np.flatnonzero(np.diff(owner)) + 1).tolist(), count]
    return tuple(
        Span(labels[owner[start]], start / RATE, min(stop, count - 1) / RATE)
        for start, stop in pairwise(edges)
        if owner[start] >= 0 and stop - start >= _SHORTEST_SPAN * RATE
    )

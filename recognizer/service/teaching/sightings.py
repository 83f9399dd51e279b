"""Frames with the people whom the recognizer followed in them, and the last minute of those."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import NamedTuple

from recognizer.core.body import NEGATE_X
from recognizer.core.compiled import Floats
from recognizer.core.recognizer import Recognizer
from recognizer.core.vertical import turned
from skeleton_drivers import Frame, Layout, Recording
from skeleton_drivers.layouts import mirrored

KEPT_SECONDS = 60.0
MOST_POSES = 12_000
"""Of all people and sources together: a minute of six people at 30 Hz."""

_REMEMBERED_PEOPLE = 1000


class Sighting(NamedTuple):
    """A frame that the recognizer has just taken.

    Attributes:
        time: As in events.
        ids: For each followed person in the frame, from their number in events to their id in it.
        turn: With `mirror`, what the recognizer did to the joints.
    """

    frame: Frame
    time: float
    ids: dict[int, int]
    mirror: bool
    turn: Floats | None

    def recognised(self) -> Frame:
        """Only the followed people, by their numbers, flipped and upright as they were seen."""
        frame, layout = self.frame, self.frame.layout
        slots = [frame.ids.index(own) for own in self.ids.values()]
        joints = frame.joints[slots]
        if self.mirror:
            layout, joints = Layout("mirrored", mirrored(layout).joints), joints * NEGATE_X
        if self.turn is not None:
            joints = turned(joints, self.turn)
        states = None if frame.states is None else frame.states[slots]
        return Frame(self.time, layout, tuple(self.ids), joints, frame.source, states, frame.floor)


def footage_of(sightings: Iterable[Sighting]) -> Recording:
    """A recording whose ids and times are those of the events, and that needs no option later."""
    return Recording.of_frames(each.recognised() for each in sightings)


class Observer:
    """Makes a `Sighting` of each frame, straight after `recognizer` has taken it."""

    def __init__(self, recognizer: Recognizer, mirror: bool) -> None:
        self._recognizer, self._mirror = recognizer, mirror
        self._origins: dict[str, float] = {}

    def see(self, frame: Frame) -> Sighting:
        source, recognizer = frame.source, self._recognizer
        time = frame.time - self._origins.setdefault(source, frame.time)
        ids = {body: own for body, own in recognizer.body_ids(source).items() if own in frame.ids}
        return Sighting(frame, time, ids, self._mirror, recognizer.turn(source))


class RecentSightings:
    """Those of a running daemon, in memory only. The frame path adds; any thread may read."""

    def __init__(self, observer: Observer) -> None:
        self._observer = observer
        self._kept: deque[tuple[float, Sighting]] = deque()
        self._poses = 0
        self._listeners: list[Callable[[Sighting], object]] = []
        self._in_view: dict[str, dict[int, int]] = {}
        self._newest_on_leaving: dict[int, int] = {}
        self.newest = 0
        """The highest number that a person has had."""

    def add(self, frame: Frame) -> None:
        sighting, now, kept = self._observer.see(frame), monotonic(), self._kept
        if sighting.ids != (before := self._in_view.get(frame.source, {})):
            self._note_change(before, sighting)
        if sighting.ids:
            kept.append((now, sighting))
            self._poses += len(frame.ids)
        while kept and (self._poses > MOST_POSES or now - kept[0][0] > KEPT_SECONDS):
            self._poses -= len(kept.popleft()[1].frame.ids)
        for listener in self._listeners.copy():
            listener(sighting)

    def between(self, source: str, start: float, end: float) -> list[Sighting]:
        """Those with somebody in them, in order, and each time once."""
        kept = (each for _, each in self._kept.copy() if each.frame.source == source)
        return [*{each.time: each for each in kept if start <= each.time <= end}.values()]

    def came_after(self, body: int, other: int) -> bool:
        """Whether `body` first appeared after `other` was last seen, and so may be `other` back."""
        return body > self._newest_on_leaving.get(other, body)

    @contextmanager
    def tap(self, listener: Callable[[Sighting], object]) -> Iterator[None]:
        """Meanwhile `listener` gets each new one, on the frame path. It must never wait."""
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    def _note_change(self, before: dict[int, int], sighting: Sighting) -> None:
        gone = self._newest_on_leaving
        gone.update(dict.fromkeys(before.keys() - sighting.ids.keys(), self.newest))
        for body in sighting.ids:
            gone.pop(body, None)
        while len(gone) > _REMEMBERED_PEOPLE:
            del gone[next(iter(gone))]
        self.newest = max([self.newest, *sighting.ids])
        self._in_view[sighting.frame.source] = sighting.ids

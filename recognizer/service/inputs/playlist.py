"""Recordings that are played one after another."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from skeleton_drivers import Frame, Health
from skeleton_drivers.clock import Splicer
from skeleton_drivers.files import NO_HINTS, Hints
from skeleton_drivers.replay import Replay

_NAP = 0.05  # seconds; also keeps a loop of one frame from spinning


class Playlist:
    """A `Seekable` source. Every file is read through at once, so that faults show early.

    If a file raises while it plays, the next iteration goes on with the one after it.
    """

    def __init__(
        self,
        paths: Sequence[str],
        *,
        speed: float = 1.0,
        loop: bool = False,
        hints: Hints = NO_HINTS,
    ) -> None:
        self._replays = [Replay(path, speed=speed, hints=hints) for path in paths]
        self._current, self._queue = self._replays[0], self._replays.copy()
        self._splicers: dict[str, Splicer] = defaultdict(Splicer)
        self._sought = self._closed = False
        self.names = [replay.name for replay in self._replays]
        self.loop = loop
        self.finished = False
        self.on_jump: Callable[[], object] = lambda: None

    @property
    def name(self) -> str:
        return self._current.name

    @property
    def position(self) -> float:
        return self._current.position

    @property
    def duration(self) -> float:
        return self._current.duration

    @property
    def speed(self) -> float:
        return self._current.speed

    @speed.setter
    def speed(self, speed: float) -> None:
        for replay in self._replays:
            replay.speed = speed

    @property
    def paused(self) -> bool:
        return self._current.paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        for replay in self._replays:
            replay.paused = paused

    def __iter__(self) -> Iterator[Frame]:
        while not self._closed:
            if not (self._sought or self._queue):
                self.finished = not self.loop
                time.sleep(_NAP)
                self._queue = self._replays.copy() if self.loop else []
                continue
            if not self._sought:
                self._current = self._queue.pop(0)
            self.finished = self._sought = False
            self._current.on_jump = self.on_jump
            splicer = self._splicers[self.name]
            splicer.cut()
            try:
                yield from map(splicer.place, self._current)
            finally:
                self.on_jump()

    def seek(self, position: float) -> None:
        self._current.seek(position)
        self._sought = self.finished or self._current.health().state == "ended"

    def health(self) -> Health:
        health = self._current.health()
        if self.finished and self.paused:
            return Health("ended")
        between_files = health.state == "ended" and not (self.finished or self._closed)
        return Health("running") if between_files else health

    def close(self) -> None:
        self._closed = True
        for replay in self._replays:
            replay.close()

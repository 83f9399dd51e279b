"""Recordings that are played one after another."""

import time
from collections.abc import Iterator, Sequence

from skeleton_drivers import Health
from skeleton_drivers.files import NO_HINTS, Hints
from skeleton_drivers.replay import Replay

_NAP = 0.05  # seconds; also keeps a loop of one frame from spinning


class Playlist:
    """Any thread may steer it. Every file is read through at once, so that faults show early."""

    def __init__(
        self,
        paths: Sequence[str],
        *,
        speed: float = 1.0,
        loop: bool = False,
        hints: Hints = NO_HINTS,
    ) -> None:
        self.replays = [Replay(path, speed=speed, hints=hints) for path in paths]
        self.current = self.replays[0]
        self.loop = loop
        self.finished = False
        self._sought = self._closed = False

    @property
    def name(self) -> str:
        return self.current.name

    def __iter__(self) -> Iterator[Replay]:
        """Each file when its turn comes. After the last it waits for a seek, a loop or `close`."""
        queue = self.replays.copy()
        while not self._closed:
            if not (self._sought or queue):
                self.finished = not self.loop
                time.sleep(_NAP)
                queue = self.replays.copy() if self.loop else []
                continue
            if not self._sought:
                self.current = queue.pop(0)
            self.finished = self._sought = False
            yield self.current

    def seek(self, position: float) -> None:
        """Within the file that is playing, or that played last."""
        self.current.seek(position)
        self._sought = self.current.health().state == "ended"

    def set_speed(self, speed: float) -> None:
        for replay in self.replays:
            replay.speed = speed

    def set_paused(self, paused: bool) -> None:
        for replay in self.replays:
            replay.paused = paused

    def health(self) -> Health:
        health = self.current.health()
        between_files = health.state == "ended" and not (self.finished or self._closed)
        return Health("running") if between_files else health

    def close(self) -> None:
        self._closed = True
        for replay in self.replays:
            replay.close()

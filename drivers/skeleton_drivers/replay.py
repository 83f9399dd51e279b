"""Frames that already exist, played at a chosen speed."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from skeleton_drivers.clock import Splicer
from skeleton_drivers.errors import InputError
from skeleton_drivers.frame import Frame
from skeleton_drivers.source import Health, encodable

if TYPE_CHECKING:
    from skeleton_drivers.files import Hints

MIN_SPEED, MAX_SPEED = 0.001, math.inf
_NAP = 0.05  # the longest sleep, in seconds; unlike a lock's timeout, sleep is precise on Windows


class Playback:
    """A source that hands out `frames` when each is due, or without waiting at `MAX_SPEED`.

    Deadlines are absolute, so lateness does not add up. Any thread may set `speed` and `paused`.
    """

    def __init__(self, name: str, frames: Iterable[Frame], speed: float = 1.0) -> None:
        self.name = encodable(name)
        self.speed = speed
        self.paused = False
        self._frames = frames
        self._health = Health("waiting")
        self._closed = False
        self._pace: float | None = None  # the speed for which `_zero` holds
        self._zero = 0.0  # when, by perf_counter, the time 0 was due
        self._reached = 0.0

    @property
    def speed(self) -> float:
        """Seconds of frames played in a second."""
        return self._speed

    @speed.setter
    def speed(self, speed: float) -> None:
        if not speed >= MIN_SPEED:
            raise InputError(f"the speed must be at least {MIN_SPEED}, not {speed}")
        self._speed = speed

    def __iter__(self) -> Iterator[Frame]:
        self._health = Health("running")
        try:
            yield from self._play()
        except (InputError, OSError) as error:
            self._health = Health("ended", str(error))
            raise
        self._health = Health("ended")

    def health(self) -> Health:
        if self._closed:
            return Health("ended", self._health.detail)
        return Health("running", "paused") if self.paused else self._health

    def close(self) -> None:
        self._closed = True

    def _play(self) -> Iterator[Frame]:
        for index, frame in enumerate(self._frames):
            if index == 0:
                self._begin(frame.time)
            if not self._wait(frame.time):
                return
            frame.source = self.name
            yield frame

    def _begin(self, position: float) -> None:
        self._reached, self._pace = position, None

    def _interrupted(self) -> bool:
        return self._closed

    def _wait(self, position: float) -> bool:
        """Sleeps until the frame at `position` seconds is due. False if that was interrupted."""
        while not self._interrupted():
            speed = self._speed
            if self.paused:
                self._pace = None
                time.sleep(_NAP)
                continue
            now = time.perf_counter()
            if speed != self._pace:
                self._pace, self._zero = speed, now - self._reached / speed
            remaining = self._zero + position / speed - now
            if remaining <= 0:
                self._reached = position
                return True
            self._reached = (now - self._zero) * speed
            time.sleep(min(remaining, _NAP))
        return False


class Replay(Playback):
    """A recording as a source that can be paused, looped and moved about in, from any thread.

    Frames keep the file's times until the first seek or loop. At each of those, `on_jump` is
    called on the iterating thread, between two frames, and time leaps forward by `BREAK`.

    Attributes:
        duration: Seconds from the first frame to the last.
        position: Seconds from the first frame to the one played last.
    """

    def __init__(
        self,
        path: str | Path,
        *,
        speed: float = 1.0,
        loop: bool = False,
        hints: "Hints | None" = None,
        on_jump: Callable[[], object] = lambda: None,
    ) -> None:
        from skeleton_drivers.files import Hints
        from skeleton_drivers.video import is_video, open_video

        hints = hints or Hints()
        frames = open_video(path, hints) if is_video(path) else _StoredFrames(path, hints)
        super().__init__(str(path), (), speed)
        self.loop = loop
        self.on_jump = on_jump
        self.position = 0.0
        self.duration = frames.duration
        self._recording = frames
        self._seeks: deque[float] = deque(maxlen=1)

    def seek(self, position: float) -> None:
        """Goes on from the first frame at or after `position`, which is played even if paused."""
        if not 0 <= position <= self.duration:
            raise InputError(
                f"{self.name}: cannot seek to {position} s; it lasts {self.duration:g} s"
            )
        self._seeks.append(position)

    def _interrupted(self) -> bool:
        return self._closed or bool(self._seeks)

    def _play(self) -> Iterator[Frame]:
        splicer, played = Splicer(), False
        while not self._closed:
            sought = bool(self._seeks)
            start = self._seeks.pop() if sought else 0.0
            if played:
                self.on_jump()
            splicer.cut()
            begun = False
            for frame in self._recording.since(start):
                position = frame.time - self._recording.first
                if not begun:
                    begun = True
                    self._begin(position)
                if not sought and not self._wait(position):
                    break
                sought, played, self.position, frame.source = False, True, position, self.name
                yield splicer.place(frame)
            if not begun or not (self._seeks or self.loop):
                return
            if self.duration == 0:  # a single frame has no interval to set the pace of a loop
                self._wait(_NAP)


class _StoredFrames:
    """The frames of a file of skeletons, which is read through once to find its faults and length.

    Attributes:
        first: The time of the first frame.
    """

    def __init__(self, path: str | Path, hints: "Hints") -> None:
        from skeleton_drivers.files import read_recording
        from skeleton_drivers.files.formats import is_skel

        # Other formats are too slow to read again for each seek, so they are kept in memory.
        self._frames = RecordedFrames(path, hints) if is_skel(path) else read_recording(path, hints)
        times = (frame.time for frame in self._frames)
        first = next(times, None)
        if first is None:
            raise InputError(f"{path}: there are no frames")
        self.first = first
        self.duration = max(times, default=first) - first

    def since(self, start: float) -> Iterator[Frame]:
        """The frames from `start` seconds after the first."""
        return (frame for frame in self._frames if frame.time - self.first >= start)


class RecordedFrames:
    """The frames of a file of any kind, read afresh for each iteration."""

    def __init__(self, path: str | Path, hints: "Hints | None") -> None:
        self._path = path
        self._hints = hints

    def __iter__(self) -> Iterator[Frame]:
        from skeleton_drivers.files import Hints, read_frames

        return read_frames(self._path, self._hints or Hints())

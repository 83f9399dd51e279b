"""Carries each source's frames into the engine, and measures them on the way."""

import logging
import math
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from threading import Event
from time import perf_counter

from recognizer.service.engine import FOREVER, Engine
from recognizer.service.playlist import Playlist
from skeleton_drivers import Frame, Health, InputError, Source
from skeleton_drivers.clock import BREAK, SILENCE
from skeleton_drivers.sensors.network import NetworkSource, Receiver

log = logging.getLogger(__name__)

CATCH_UP = 0.2
"""Seconds spent on a backlog of network frames before all but each source's newest are dropped."""

_MEASURED_FRAMES = 128
_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 0.5, 10.0
_WAKE_SECONDS = 0.2


class Feed:
    """One thread delivers; any thread may read the figures.

    Attributes:
        arrivals: When the latest frames came, by `perf_counter`.
        latencies: For each of those, the seconds until its events were sent.
        refusal: Why the recognizer last refused a frame.
        fault: What the driver raised, until it gives a frame again.
    """

    def __init__(self, source: Source | Playlist, engine: Engine) -> None:
        self.source = source
        self.frames = self.refused = self.skipped = 0
        self.arrivals: deque[float] = deque(maxlen=_MEASURED_FRAMES)
        self.latencies: deque[float] = deque(maxlen=_MEASURED_FRAMES)
        self.refusal = self.fault = ""
        self._engine = engine
        self._latest: dict[str, float] = {}
        self._closed = Event()

    @property
    def silent(self) -> bool:
        """Whether frames have stopped coming, unless the source is a recording."""
        live = not isinstance(self.source, Playlist)
        return live and self.frames > 0 and perf_counter() - self.arrivals[-1] > SILENCE

    @property
    def dropped(self) -> int:
        return self.skipped + (self.source.dropped if isinstance(self.source, NetworkSource) else 0)

    def health(self) -> Health:
        """The driver's own account, corrected where it has raised or hangs."""
        told = self.source.health()
        state, detail = told.state, self.fault or told.detail or self.refusal
        if self.fault:
            state = "ended" if isinstance(self.source, Playlist) else "lost"
        elif state == "running" and self.silent:
            state, detail = "lost", detail or "frames have stopped coming"
        return Health(state, detail, told.bad_frames + self.refused)

    def run(self) -> None:
        """Until `close`. A driver that raises is tried again, with ever longer pauses."""
        if isinstance(self.source, Playlist):
            for replay in self.source:
                replay.on_jump = self._stop
                self._play(replay)
                self._stop()
            return
        pause = _RETRY_SECONDS
        while not self._closed.is_set():
            before = self.frames
            self._play(self.source)
            if not self.fault:
                self._stop()
                return
            if self.frames > before:
                pause = _RETRY_SECONDS
            self._closed.wait(pause)
            pause = min(2 * pause, _LONGEST_RETRY_SECONDS)

    def deliver(self, frame: Frame, arrived: float) -> None:
        self.arrivals.append(arrived)
        try:
            self._engine.push(frame)
        except InputError as error:
            self.refused += 1
            self.refusal = str(error)
            return
        self.latencies.append(perf_counter() - arrived)
        self.frames += 1
        self.refusal = self.fault = ""

    def close(self) -> None:
        self._closed.set()
        self.source.close()

    def _play(self, source: Source) -> None:
        """One pass over `source`. Should its times start again, they are moved past the last."""
        latest, shift = self._latest.get(source.name, -math.inf), None
        for frame in self._guarded(source):
            if shift is None:
                shift = latest + BREAK - frame.time if frame.time <= latest else 0.0
            frame.time += shift
            latest = max(latest, frame.time)
            self.deliver(frame, perf_counter())
        self._latest[source.name] = latest

    def _guarded(self, source: Source) -> Iterator[Frame]:
        try:
            yield from source
        except GeneratorExit:
            raise
        except BaseException as error:  # some sensors' libraries call sys.exit
            foreseen = isinstance(error, InputError | OSError)
            fault = str(error) if foreseen else f"the driver raised {error!r}"
            if fault != self.fault:
                log.error("%s: %s", source.name, fault, exc_info=not foreseen)
            self.fault = fault

    def _stop(self) -> None:
        with self._engine.turn(FOREVER) as recognizer:
            self._engine.emit(recognizer.stop(self.source.name))


def receive(feeds: Sequence[Feed], stopping: Event) -> None:
    """Runs all the feeds of network sources on this one thread, until `stopping`."""
    by_name = {feed.source.name: feed for feed in feeds}
    sources = [feed.source for feed in feeds if isinstance(feed.source, NetworkSource)]
    with closing(Receiver(sources)) as receiver:
        while not stopping.is_set():
            frames = receiver.poll(_WAKE_SECONDS)
            arrived = perf_counter()
            for newer, frame in _oldest_first(frames):
                feed = by_name[frame.source]
                if newer and perf_counter() - arrived > CATCH_UP:
                    feed.skipped += 1
                else:
                    feed.deliver(frame, arrived)


def _oldest_first(frames: list[Frame]) -> list[tuple[int, Frame]]:
    """Each frame after the count of newer ones from its source, so that sources take turns."""
    if len(frames) == 1:
        return [(0, frames[0])]
    newer = Counter(frame.source for frame in frames)
    ranked = []
    for frame in frames:
        newer[frame.source] -= 1
        ranked.append((newer[frame.source], frame))
    return sorted(ranked, key=lambda entry: -entry[0])

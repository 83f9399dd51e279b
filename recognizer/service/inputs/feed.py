"""Carries each source's frames into the engine, and measures them on the way."""

import logging
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from threading import Event
from time import perf_counter

from recognizer.service.engine import FOREVER, Engine
from skeleton_drivers import Frame, Health, InputError, Source
from skeleton_drivers.backoff import Backoff
from skeleton_drivers.clock import SILENCE, Splicer
from skeleton_drivers.source import Seekable

log = logging.getLogger(__name__)

_MEASURED_FRAMES = 128
_PACED_FRAMES = 8
_KEPT_PASSES = 200
_SAME_PLACE = 0.001  # seconds


@dataclass(frozen=True, slots=True)
class Pass:
    """From `time`, as in events, the recording `source` played on from `position` seconds."""

    source: str
    time: float
    position: float


class Feed:
    """One thread delivers; any thread may read the figures.

    Attributes:
        replay: The source, if it is recordings that can be steered.
        names: Every `frame.source` that there will be.
        passes: The latest of a replay; each seek or loop begins one.
        arrivals: When the latest frames came, by `perf_counter`.
        latencies: For each of those, the seconds until its events were sent.
        latest: The time of the last frame that was recognised.
        refusal: Why the recognizer last refused a frame.
        fault: What the driver raised, until it gives a frame again.
    """

    def __init__(self, source: Source, engine: Engine) -> None:
        self.source = source
        self.replay = source if isinstance(source, Seekable) else None
        self.names = list(dict.fromkeys(self.replay.names if self.replay else [source.name]))
        if self.replay:
            self.replay.on_jump = self._end_tracks
        self.frames = self.refused = self.skipped = 0
        self.arrivals: deque[float] = deque(maxlen=_MEASURED_FRAMES)
        self.latencies: deque[float] = deque(maxlen=_MEASURED_FRAMES)
        self.latest = -math.inf
        self.refusal = self.fault = ""
        self.passes: deque[Pass] = deque(maxlen=_KEPT_PASSES)
        self._origins: dict[str, float] = {}
        self._engine = engine
        self._closed = Event()

    @property
    def silent(self) -> bool:
        """Whether frames have stopped coming, unless the source is a recording."""
        live = self.replay is None
        return live and self.frames > 0 and perf_counter() - self.arrivals[-1] > SILENCE

    @property
    def expected(self) -> float:
        """When the next frame should come, at the rate of the last ones."""
        arrivals = self.arrivals
        if len(arrivals) <= _PACED_FRAMES:
            return math.inf
        return arrivals[-1] + (arrivals[-1] - arrivals[-1 - _PACED_FRAMES]) / _PACED_FRAMES

    def health(self) -> Health:
        """The driver's own account, corrected where it has raised or hangs."""
        told = self.source.health()
        state, detail = told.state, self.fault or told.detail or self.refusal
        if self.fault:
            state = "ended" if self.replay else "lost"
        elif state == "running" and self.silent:
            state, detail = "lost", detail or "frames have stopped coming"
        return Health(state, detail, told.bad_frames + self.refused, told.dropped + self.skipped)

    def run(self) -> None:
        """Until `close`. A driver that raises is tried again, with ever longer pauses."""
        backoff, splicer = Backoff(), Splicer()
        while not self._closed.is_set():
            for frame in self._guarded():
                backoff.reset()
                self.deliver(frame if self.replay else splicer.place(frame), perf_counter())
            if not self.fault:
                self._end_tracks()
                return
            splicer.cut()
            self._closed.wait(backoff.fail())

    def deliver(self, frame: Frame, arrived: float, hurried: bool = False) -> None:
        """`hurried` is as for `Recognizer.push`."""
        self.arrivals.append(arrived)
        if self.replay:
            self._note_place(frame, self.replay.position)
        try:
            self._engine.push(frame, hurried)
        except InputError as error:
            self.refused += 1
            self.refusal = str(error)
            return
        self.latencies.append(perf_counter() - arrived)
        self.frames += 1
        self.latest = frame.time
        self.refusal = self.fault = ""

    def skip(self, arrived: float) -> None:
        """Counts a frame that is left out to keep up. Its source is not silent."""
        self.arrivals.append(arrived)
        self.skipped += 1

    def close(self) -> None:
        self._closed.set()
        self.source.close()

    def _note_place(self, frame: Frame, position: float) -> None:
        time = frame.time - self._origins.setdefault(frame.source, frame.time)
        last = self.passes[-1] if self.passes else Pass("", 0, 0)
        jump = time - last.time - position + last.position
        if last.source != frame.source or abs(jump) >= _SAME_PLACE:
            self.passes.append(Pass(frame.source, round(time, 6), position))

    def _guarded(self) -> Iterator[Frame]:
        try:
            yield from self.source
        except GeneratorExit:
            raise
        except BaseException as error:  # some sensors' libraries call sys.exit
            foreseen = isinstance(error, InputError | OSError)
            fault = str(error) if foreseen else f"the driver raised {error!r}"
            if fault != self.fault:
                log.error("%s: %s", self.source.name, fault, exc_info=not foreseen)
            self.fault = fault

    def _end_tracks(self) -> None:
        with self._engine.turn(FOREVER) as recognizer:
            self._engine.emit(recognizer.stop(self.source.name))

"""A run of takes, hands-free: wait for somebody, count down, record, and again."""

import logging
import math
import time
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Literal

from pydantic import BaseModel, Field

from recognizer.core.compiled import Floats
from recognizer.service.engine import BusyError, Engine
from recognizer.service.teaching import performer
from recognizer.service.teaching.takes import Takes
from skeleton_drivers import Frame, InputError
from skeleton_drivers.examples import BACKGROUND

log = logging.getLogger(__name__)

WAIT_SECONDS = 60.0
MAX_MISSES = 5
_STALL_SECONDS = 3.0
_SHORTEST_STEP = 1 / 250  # seconds between the frames that are kept
_OVERRUN = 0.25  # seconds; a frame later than this after a take's end follows a gap

State = Literal["waiting", "countdown", "recording", "done", "cancelled", "failed"]


class Plan(BaseModel, extra="forbid", strict=True, allow_inf_nan=False):
    """Times are seconds on the source's clock."""

    label: str = Field(description="The gesture's name, or `none` for idle time.")
    takes: int = Field(default=3, ge=1, le=20)
    seconds: float = Field(default=3, ge=1, le=120, description="Of each take.")
    countdown: float = Field(default=5, ge=0, le=30, description="Before the first take.")
    pause: float = Field(default=2, ge=0, le=30, description="Before each later take.")
    source: str | None = Field(default=None, description="Needed if there are several.")
    body: int | None = Field(default=None, description="Who teaches; by default who gestures.")


class SessionStatus(BaseModel):
    """`remaining` is the seconds left of this `state`; `detail` says why a take was not kept."""

    plan: Plan
    state: State = "waiting"
    remaining: float = 0.0
    saved: list[str] = []
    detail: str = ""


class _CancelledError(Exception):
    """The take under way is dropped, and the earlier ones stay."""


class Session:
    """Starts at once, on a thread of its own. The frame path only hands each frame over.

    Attributes:
        teacher: The sensor's id of whoever did the latest take, in this session or before it.
    """

    def __init__(
        self, plan: Plan, engine: Engine, takes: Takes, mirror: bool, teacher: int | None
    ) -> None:
        self.status = SessionStatus(plan=plan)
        self.teacher = teacher
        self._plan, self._engine, self._takes, self._mirror = plan, engine, takes, mirror
        self._frames: SimpleQueue[Frame | None] = SimpleQueue()
        self._newest: Frame | None = None
        self._turn: Floats | None = None
        self._now = -math.inf
        self._tap = ExitStack()
        self._tap.enter_context(engine.tap(self._offer))
        self._thread = Thread(target=self._run, name="takes", daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self.status.state in ("waiting", "countdown", "recording")

    def cancel(self) -> None:
        self._frames.put(None)
        self._thread.join()

    def _offer(self, frame: Frame) -> None:
        if frame.source == self._plan.source:
            self._newest = frame
            self._frames.put(frame)

    def _run(self) -> None:
        try:
            with self._tap:
                self._record_all()
            self._tell(state="done", remaining=0.0)
        except _CancelledError:
            self._tell(state="cancelled", remaining=0.0, detail="")
        except Exception as error:
            foreseen = isinstance(error, InputError | OSError | BusyError)
            log.warning("Stopped recording takes: %s", error, exc_info=not foreseen)
            self._tell(state="failed", remaining=0.0, detail=str(error))

    def _record_all(self) -> None:
        plan, misses = self._plan, 0
        while len(self.status.saved) < plan.takes:
            self._wait_for_somebody()
            self._during("countdown", plan.pause if self.status.saved else plan.countdown)
            if frames := self._take():
                name = self._takes.add(plan.label, frames)
                self._tell(saved=[*self.status.saved, name], detail="")
            elif (misses := misses + 1) < MAX_MISSES:
                self._tell(detail="the performer went out of view, so the take is repeated")
            else:
                raise InputError(f"the performer went out of view in {MAX_MISSES} takes")

    def _wait_for_somebody(self) -> None:
        deadline = time.monotonic() + WAIT_SECONDS
        while not (self._next() and self._candidates()):
            self._tell(state="waiting", remaining=0.0)
            if time.monotonic() > deadline:
                who = "nobody" if self._plan.body is None else f"no person {self._plan.body}"
                raise InputError(f"{who} came into view of {self._plan.source}")

    def _take(self) -> list[Frame]:
        """The teacher's frames, or none."""
        plan = self._plan
        if not (ids := self._candidates()):
            return []
        frames = self._during("recording", plan.seconds)
        body = performer.teacher(frames, plan.seconds, ids, plan.label == BACKGROUND, self.teacher)
        if body is None:
            return []
        self.teacher = body
        return performer.alone(frames, body)

    def _candidates(self) -> set[int]:
        """The sensor's ids of those who may be teaching. Whom the recognizer ignores is not."""
        with self._engine.turn() as recognizer:
            people, frame = recognizer.people(), self._newest
            self._turn = recognizer.turn(frame.source) if frame else None
        plan = self._plan
        people = [one for one in people if one.source == plan.source]
        chosen = [one for one in people if plan.body in (None, one.body)]
        if frame is None:
            return set()
        return performer.sensor_ids(
            chosen, performer.as_recognised(frame, self._mirror, self._turn)
        )

    def _during(self, state: State, seconds: float) -> list[Frame]:
        """The frames of the next `seconds`; fewer if they stop coming."""
        end, frames = self._now + seconds, []
        while self._now < end:
            self._tell(state=state, remaining=round(end - self._now, 2))
            if not (frame := self._next()):
                break
            if frame.time < end + _OVERRUN:
                frames.append(performer.as_recognised(frame, self._mirror, self._turn))
        return frames

    def _next(self) -> Frame | None:
        with suppress(Empty):
            while frame := self._frames.get(timeout=_STALL_SECONDS):
                if frame.time >= self._now + _SHORTEST_STEP:
                    self._now = frame.time
                    return frame
            raise _CancelledError
        return None

    def _tell(self, **news: object) -> None:
        self.status = self.status.model_copy(update=news)

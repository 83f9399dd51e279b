"""A run of takes, hands-free: wait for somebody, count down, record, and again."""

import logging
import math
import time
from collections import deque
from contextlib import ExitStack, suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Literal

from pydantic import BaseModel, Field

from recognizer.core.tracklets import only_body
from recognizer.service.teaching.performer import CLAIM_SECONDS, Casting, MissedTakeError
from recognizer.service.teaching.sightings import RecentSightings, Sighting, footage_of
from recognizer.service.teaching.takes import Takes
from skeleton_drivers import InputError
from skeleton_drivers.examples import BACKGROUND

log = logging.getLogger(__name__)

WAIT_SECONDS = 60.0
STALL_SECONDS = 3.0
MAX_MISSES = 5
_SHORTEST_STEP = 1 / 250  # seconds between the frames that are kept
_OVERRUN = 0.25  # seconds; a frame later than this after a take's end follows a gap
_LOOK_SECONDS = 0.25  # between two looks at who is teaching
_LOOKED_AT = 60  # frames of a take, at most, in one such look
_AFTER_CLAIM = 3.0  # seconds in which to lower the hand
_NO_FRAMES = "the sensor sends no frames"

State = Literal["waiting", "countdown", "recording", "done", "cancelled", "failed"]


class Plan(BaseModel, extra="forbid", strict=True, allow_inf_nan=False):
    """Times are seconds on the source's clock."""

    label: str = Field(description="The gesture's name, or `none` for idle time.")
    takes: int = Field(default=3, ge=1, le=20)
    seconds: float = Field(default=3, ge=1, le=120, description="Of each take.")
    countdown: float = Field(default=5, ge=0, le=30, description="Before the first take.")
    pause: float = Field(default=2, ge=0, le=30, description="Before each later take.")
    idle: float = Field(default=0, ge=0, le=120, description="Of idle time after the takes.")
    source: str | None = Field(default=None, description="Needed if there are several.")
    body: int | None = Field(default=None, description="Who teaches; by default who gestures.")


class SessionStatus(BaseModel):
    """`remaining` is the seconds left of this `state`; `detail` says why a take was not kept.

    The take under way has the `label` and lasts `seconds`. It is of the person `body`, for
    certain if `chosen`, and else as far as can be told yet.
    """

    plan: Plan
    label: str
    seconds: float
    state: State = "waiting"
    remaining: float = 0.0
    body: int | None = None
    chosen: bool = False
    saved: list[str] = []
    detail: str = ""


class _CancelledError(Exception):
    """The take under way is dropped, and the earlier ones stay."""


class Session:
    """Starts at once, on a thread of its own. The frame path only hands each frame over.

    Attributes:
        teacher: Who did the latest take of a gesture, in this session or before it.
    """

    def __init__(
        self, plan: Plan, recent: RecentSightings, takes: Takes, teacher: int | None
    ) -> None:
        self.status = SessionStatus(plan=plan, label=plan.label, seconds=plan.seconds)
        self.teacher = teacher
        self._plan, self._takes = plan, takes
        self._casting = Casting(plan.body, teacher, recent.newest, recent.came_after)
        self._queue: SimpleQueue[Sighting | None] = SimpleQueue()
        self._latest: deque[Sighting] = deque()
        self._now = self._looked = -math.inf
        self._misses = 0
        self._tap = ExitStack()
        self._tap.enter_context(recent.tap(self._offer))
        self._thread = Thread(target=self._run, name="takes", daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self.status.state in ("waiting", "countdown", "recording")

    def cancel(self) -> None:
        self._queue.put(None)
        self._thread.join()

    def _offer(self, sighting: Sighting) -> None:
        if sighting.frame.source == self._plan.source:
            self._queue.put(sighting)

    def _run(self) -> None:
        plan = self._plan
        try:
            with self._tap:
                for number in range(plan.takes):
                    self._record(plan.pause if number else plan.countdown)
                if plan.idle:
                    self._tell(label=BACKGROUND, seconds=plan.idle)
                    self._record(plan.pause)
            self._tell(state="done", remaining=0.0)
        except _CancelledError:
            self._tell(state="cancelled", remaining=0.0, detail="")
        except Exception as error:
            foreseen = isinstance(error, InputError | OSError)
            log.warning("Stopped recording takes: %s", error, exc_info=not foreseen)
            self._tell(state="failed", remaining=0.0, detail=str(error))

    def _record(self, countdown: float) -> None:
        """One take, repeated until it can be kept."""
        while True:
            try:
                self._wait_for_somebody()
                self._count_down(countdown)
                return self._keep(self._take())
            except MissedTakeError as miss:
                self._misses += 1
                if self._misses == MAX_MISSES:
                    raise InputError(f"{miss}, and {MAX_MISSES} takes have failed") from None
                self._tell(detail=f"{miss}, so the take is repeated")

    def _wait_for_somebody(self) -> None:
        deadline = time.monotonic() + WAIT_SECONDS
        while not ((seen := self._next()) and self._casting.candidates(seen.ids)):
            self._tell(state="waiting", remaining=0.0, body=None)
            if not seen:
                self._tell(detail=_NO_FRAMES)
            elif self._look_is_due():
                self._casting.hear_claims(footage_of(self._latest))
            if time.monotonic() > deadline:
                chosen = self._casting.chosen
                who = "nobody" if chosen is None else f"no person {chosen}"
                absent = f"{who} came into view of {self._plan.source}"
                raise InputError(absent if seen else _NO_FRAMES)
        if self.status.detail == _NO_FRAMES:
            self._tell(detail="the sensor is back")

    def _count_down(self, seconds: float) -> None:
        end = self._now + seconds
        while self._now < end:
            if self._look_is_due():
                if self._casting.hear_claims(footage_of(self._latest)):
                    end = max(end, self._now + _AFTER_CLAIM)
                self._mark([*self._latest])
            self._step("countdown", end)

    def _take(self) -> list[Sighting]:
        end, taken = self._now + self.status.seconds, [self._latest[-1]]
        while self._now < end:
            if (sighting := self._step("recording", end)).time < end + _OVERRUN:
                taken.append(sighting)
            if self._look_is_due():
                self._mark(taken[:: len(taken) // _LOOKED_AT + 1])
        return taken

    def _keep(self, taken: list[Sighting]) -> None:
        label, footage = self.status.label, footage_of(taken)
        body = self._casting.performer(footage, self.status.seconds, label == BACKGROUND)
        if label != BACKGROUND:
            self.teacher = body
        own = next(each.ids[body] for each in taken if body in each.ids)
        frames = [replace(frame, ids=(own,)) for frame in only_body(footage, body) if frame.ids]
        name = self._takes.add(label, frames)
        self._tell(saved=[*self.status.saved, name], body=body, chosen=True, detail="")

    def _mark(self, sightings: list[Sighting]) -> None:
        body = self._casting.likeliest(footage_of(sightings), self.status.label == BACKGROUND)
        self._tell(body=body, chosen=body is not None and body == self._casting.chosen)

    def _look_is_due(self) -> bool:
        if due := self._now >= self._looked + _LOOK_SECONDS:
            self._looked = self._now
        return due

    def _step(self, state: State, end: float) -> Sighting:
        self._tell(state=state, remaining=round(end - self._now, 2))
        before = self._now
        if not (sighting := self._next()):
            raise MissedTakeError(_NO_FRAMES)
        if sighting.time - before > CLAIM_SECONDS:
            raise MissedTakeError("the sensor's frames broke off")
        return sighting

    def _next(self) -> Sighting | None:
        with suppress(Empty):
            while sighting := self._queue.get(timeout=STALL_SECONDS):
                if sighting.time >= self._now + _SHORTEST_STEP:
                    self._now = sighting.time
                    self._latest.append(sighting)
                    while self._latest[0].time < self._now - CLAIM_SECONDS:
                        self._latest.popleft()
                    return sighting
            raise _CancelledError
        return None

    def _tell(self, **news: object) -> None:
        self.status = self.status.model_copy(update=news)

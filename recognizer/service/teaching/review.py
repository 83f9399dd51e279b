"""One recording under review: what a model saw in it, and the corrections, which become takes."""

from collections.abc import Callable
from contextlib import suppress
from threading import Lock, Thread
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from recognizer.core.tracklets import only_body
from recognizer.service.errors import ConflictError, MissingError
from recognizer.service.teaching import analysis
from recognizer.service.teaching.processes import Progress, Worker
from recognizer.service.teaching.takes import MIN_TRIMMED_SECONDS, Takes, between
from recognizer.service.teaching.timeline import DIGITS, ActionSpan, Timeline, timeline_of
from skeleton_drivers import InputError, Recording
from skeleton_drivers.examples import BACKGROUND
from skeleton_drivers.figure import to_standard
from skeleton_drivers.source import encodable

MAX_CORRECTED_SECONDS = 120
MAX_SHOWN_SECONDS = 20
_SHOWN_RATE = 30
_GESTURE_MARGIN = 0.25  # seconds kept on either side of a correction
_BACKGROUND_MARGIN = 1.5  # an event is set off by the movement that leads up to it


class Correction(BaseModel, extra="forbid", strict=True, allow_inf_nan=False):
    """What the person `body` really did, in seconds from the review's first frame."""

    body: int
    label: str = Field(description="`none` marks an event as false.")
    start: float = Field(ge=0)
    end: float
    replaces: str | None = Field(default=None, description="The take of an earlier correction.")


class SavedCorrection(BaseModel):
    body: int
    label: str
    start: float
    end: float
    take: str


class ReviewStatus(BaseModel):
    """The `timeline` is what `model` sees in the file `name`; `detail` says why it `failed`."""

    id: str
    name: str
    model: str
    state: Literal["running", "done", "failed"] = "running"
    stage: str = "Reading"
    fraction: float = 0.0
    detail: str = ""
    timeline: Timeline = Timeline()
    corrections: list[SavedCorrection] = []


class Moment(BaseModel):
    """Each person's pose by their number: 15 × (x, y, z), with null for what is missing."""

    time: float
    poses: dict[int, list[list[float | None]]]


class Review:
    """For any thread. Its footage is in memory only."""

    def __init__(self, status: ReviewStatus, takes: Takes) -> None:
        self._status, self._takes = status, takes
        self._footage: Recording | None = None
        self._corrections: dict[str, tuple[SavedCorrection, object]] = {}
        self._work: tuple[Worker, Thread] | None = None
        self._one_at_a_time = Lock()

    @property
    def footage(self) -> Recording:
        if self._footage is None:
            raise ConflictError(f"{self._status.name} has not been read")
        return self._footage

    def status(self) -> ReviewStatus:
        return self._status.model_copy(update={"corrections": [*self._standing().values()]})

    def show(self, found: analysis.Analysis, model: str) -> None:
        self._footage = found.footage
        self._tell(state="done", fraction=1.0, model=model, timeline=timeline_of(*found))

    def analyse(self, job: analysis.Job, finish: Callable[[], object] = lambda: None) -> None:
        """In a process of its own. `finish` is called once the job's file is no longer needed."""
        with self._one_at_a_time:
            self.close()
            self._tell(state="running", stage="Reading", fraction=0.0, detail="")
            worker = Worker("review", analysis.main)
            thread = Thread(
                target=self._run, args=[worker, job, finish], name="review", daemon=True
            )
            self._work = worker, thread
            thread.start()

    def close(self) -> None:
        if self._work:
            worker, thread = self._work
            worker.close(thread)

    def moments(self, start: float, end: float) -> list[Moment]:
        if end - start > MAX_SHOWN_SECONDS:
            raise InputError(f"ask for {MAX_SHOWN_SECONDS} s of poses at most")
        part = between(self.footage, start, end)
        _, shown = np.unique((part.times * _SHOWN_RATE).round(), return_index=True)
        poses = to_standard(part.layout, part.joints).astype(np.float64).round(DIGITS)
        rows = [slice(*part.offsets[frame : frame + 2]) for frame in shown]
        return [
            Moment(time=time, poses=dict(zip(part.ids[own], poses[own].tolist(), strict=True)))
            for time, own in zip(part.times[shown].round(DIGITS), rows, strict=True)
        ]

    def correct(self, wanted: Correction) -> SavedCorrection:
        """Stores that person's frames as a take. The label must have been checked."""
        with self._one_at_a_time:
            clip = self._clip(wanted)
            self._takes.check_room(1, clip.seconds)
            standing = self._standing()
            take = self._takes.add(wanted.label, [frame for frame in clip if frame.ids])
            saved = SavedCorrection(**wanted.model_dump(exclude={"replaces"}), take=take)
            self._corrections[take] = saved, self._takes.version(take)
            for old in standing.values():
                if old.take == wanted.replaces or _same_movement(old, saved):
                    with suppress(MissingError):
                        self._takes.delete(old.take)
            return saved

    def _clip(self, wanted: Correction) -> Recording:
        start, end, timeline = wanted.start, wanted.end, self._status.timeline
        own = only_body(self.footage, wanted.body)
        lasts = round(end - start, DIGITS)
        if not MIN_TRIMMED_SECONDS <= lasts <= MAX_CORRECTED_SECONDS or end > timeline.seconds:
            raise InputError(
                f"a correction lasts {MIN_TRIMMED_SECONDS} to {MAX_CORRECTED_SECONDS} s within the "
                f"recording's {timeline.seconds:g} s, unlike {start:g} to {end:g}"
            )
        seen = between(own, start, end).row_times
        if len(seen) < 2 or np.ptp(seen) < lasts / 2:
            raise InputError(f"person {wanted.body} is not in view from {start:g} to {end:g} s")
        # The margins stop at the person's other actions, which must not be learned as this one.
        margin = _BACKGROUND_MARGIN if wanted.label == BACKGROUND else _GESTURE_MARGIN
        first, last, middle = start - margin, end + margin, (start + end) / 2
        others: list[SavedCorrection | ActionSpan] = [*timeline.actions, *self._standing().values()]
        for other in others:
            if other.body == wanted.body and other.end < middle:
                first = max(first, min(other.end, start))
            elif other.body == wanted.body and other.start > middle:
                last = min(last, max(other.start, end))
        return between(own, first, last)

    def _standing(self) -> dict[str, SavedCorrection]:
        """The corrections whose takes are still there, under the labels that those have now."""
        labels = {take.name: take.label for take in self._takes.listing()}
        return {
            take: saved.model_copy(update={"label": labels[take]})
            for take, (saved, version) in self._corrections.copy().items()
            if take in labels and version == self._takes.version(take)
        }

    def _run(self, worker: Worker, job: analysis.Job, finish: Callable[[], object]) -> None:
        try:
            self.show(worker.do(job, self._note), job.model[0])
        except InputError as error:
            detail = str(error)
            if isinstance(job.source, analysis.Upload):
                detail = detail.replace(str(job.source.path), self._status.name)
            self._tell(state="failed", detail=encodable(detail))
        finally:
            worker.process.join()
            finish()

    def _note(self, progress: Progress) -> None:
        self._tell(**progress._asdict())

    def _tell(self, **news: object) -> None:
        self._status = self._status.model_copy(update=news)


def _same_movement(one: SavedCorrection, other: SavedCorrection) -> bool:
    """Two takes of it would teach it twice, or contradict each other."""
    shared = min(one.end, other.end) - max(one.start, other.start)
    longer = max(one.end - one.start, other.end - other.start)
    return one.body == other.body and shared > longer / 2

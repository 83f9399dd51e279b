"""The open reviews: of uploaded files, and of the seconds around a recent event."""

import math
import secrets
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from threading import Lock

from recognizer.core.events import ActionEnd, ActionStart
from recognizer.service.engine import Engine
from recognizer.service.errors import ConflictError, MissingError
from recognizer.service.messages import ACTION, event_of
from recognizer.service.state.controls import Controls
from recognizer.service.teaching.analysis import Analysis, Job, Upload
from recognizer.service.teaching.review import Review, ReviewStatus
from recognizer.service.teaching.sightings import (
    KEPT_SECONDS,
    RecentSightings,
    Sighting,
    footage_of,
)
from recognizer.service.teaching.takes import Takes
from skeleton_drivers import Recording

MAX_OPEN = 4
_AROUND = 4.0  # seconds shown before and after a recent event
_EARLIER_MESSAGES = 2000  # among which a recent event's neighbours are looked for
_HELD = f"only the last {KEPT_SECONDS:g} s are held, and less of a crowd"

_Action = ActionStart | ActionEnd


class Reviews:
    """For any thread. Past `MAX_OPEN`, the one that was looked at least lately is closed."""

    def __init__(
        self, engine: Engine, controls: Controls, recent: RecentSightings, takes: Takes
    ) -> None:
        self._engine, self._controls, self._recent, self._takes = engine, controls, recent, takes
        self._open: dict[str, Review] = {}
        self._lock = Lock()

    def get(self, key: str) -> Review:
        with self._lock:
            if key not in self._open:
                raise MissingError("that review has been closed; open the recording again")
            self._open[key] = self._open.pop(key)
            return self._open[key]

    def open_file(self, name: str, upload: Upload, finish: Callable[[], object]) -> Review:
        """`finish` is called once the file is no longer needed."""
        review = self._add(name)
        review.analyse(self._job(upload), finish)
        return review

    def open_event(self, action: int) -> Review:
        """Shows the seconds around a recent action."""
        told = self._recent_actions()
        if not (wrong := told.get(action)):
            raise MissingError(f"there is no recent action {action}")
        end = wrong.end if isinstance(wrong, ActionEnd) else math.inf
        sightings = self._recent.between(wrong.source, wrong.start - _AROUND, end + _AROUND)
        if not any(wrong.body in each.ids and each.time < end for each in sightings):
            raise ConflictError(f"that event's frames are gone, since {_HELD}")
        return self._open_held(f"{wrong.label} at {wrong.source}", sightings, told.values())

    def open_latest(self, source: str) -> Review:
        """Shows all that is held of `source`."""
        if len(sightings := self._recent.between(source, -math.inf, math.inf)) < 2:
            raise ConflictError(f"nobody has lately been in view of {source}, and {_HELD}")
        told = self._recent_actions().values()
        return self._open_held(f"The last moments at {source}", sightings, told)

    def analyse_again(self, key: str) -> Review:
        """Under the model and the sensitivity of now."""
        review = self.get(key)
        review.analyse(self._job(review.footage))
        return review

    def discard(self, key: str) -> None:
        with self._lock:
            review = self._open.pop(key, None)
        if review:
            review.close()

    def close(self) -> None:
        for key in [*self._open]:
            self.discard(key)

    def _open_held(self, name: str, sightings: list[Sighting], told: Iterable[_Action]) -> Review:
        """With the actions as they were published."""
        source, first, last = sightings[0].frame.source, sightings[0].time, sightings[-1].time
        footage = footage_of(sightings)
        ended = (_ended(each, last) for each in told if each.source == source)
        shown = [each for each in ended if each.end >= first and each.start <= last]
        events = [replace(each, start=each.start - first, end=each.end - first) for each in shown]
        review = self._add(name)
        found = Analysis(replace(footage, times=footage.times - first), [*events])
        review.show(found, shown[-1].model if shown else self._engine.model.name)
        return review

    def _add(self, name: str) -> Review:
        status = ReviewStatus(id=secrets.token_hex(8), name=name, model=self._engine.model.name)
        with self._lock:
            review = self._open[status.id] = Review(status, self._takes)
            surplus = [*self._open][:-MAX_OPEN]
        for key in surplus:
            self.discard(key)
        return review

    def _job(self, source: Upload | Recording) -> Job:
        active = self._controls.active
        return Job(source, (active.model.name, active.data), self._engine.sensitivity)

    def _recent_actions(self) -> dict[int, _Action]:
        """The latest word on each."""
        since = self._engine.stamper.latest[ACTION] - _EARLIER_MESSAGES
        events = (event_of(each.fields) for each in self._engine.relay.actions_after(since))
        return {event.action: event for event in events if isinstance(event, _Action)}


def _ended(action: _Action, now: float) -> ActionEnd:
    """One that is still under way is shown up to `now`."""
    if isinstance(action, ActionEnd):
        return action
    return ActionEnd(**asdict(action), end=now, reason="stopped", joints=())

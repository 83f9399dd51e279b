"""Follows everybody whom any number of sources see."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from recognizer.core.body import AT_REST, NEGATE_X
from recognizer.core.compiled import Ints
from recognizer.core.detector import DEFAULT_SENSITIVITY, adjusted
from recognizer.core.events import BodyEnter, BodyLeave, Event, Reason
from recognizer.core.following import EVERYBODY, Following, Turn
from recognizer.core.model import Model
from recognizer.core.person import Follower, Person, position_of
from recognizer.core.track import LOST_AFTER, UNUSABLE, Track
from skeleton_drivers import STANDARD, Frame, InputError, Layout
from skeleton_drivers.layouts import mirrored, standard_sources

_TIME_DIGITS = 6
_WARM_UP_SECONDS = 3


@dataclass(slots=True)
class _Body:
    """Somebody in view, who has a `follower` unless it is another's turn."""

    track: Track
    seen: float
    follower: Follower | None = None


@dataclass(slots=True)
class _View:
    """What one source sees."""

    name: str
    origin: float
    layout: Layout
    sources: Ints
    time: float = -1.0
    bodies: dict[int, _Body] = field(default_factory=dict)
    turn: Turn = field(default_factory=Turn)


class Recognizer:
    """Frames in, events out. The same frames always give the same events. Not thread-safe.

    Args:
        sensitivity: From 0 to 1; a higher one fires more readily.
        decisions: Whether to give a `Decision` with the scores at every step, too.
        following: Who counts as being in view.
    """

    def __init__(
        self,
        model: Model,
        *,
        sensitivity: float = DEFAULT_SENSITIVITY,
        decisions: bool = False,
        following: Following = EVERYBODY,
    ) -> None:
        self._model = model
        self.sensitivity = sensitivity
        self.decisions = decisions
        self._following = following
        self._views: dict[str, _View] = {}
        self._body_numbers = itertools.count(1)
        self._action_numbers = itertools.count(1)

    @property
    def model(self) -> Model:
        return self._model

    @property
    def sensitivity(self) -> float:
        return self._sensitivity

    @sensitivity.setter
    def sensitivity(self, sensitivity: float) -> None:
        self._thresholds = adjusted(self._model.thresholds, sensitivity)
        self._sensitivity = sensitivity

    @property
    def thresholds(self) -> dict[str, float]:
        """The score at which each label fires, at the present sensitivity."""
        return dict(zip(self._model.labels, self._thresholds.tolist(), strict=True))

    def push(self, frame: Frame) -> list[Event]:
        """Takes the next frame of `frame.source`. One that repeats the last time is ignored.

        Raises:
            InputError: If time runs backwards. Nothing changes, and later frames are taken.
        """
        view = self._views.get(frame.source) or self._open(frame)
        time = round(frame.time - view.origin, _TIME_DIGITS)
        if time <= view.time:
            if time == view.time:
                return []
            raise InputError(
                f"{frame.source or 'frames'}: time runs backwards, from {view.time} s to {time} s"
            )
        events = self._clear(view, "lost") if time - view.time > LOST_AFTER else []
        view.time = time
        if frame.layout is not view.layout:
            view.layout, view.sources = frame.layout, self._sources(frame.layout)
        for key in [key for key, body in view.bodies.items() if time - body.seen > LOST_AFTER]:
            events += self._leave(view, key, "lost")

        moved = self._track(view, frame)
        if self._following.single_person:
            positions = {key: position_of(body.track) for key, body in view.bodies.items()}
            player = view.turn.choose(positions)
            moved = [entry for entry in moved if entry[0] == player]
        for _, body, count in moved:
            track, follower = body.track, body.follower
            if follower is None:
                follower = body.follower = self._follower(view, next(self._body_numbers))
                events.append(BodyEnter(view.name, follower.body, position_of(track), time))
            decided = False
            for index in range(count):
                decided |= follower.step(time, track.poses[index], track, self._thresholds, events)
            if decided and self.decisions:
                events.append(follower.decision(time))
        return events

    def lose(self, source: str) -> list[Event]:
        """Says that `source` has been silent for over `LOST_AFTER` seconds: its people are gone."""
        return self._clear(self._views[source], "lost") if source in self._views else []

    def stop(self, source: str | None = None) -> list[Event]:
        """Says that `source`, or every source, has ended or jumped. Its people leave."""
        views = [view for view in self._views.values() if source in (None, view.name)]
        return [event for view in views for event in self._clear(view, "stopped")]

    def swap(self, model: Model) -> list[Event]:
        """Changes the model between two frames. Open actions end; people keep their numbers."""
        rate_changes = model.method.rate != self._model.method.rate
        self._model = model
        self.sensitivity = self._sensitivity
        events: list[Event] = []
        for view in self._views.values():
            for body in view.bodies.values():
                if body.follower:
                    events += body.follower.close(view.time, body.track, "swapped")
                    body.follower = self._follower(view, body.follower.body)
                if rate_changes:
                    pose, body.track = body.track.pose, Track(model.method.rate)
                    body.track.advance(body.seen, pose, standard_sources(STANDARD))
        return events

    def people(self) -> list[Person]:
        """Everybody who is followed now."""
        return [
            body.follower.snapshot(body.track)
            for view in self._views.values()
            for body in view.bodies.values()
            if body.follower
        ]

    def _open(self, frame: Frame) -> _View:
        view = _View(frame.source, frame.time, frame.layout, self._sources(frame.layout))
        self._views[frame.source] = view
        return view

    def _sources(self, layout: Layout) -> Ints:
        return standard_sources(mirrored(layout) if self._following.mirror else layout)

    def _track(self, view: _View, frame: Frame) -> list[tuple[int, _Body, int]]:
        """The usable bodies by id, whatever their slots, with their counts of new poses."""
        joints = frame.joints * NEGATE_X if self._following.mirror else frame.joints
        zone = self._following.zone
        moved = []
        for slot, key in enumerate(frame.ids):
            body = view.bodies.get(key) or _Body(Track(self._model.method.rate), view.time)
            count = body.track.advance(view.time, joints[slot], view.sources)
            if count != UNUSABLE and (zone is None or position_of(body.track) in zone):
                body.seen = view.time
                view.bodies[key] = body
                moved.append((key, body, count))
        moved.sort()
        return moved

    def _follower(self, view: _View, number: int) -> Follower:
        return Follower(view.name, number, self._model, self._action_numbers, view.time)

    def _leave(self, view: _View, key: int, reason: Reason) -> list[Event]:
        body = view.bodies.pop(key)
        if body.follower is None:
            return []
        gone = BodyLeave(view.name, body.follower.body, position_of(body.track), view.time)
        return [*body.follower.close(view.time, body.track, reason), gone]

    def _clear(self, view: _View, reason: Reason) -> list[Event]:
        view.turn = Turn()
        return [event for key in sorted(view.bodies) for event in self._leave(view, key, reason)]


def warm(model: Model) -> None:
    """Runs `model` on a made-up person, so that no real frame waits for compilation."""
    recognizer = Recognizer(model, decisions=True)
    joints = AT_REST[None] + np.array([0, 0, 2], np.float32)
    for tick in range(round(_WARM_UP_SECONDS * model.method.rate)):
        recognizer.push(Frame(tick / model.method.rate, STANDARD, (1,), joints))
    recognizer.people()

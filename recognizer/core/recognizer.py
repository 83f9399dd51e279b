"""Follows everybody whom any number of sources see."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from recognizer.core.body import AT_REST, NEGATE_X
from recognizer.core.compiled import Floats, Ints
from recognizer.core.detector import DEFAULT_SENSITIVITY, adjusted
from recognizer.core.events import BodyEnter, BodyLeave, Event, PostureChange, Reason
from recognizer.core.following import EVERYBODY, Following, SinglePerson
from recognizer.core.model import Model
from recognizer.core.person import Person, PersonState, position_of
from recognizer.core.posture import PostureState
from recognizer.core.track import LOST_AFTER, UNUSABLE, Track
from recognizer.core.vertical import Vertical, turned
from skeleton_drivers import STANDARD, Frame, InputError, Layout
from skeleton_drivers.layouts import mirrored, standard_sources

_MICROSECONDS = 1e6  # to which times are rounded; `round` would go by way of text
_WARM_UP_SECONDS = 3


@dataclass(slots=True)
class _Body:
    """Somebody in view, who has a `person` state unless somebody else is the single person."""

    track: Track
    seen: float
    posture: PostureState
    person: PersonState | None = None


@dataclass(slots=True)
class _Source:
    """What one source sees."""

    name: str
    origin: float
    layout: Layout
    joint_map: Ints
    time: float = -1.0
    misses_somebody: bool = False  # of its `bodies`, in its last frame
    bodies: dict[int, _Body] = field(default_factory=dict)
    single_person: SinglePerson = field(default_factory=SinglePerson)
    vertical: Vertical = field(default_factory=Vertical)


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
        self._sources: dict[str, _Source] = {}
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

    def push(
        self,
        frame: Frame,
        hurried: bool = False,
        tell: Callable[[list[Event]], object] | None = None,
    ) -> list[Event]:
        """Takes the next frame of `frame.source`. One that repeats the last time is ignored.

        Args:
            hurried: Frames have been left out to keep up. The poses that fill the gap are then
                only skimmed, since a decision on each would cost as much as the frames did.
            tell: Gets the events so far after each person, so that they need not wait for the
                rest of the frame. Only those that it has not got are returned.

        Raises:
            InputError: If time runs backwards. Nothing changes, and later frames are taken.
        """
        source = self._sources.get(frame.source) or self._open(frame)
        time = ((frame.time - source.origin) * _MICROSECONDS + 0.5) // 1 / _MICROSECONDS
        if not time > source.time:
            if time == source.time:
                return []
            raise InputError(
                f"{frame.source or 'frames'}: time runs backwards, from {source.time} s to {time} s"
            )
        events = self._clear(source, "lost") if time - source.time > LOST_AFTER else []
        source.time = time
        if frame.layout is not source.layout:
            source.layout, source.joint_map = frame.layout, self._joint_map_of(frame.layout)
        if source.misses_somebody:
            for key in [
                key for key, body in source.bodies.items() if time - body.seen > LOST_AFTER
            ]:
                events += self._leave(source, key, "lost")

        joints = frame.joints * NEGATE_X if self._following.mirror else frame.joints
        vertical = source.vertical
        if time >= vertical.due and vertical.see(
            time, frame.ids, joints, source.joint_map, frame.floor is not None
        ):
            events += self._start_afresh(source, frame.ids)
        if vertical.turn is not None:
            joints = turned(joints, vertical.turn)

        moved = self._track(source, frame.ids, joints)
        source.misses_somebody = len(moved) < len(source.bodies)
        if self._following.single_person:
            positions = {key: position_of(body.track) for key, body in source.bodies.items()}
            player = source.single_person.choose(positions)
            moved = [entry for entry in moved if entry[0] == player]
        for _, slot, body, count in moved:
            track, person = body.track, body.person
            if person is None:
                person = body.person = self._new_person(source, next(self._body_numbers))
                events.append(BodyEnter(source.name, person.body, position_of(track), time))
            decided = False
            for index in range(count):
                pose = track.poses[index]
                if hurried and index < count - 1:
                    person.skim(pose)
                else:
                    decided |= person.step(time, pose, track, self._thresholds, events)
            if time >= body.posture.due and not vertical.in_doubt:
                states = None if frame.states is None else frame.states[slot]
                if posture := body.posture.see(
                    time, joints[slot], states, source.joint_map, vertical.up, frame.floor
                ):
                    place = position_of(track)
                    events.append(PostureChange(source.name, person.body, posture, place, time))
            if decided and self.decisions:
                events.append(person.decision(time, body.posture.now))
            if tell and events:
                tell(events)
                events = []
        return events

    def lose(self, source: str) -> list[Event]:
        """Says that `source` has been silent for over `LOST_AFTER` seconds: its people are gone."""
        return self._clear(self._sources[source], "lost") if source in self._sources else []

    def stop(self, source: str | None = None) -> list[Event]:
        """Says that `source`, or every source, has ended or jumped. Its people leave."""
        ended = [each for each in self._sources.values() if source in (None, each.name)]
        return [event for each in ended for event in self._clear(each, "stopped")]

    def swap(self, model: Model) -> list[Event]:
        """Changes the model between two frames. Open actions end; people keep their numbers."""
        rate_changes = model.method.rate != self._model.method.rate
        self._model = model
        self.sensitivity = self._sensitivity
        events: list[Event] = []
        for source in self._sources.values():
            for body in source.bodies.values():
                if body.person:
                    events += body.person.close(source.time, body.track, "swapped")
                    body.person = self._new_person(source, body.person.body)
                if rate_changes:
                    pose, body.track = body.track.pose, Track(model.method.rate)
                    body.track.update(body.seen, pose, standard_sources(STANDARD))
        return events

    def body_ids(self, source: str) -> dict[int, int]:
        """For each person whom `source` shows now, from their number in events to its own id."""
        bodies = self._sources[source].bodies if source in self._sources else {}
        return {body.person.body: key for key, body in bodies.items() if body.person}

    def people(self, source: str | None = None) -> list[Person]:
        """Everybody who is followed now, by `source` or by any."""
        return [
            body.person.snapshot(body.track, body.posture.now)
            for each in self._sources.values()
            if source in (None, each.name)
            for body in each.bodies.values()
            if body.person
        ]

    def pose(self, source: str, body: int) -> Floats:
        """A copy of the latest pose, (15, 3), of somebody who is followed now."""
        bodies = self._sources[source].bodies.values()
        return next(b.track.pose.copy() for b in bodies if b.person and b.person.body == body)

    def turn(self, source: str) -> Floats | None:
        """(3, 3); `joints @ turn` stand the source's people upright. None if it is about level."""
        return self._sources[source].vertical.turn if source in self._sources else None

    def _open(self, frame: Frame) -> _Source:
        source = _Source(frame.source, frame.time, frame.layout, self._joint_map_of(frame.layout))
        self._sources[frame.source] = source
        return source

    def _joint_map_of(self, layout: Layout) -> Ints:
        return standard_sources(mirrored(layout) if self._following.mirror else layout)

    def _track(
        self, source: _Source, ids: tuple[int, ...], joints: Floats
    ) -> list[tuple[int, int, _Body, int]]:
        """The usable bodies in the order of their ids, with their slots and counts of new poses."""
        zone = self._following.zone
        moved = []
        for slot, key in enumerate(ids):
            body = source.bodies.get(key) or _Body(
                Track(self._model.method.rate), source.time, PostureState(source.time)
            )
            count = body.track.update(source.time, joints[slot], source.joint_map)
            if count != UNUSABLE and (zone is None or position_of(body.track) in zone):
                body.seen = source.time
                source.bodies[key] = body
                moved.append((key, slot, body, count))
        moved.sort()
        return moved

    def _start_afresh(self, source: _Source, ids: tuple[int, ...]) -> list[Event]:
        """After the vertical has turned, so that the turn does not pass for a movement."""
        events: list[Event] = []
        for key, body in list(source.bodies.items()):
            if key not in ids:
                events += self._leave(source, key, "lost")
                continue
            if body.person:
                events += body.person.close(source.time, body.track, "lost")
                body.person = self._new_person(source, body.person.body)
            body.track = Track(self._model.method.rate)
        return events

    def _new_person(self, source: _Source, number: int) -> PersonState:
        return PersonState(source.name, number, self._model, self._action_numbers, source.time)

    def _leave(self, source: _Source, key: int, reason: Reason) -> list[Event]:
        body = source.bodies.pop(key)
        if body.person is None:
            return []
        gone = BodyLeave(source.name, body.person.body, position_of(body.track), source.time)
        return [*body.person.close(source.time, body.track, reason), gone]

    def _clear(self, source: _Source, reason: Reason) -> list[Event]:
        source.single_person = SinglePerson()
        return [
            event for key in sorted(source.bodies) for event in self._leave(source, key, reason)
        ]


def somebody_at_rest(time: float) -> Frame:
    return Frame(time, STANDARD, (1,), AT_REST[None] + np.array([0, 0, 2], np.float32))


def warm(model: Model) -> None:
    """Runs `model` on a made-up person, so that no real frame waits for compilation."""
    recognizer = Recognizer(model, decisions=True)
    for tick in range(round(_WARM_UP_SECONDS * model.method.rate)):
        recognizer.push(somebody_at_rest(tick / model.method.rate))
    recognizer.people()

"""One followed person: their poses go through a model, and their actions come out as events."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from recognizer.core import detector
from recognizer.core.body import JOINTS, TORSO
from recognizer.core.compiled import Doubles, Floats
from recognizer.core.events import (
    ActionEnd,
    ActionStart,
    Decision,
    Event,
    Position,
    Posture,
    Reason,
)
from recognizer.core.model import Model, Outputs
from recognizer.core.track import Track

LONG_PAUSE = 15.0
"""Seconds between two performances after which the count starts again."""

_UNDER_WAY = detector.RISING, detector.STARTED, detector.OPEN
_MOST_JOINTS = 3
_NOTABLE = 0.25  # of the movement of the joint that moves most
_STILL = 0.05  # m²/s; sensor noise stays below this


def position_of(track: Track) -> Position:
    x, y, z = track.pose[TORSO].tolist()
    return round(x, 3), round(y, 3), round(z, 3)


def _most_moved(movement: Doubles, at_least: float = 0.0) -> tuple[str, ...]:
    moved = movement.tolist()
    level = max(_NOTABLE * max(moved), at_least)
    order = sorted(range(len(moved)), key=moved.__getitem__, reverse=True)[:_MOST_JOINTS]
    return tuple(JOINTS[joint] for joint in order if moved[joint] >= level)


def _rounded(share: float | None) -> float | None:
    return None if share is None else round(float(share), 4)


@dataclass(frozen=True, slots=True, eq=False)
class Person:
    """A snapshot of somebody in view.

    Attributes:
        pose: (15, 3).
        joints: Those that move most now.
        latest: The label of the action that started last, and `count` is its count; else None, 0.
        match: Like `extent`, that of the last repetition of `latest` to have ended, if any.
    """

    source: str
    body: int
    position: Position
    label: str | None
    scores: dict[str, float]
    pose: Floats
    joints: tuple[str, ...]
    posture: Posture | None = None
    progress: dict[str, float] = field(default_factory=dict)
    latest: str | None = None
    count: int = 0
    match: float | None = None
    extent: float | None = None


class PersonState:
    """The state of one person under one model."""

    def __init__(
        self, source: str, body: int, model: Model, actions: Iterator[int], time: float
    ) -> None:
        self.source, self.body = source, body
        self._model, self._actions, self._since = model, actions, time
        self._stream = model.method.stream()
        self._episodes = detector.initial_state(model.labels, model.exclusive)
        self._outputs = Outputs.blank(len(model.labels))
        self._open: dict[int, tuple[ActionStart, Doubles]] = {}
        self._phases = self._episodes["phase"]
        self._latest: ActionStart | None = None
        self._repetition: ActionEnd | None = None  # the last of the present count to have ended

    def step(
        self, time: float, pose: Floats, track: Track, thresholds: Doubles, events: list[Event]
    ) -> bool:
        """Takes a pose of the frame at `time`, and adds to `events`. Returns whether it decided."""
        outputs = self._stream.step(pose)
        if outputs is None:
            return False
        self._outputs = outputs
        if detector.detect(time, outputs.scores, thresholds, self._episodes):
            phases = self._phases.tolist()
            for label in (label for label, phase in enumerate(phases) if phase == detector.ENDED):
                events.append(self._end(label, time, track, "finished"))
            for label in (label for label, phase in enumerate(phases) if phase == detector.STARTED):
                events.append(self._start(label, time, track))
        return True

    def skim(self, pose: Floats) -> None:
        self._stream.skim(pose)

    def close(self, time: float, track: Track, reason: Reason) -> list[Event]:
        """Ends whatever is under way."""
        return [self._end(label, time, track, reason) for label in list(self._open)]

    def decision(self, time: float, posture: Posture | None) -> Decision:
        return Decision(
            self.source,
            self.body,
            self._label(),
            self._named_scores(),
            time,
            self._model.name,
            self._named_progress(),
            posture,
        )

    def snapshot(self, track: Track, posture: Posture | None) -> Person:
        return Person(
            self.source,
            self.body,
            position_of(track),
            self._label(),
            self._named_scores(),
            track.pose.copy(),
            _most_moved(track.recent_movement, _STILL),
            posture,
            self._named_progress(),
            self._latest.label if self._latest else None,
            self._latest.count if self._latest else 0,
            self._repetition.match if self._repetition else None,
            self._repetition.extent if self._repetition else None,
        )

    def _label(self) -> str | None:
        return self._model.labels[next(reversed(self._open))] if self._open else None

    def _named_scores(self) -> dict[str, float]:
        return dict(zip(self._model.labels, self._outputs.scores.tolist(), strict=True))

    def _named_progress(self) -> dict[str, float]:
        named = dict.fromkeys(self._model.labels, 0.0)
        for label in self._phases.nonzero()[0].tolist():
            if self._phases.item(label) in _UNDER_WAY:
                named[self._model.labels[label]] = self._outputs.progress.item(label)
        return named

    def _start(self, label: int, time: float, track: Track) -> ActionStart:
        episode, name, last = self._episodes[label], self._model.labels[label], self._repetition
        start = round(max(episode["began"].item() - self._model.method.delay, self._since), 6)
        if last and (last.label != name or start - last.end > LONG_PAUSE):
            self._repetition = None
        event = ActionStart(
            self.source,
            self.body,
            next(self._actions),
            name,
            round(episode["peak"].item(), 4),
            time,
            start,
            position_of(track),
            self._model.name,
            count=self._repetition.count + 1 if self._repetition else 1,
        )
        self._latest = event
        self._open[label] = event, track.total_movement - track.recent_movement
        return event

    def _end(self, label: int, time: float, track: Track, reason: Reason) -> ActionEnd:
        start, moved_before = self._open.pop(label)
        episode = self._episodes[label]
        match, extent = self._stream.form(label)
        event = ActionEnd(
            self.source,
            self.body,
            start.action,
            start.label,
            round(episode["peak"].item(), 4),
            time,
            start.start,
            position_of(track),
            start.model,
            episode["last"].item(),
            reason,
            _most_moved(track.total_movement - moved_before),
            _rounded(match),
            _rounded(extent),
            count=start.count,
        )
        if start is self._latest:
            self._repetition = event
        return event

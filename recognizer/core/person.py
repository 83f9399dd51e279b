"""One followed person: their poses go through a model, and their actions come out as events."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from recognizer.core import detector
from recognizer.core.body import JOINTS, TORSO
from recognizer.core.compiled import Doubles, Floats
from recognizer.core.events import ActionEnd, ActionStart, Decision, Event, Position, Reason
from recognizer.core.model import Model, Outputs
from recognizer.core.track import Track

_MOST_JOINTS = 3
_NOTABLE = 0.25  # of the movement of the joint that moves most
_STILL = 0.05  # m²/s; sensor noise stays below this


def position_of(track: Track) -> Position:
    x, y, z = track.pose[TORSO].tolist()
    return round(x, 3), round(y, 3), round(z, 3)


def _most_moved(movement: Doubles, at_least: float = 0.0) -> tuple[str, ...]:
    level = max(_NOTABLE * movement.max(), at_least)
    order = np.argsort(-movement, kind="stable")[:_MOST_JOINTS]
    return tuple(JOINTS[joint] for joint in order if movement[joint] >= level)


@dataclass(frozen=True, slots=True, eq=False)
class Person:
    """A snapshot of somebody in view. `pose` is (15, 3); `joints` are those that move most now."""

    source: str
    body: int
    position: Position
    label: str | None
    scores: dict[str, float]
    pose: Floats
    joints: tuple[str, ...]


class PersonState:
    """The state of one person under one model."""

    def __init__(
        self, source: str, body: int, model: Model, actions: Iterator[int], time: float
    ) -> None:
        self.source, self.body = source, body
        self._model, self._actions, self._since = model, actions, time
        self._stream = model.method.stream()
        self._episodes = detector.initial_state(len(model.labels))
        self._outputs = Outputs.blank(len(model.labels))
        self._open: dict[int, tuple[ActionStart, Doubles]] = {}

    def step(
        self, time: float, pose: Floats, track: Track, thresholds: Doubles, events: list[Event]
    ) -> bool:
        """Takes a pose of the frame at `time`, and adds to `events`. Returns whether it decided."""
        outputs = self._stream.step(pose)
        if outputs is None:
            return False
        self._outputs = outputs
        if detector.detect(time, outputs.scores, thresholds, self._episodes):
            phases = self._episodes["phase"]
            for label in np.flatnonzero(phases == detector.ENDED).tolist():
                events.append(self._end(label, time, track, "finished"))
            for label in np.flatnonzero(phases == detector.STARTED).tolist():
                events.append(self._start(label, time, track))
        return True

    def close(self, time: float, track: Track, reason: Reason) -> list[Event]:
        """Ends whatever is under way."""
        return [self._end(label, time, track, reason) for label in list(self._open)]

    def decision(self, time: float) -> Decision:
        return Decision(
            self.source, self.body, self._label(), self._named_scores(), time, self._model.name
        )

    def snapshot(self, track: Track) -> Person:
        return Person(
            self.source,
            self.body,
            position_of(track),
            self._label(),
            self._named_scores(),
            track.pose.copy(),
            _most_moved(track.recent_movement, _STILL),
        )

    def _label(self) -> str | None:
        return self._model.labels[next(reversed(self._open))] if self._open else None

    def _named_scores(self) -> dict[str, float]:
        return dict(zip(self._model.labels, self._outputs.scores.tolist(), strict=True))

    def _start(self, label: int, time: float, track: Track) -> ActionStart:
        episode = self._episodes[label]
        event = ActionStart(
            self.source,
            self.body,
            next(self._actions),
            self._model.labels[label],
            round(episode["peak"].item(), 4),
            time,
            round(max(episode["began"].item() - self._model.method.delay, self._since), 6),
            position_of(track),
            self._model.name,
        )
        self._open[label] = event, track.total_movement - track.recent_movement
        return event

    def _end(self, label: int, time: float, track: Track, reason: Reason) -> ActionEnd:
        start, moved_before = self._open.pop(label)
        episode = self._episodes[label]
        return ActionEnd(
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
        )

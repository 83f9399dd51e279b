"""What the recognizer tells. Times are seconds from the source's first frame."""

from dataclasses import dataclass
from typing import ClassVar, Literal

Position = tuple[float, float, float]
"""The torso, in metres in the sensor's frame."""

Reason = Literal["finished", "lost", "swapped", "stopped"]


@dataclass(frozen=True, slots=True)
class _Action:
    source: str
    body: int
    action: int
    label: str
    confidence: float
    time: float
    start: float
    position: Position
    model: str


@dataclass(frozen=True, slots=True)
class ActionStart(_Action):
    """Once for each performance, as early as it is sure."""

    type: ClassVar[str] = "action.start"


@dataclass(frozen=True, slots=True)
class ActionEnd(_Action):
    """Once for every `ActionStart`. `joints` are those that moved most, in that order."""

    type: ClassVar[str] = "action.end"
    end: float
    reason: Reason
    joints: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Decision:
    """Each label's score from 0 to 1 at one moment, and the action under way, if any."""

    type: ClassVar[str] = "label"
    source: str
    body: int
    label: str | None
    scores: dict[str, float]
    time: float
    model: str


@dataclass(frozen=True, slots=True)
class _Presence:
    label: ClassVar[None] = None
    source: str
    body: int
    position: Position
    time: float


@dataclass(frozen=True, slots=True)
class BodyEnter(_Presence):
    """A person has appeared."""

    type: ClassVar[str] = "body.enter"


@dataclass(frozen=True, slots=True)
class BodyLeave(_Presence):
    """A person is gone."""

    type: ClassVar[str] = "body.leave"


Event = ActionStart | ActionEnd | Decision | BodyEnter | BodyLeave

"""What the recognizer tells. Times are seconds from the source's first frame."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

Position = tuple[float, float, float]
"""The torso, in metres in the sensor's frame."""

Reason = Literal["finished", "lost", "swapped", "stopped"]
Posture = Literal["standing", "sitting", "lying"]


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
    count: int = field(default=1, kw_only=True)


@dataclass(frozen=True, slots=True)
class ActionStart(_Action):
    """Once for each performance, as early as it is sure. `count` numbers the repetitions."""

    type: ClassVar[str] = "action.start"


@dataclass(frozen=True, slots=True)
class ActionEnd(_Action):
    """Once for every `ActionStart`.

    Attributes:
        joints: Those that moved most, in that order.
        match: From 0 to 1, how like the taught takes it was. None if the model cannot tell.
        extent: How far it went, where 1 is as far as in the takes. None likewise.
    """

    type: ClassVar[str] = "action.end"
    end: float
    reason: Reason
    joints: tuple[str, ...]
    match: float | None = None
    extent: float | None = None


@dataclass(frozen=True, slots=True)
class Decision:
    """Each label's score and progress, from 0 to 1, and the action under way, if any."""

    type: ClassVar[str] = "label"
    source: str
    body: int
    label: str | None
    scores: dict[str, float]
    time: float
    model: str
    progress: dict[str, float] = field(default_factory=dict)
    posture: Posture | None = None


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


@dataclass(frozen=True, slots=True)
class PostureChange:
    """A person's posture is first known, or has changed."""

    type: ClassVar[str] = "posture"
    source: str
    body: int
    label: Posture
    position: Position
    time: float


Event = ActionStart | ActionEnd | Decision | BodyEnter | BodyLeave | PostureChange

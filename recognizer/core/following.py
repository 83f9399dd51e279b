"""Who, of the people in view, is followed."""

import math
from dataclasses import dataclass

from recognizer.core.events import Position
from skeleton_drivers import InputError

_SAME_SPOT = 0.4  # metres


@dataclass(frozen=True, slots=True)
class Zone:
    """A box on the floor, in metres: x across the sensor's view, z away from it."""

    x_min: float
    x_max: float
    z_min: float
    z_max: float

    def __post_init__(self) -> None:
        if not (self.x_min < self.x_max and self.z_min < self.z_max):
            raise InputError(f"each of a zone's minimums must be below its maximum: {self}")

    def __contains__(self, position: Position) -> bool:
        return self.x_min <= position[0] <= self.x_max and self.z_min <= position[2] <= self.z_max


@dataclass(frozen=True, slots=True)
class Following:
    """
    Attributes:
        zone: Only people whose torso is inside it count as being in view.
        single_person: One person for each source, as `SinglePerson` chooses.
        mirror: For a source that shows a mirror image: negates x and exchanges the sides.
    """

    zone: Zone | None = None
    single_person: bool = False
    mirror: bool = False


EVERYBODY = Following()


class SinglePerson:
    """Chooses one person at a time, the nearest to the sensor first.

    Whoever was in view during another's turn is a bystander, and gets a turn only by stepping
    onto the spot that the other has left.
    """

    def __init__(self) -> None:
        self._player: int | None = None
        self._spot: Position = (math.inf, 0, math.inf)
        self._bystanders: set[int] = set()

    def choose(self, people: dict[int, Position]) -> int | None:
        """The id to follow, given everybody who is not yet lost."""
        if self._player not in people:
            waiting = [
                body
                for body, position in people.items()
                if body not in self._bystanders
                or math.dist(position[::2], self._spot[::2]) < _SAME_SPOT
            ]
            self._player = min(
                waiting, key=lambda body: math.hypot(*people[body][::2]), default=None
            )
        if self._player is not None:
            self._spot = people[self._player]
        self._bystanders = people.keys() - {self._player}
        return self._player

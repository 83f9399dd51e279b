"""Tells who performs from who stands by, for teaching and for recordings alike."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from recognizer.core.body import TORSO
from recognizer.core.compiled import Floats

_GESTURE = 0.2  # metres that a joint travels about the torso, or the torso up or down
_STIR = 0.08  # less is a tracker's noise
_MARKED = 0.4  # of the widest movement in view; less is fidgeting
_STROLL = 0.6  # metres that a torso travels over the floor
_STEADY = 2, 98  # percentiles, which leave out a tracker's glitches


class Conduct(NamedTuple):
    """How somebody moves, in metres.

    Attributes:
        reach: Of the joint that moves most about the torso.
        rise: Of the torso, up or down.
        stroll: Of the torso, over the floor.
        distance: From the sensor.
    """

    reach: float
    rise: float
    stroll: float
    distance: float

    @classmethod
    def of(cls, parts: Sequence[Floats]) -> "Conduct":
        """The mean over `parts`. Each is (poses, 15, 3); any joint but the torso may be NaN."""
        return cls(*np.mean([_measures(poses) for poses in parts], axis=0).tolist())


def _measures(poses: Floats) -> tuple[float, ...]:
    torso = poses[:, TORSO]
    paths = [path[np.isfinite(path).all(axis=1)] for path in poses.swapaxes(0, 1) - torso]
    reach = max(_range(path) for path in paths if len(path))
    floor = torso[:, ::2]
    return reach, _range(torso[:, 1:2]), _range(floor), float(np.linalg.norm(floor, axis=1).mean())


def _range(path: Floats) -> float:
    """Metres across a point's `path`, (poses, axes)."""
    low, high = np.percentile(path, _STEADY, axis=0)
    return float(np.linalg.norm(high - low))


def ranked(people: Mapping[int, Conduct], idle: bool = False, last: int | None = None) -> list[int]:
    """The likeliest performer first.

    Args:
        idle: The performer is to do nothing, so movement tells nothing.
        last: Who performed before.
    """
    movement = {body: 0 if idle else max(each.reach, each.rise) for body, each in people.items()}
    marked = max(_MARKED * max(movement.values(), default=0), _STIR)

    def claim(body: int) -> tuple[float, ...]:
        """An earlier reason outweighs all the later ones."""
        conduct, moves = people[body], movement[body] > _GESTURE
        passes = conduct.stroll > _STROLL and conduct.rise < _GESTURE
        return moves and not passes, moves, body == last, movement[body] > marked, -conduct.distance

    return sorted(people, key=claim, reverse=True)

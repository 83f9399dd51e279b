"""Reads `movements.toml`, which explains its own notation, and draws performances from it."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from skeleton_drivers.simulator import pose
from skeleton_drivers.simulator.pose import Floats

_TABLE = tomllib.loads(files(__package__).joinpath("movements.toml").read_text("utf-8"))

ACTIONS: tuple[str, ...] = (*_TABLE["actions"], "walk")
"""The labels of the shipped model."""
GESTURES: tuple[str, ...] = tuple(_TABLE["gestures"])
"""Movements that the shipped model does not know."""
PASTIMES: tuple[str, ...] = tuple(_TABLE["pastimes"])
"""Background movement."""

_PARTS = {
    "hand": (pose.HAND.start,),
    "other": (pose.OTHER_HAND.start,),
    "hands": (pose.HAND.start, pose.OTHER_HAND.start),
    "foot": (pose.FOOT.start,),
    "prop": (pose.OTHER_FOOT.start,),
    "feet": (pose.FOOT.start, pose.OTHER_FOOT.start),
    "pelvis": (pose.PELVIS.start,),
    "trunk": (pose.TRUNK.start,),
    "nod": (pose.NOD,),
    "arrived": (pose.ARRIVED,),
}
_SECONDS = pose.CHANNELS
# Both hands take one draw, as do both feet, so that a symmetric movement stays symmetric.
_SHARED_DRAWS = np.r_[pose.HAND, pose.HAND, pose.FOOT, pose.FOOT, pose.LIMBS.stop : _SECONDS + 1]


@dataclass(frozen=True, slots=True, eq=False)
class Style:
    """One way to do a movement.

    Attributes:
        low: (keys, CHANNELS + 1) each channel's first bound, then the seconds to reach the key.
            NaN for a hand that rests.
        spread: The way from there to the second bound.
        loop: Which keys repeat.
        repeat: The least and most times that they do.
        posture: `standing`, `seated` or `any`, at the start.
        free: Whether each key draws afresh from its ranges.
    """

    low: Floats
    spread: Floats
    loop: range
    repeat: Sequence[int]
    posture: str
    free: bool

    def draw(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Seconds to reach each key (keys,), and the keys (keys, CHANNELS), right-handed."""
        least, most = self.repeat
        loops = list(self.loop) * int(least + rng.random() * (most + 1 - least))
        order = [*range(self.loop.start), *loops, *range(self.loop.stop, len(self.low))]
        if self.free:
            draws = rng.random((len(order), _SECONDS + 1))
        else:
            draws = rng.random(_SECONDS + 1)[_SHARED_DRAWS]
        keys = self.low[order] + self.spread[order] * draws
        return keys[:, _SECONDS], keys[:, :_SECONDS]


def _bounds(text: str) -> tuple[float, float]:
    first, _, second = text.partition(":")
    return float(first), float(second or first)


def _style(
    keys: str, repeat: Sequence[int] = (1, 1), posture: str = "any", free: bool = False
) -> Style:
    lines = [line.split() for line in keys.strip().splitlines()]
    at_rest = np.zeros((_SECONDS + 1, 2))
    at_rest[pose.ARMS] = np.nan
    key = at_rest
    rows = []
    for seconds, *settings in lines:
        key = (key if settings else at_rest).copy()
        key[_SECONDS] = _bounds(seconds.lstrip("*"))
        for setting in settings:
            part, _, value = setting.partition("=")
            bounds = [_bounds(text) for text in _TABLE["places"].get(value, value).split(",")]
            for first in _PARTS[part]:
                key[first : first + len(bounds)] = bounds
        rows.append(key)
    looped = [index for index, line in enumerate(lines) if line[0].startswith("*")]
    loop = range(looped[0], looped[-1] + 1) if looped else range(0)
    low, high = np.moveaxis(np.array(rows), -1, 0)
    return Style(low, high - low, loop, repeat, posture, free)


STYLES: dict[str, list[Style]] = {
    name: [_style(**style) for style in styles]
    for group in ("actions", "recoveries", "gestures", "pastimes")
    for name, styles in _TABLE[group].items()
}
"""Each movement's styles, the plainest first."""
RESTS: dict[str, list[Style]] = {
    name: [_style(f"0 {rest}") for rest in rests] for name, rests in _TABLE["rests"].items()
}
"""Postures of one key each, the plainest first."""

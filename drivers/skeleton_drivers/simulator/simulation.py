"""The `simulated` source."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from skeleton_drivers.frame import Frame
from skeleton_drivers.layouts import STANDARD
from skeleton_drivers.simulator.checks import check_ranges
from skeleton_drivers.simulator.performer import Performer
from skeleton_drivers.simulator.pose import Floats
from skeleton_drivers.simulator.repertoire import ACTIONS

SOURCE = "simulated"

_OPENING = (
    "wave",
    "kick",
    "wave_both",
    "bend",
    "clap",
    "punch",
    "jump",
    "swipe_left",
    "hands_up",
    "squat",
)
_ROUTINES = [
    *((name,) for name in ACTIONS if name not in ("sit_down", "stand_up", "walk")),
    ("sit_down", "stand_up"),
    ("walk", "walk"),
]
_SPACING_METRES, _DISTANCE_METRES = 1.3, 2.5
_REST_SECONDS = (1.0, 1.8)


class Simulation:
    """Endless, unpaced frames of people side by side, who do everyday actions and rest between.

    Each iteration starts afresh and gives the same frames.
    """

    def __init__(self, people: int = 1, seed: int = 0, rate: float = 30.0) -> None:
        check_ranges(people=people, seed=seed, rate=rate)
        self.people, self.seed, self.rate = people, seed, rate

    def __iter__(self) -> Iterator[Frame]:
        ids = tuple(range(1, self.people + 1))
        lives = [self._life(index) for index in range(self.people)]
        for frame in count():
            joints = np.array([next(life) for life in lives])
            yield Frame(frame / self.rate, STANDARD, ids, joints, SOURCE)

    def _life(self, index: int) -> Iterator[Floats]:
        rng = np.random.default_rng([self.seed, index])
        x = (index - (self.people - 1) / 2) * _SPACING_METRES
        performer = Performer(rng, self.rate, (x, _DISTANCE_METRES))
        script = [_OPENING[(index + step) % len(_OPENING)] for step in range(len(_OPENING))]
        while True:
            for name in script:
                performer.wait(rng.uniform(*_REST_SECONDS))
                performer.do(name)
                yield from performer.act()
            script = [name for pick in rng.permutation(len(_ROUTINES)) for name in _ROUTINES[pick]]

"""Simulated life: the movement that a model must stay silent on, whatever it is taught."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from recognizer.core.body import TORSO
from recognizer.training.augmentation.cutting import cropped
from recognizer.training.sequences import PoseSequence
from skeleton_drivers import Example, simulator

_SCENE_SECONDS = 10.0
_SCRIPT_LENGTH = 3
_SEATED_SHARE = 0.25
_STANDING_ACTIONS = frozenset({"bend", "fall", "jump", "kick", "sit_down", "squat", "walk"})
_HEADING_DEGREES = 60
_REST_SECONDS = 0.3, 1.5
_RESTING_SECONDS = 1.5
_RESTING_METRES, _SETTLED_METRES = 0.3, 0.12  # the most that any joint moves, and the torso


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))


def scenes(seconds: float, rate: float, rng: np.random.Generator) -> list[Example]:
    """People who rest, fidget, work and walk about. Only `walk` has spans."""
    count = max(round(seconds / _SCENE_SECONDS), 1)
    return [simulator.background(_SCENE_SECONDS, seed=_seed(rng), rate=rate) for _ in range(count)]


def performances(
    names: Sequence[str], seconds: float, rate: float, rng: np.random.Generator
) -> list[Example]:
    """People who do the simulator's movements of those `names`, in all its styles."""
    seated_names = [name for name in names if name not in _STANDING_ACTIONS]
    found = []
    while seconds > 0:
        seated = bool(seated_names) and rng.random() < _SEATED_SHARE
        example = simulator.perform(
            rng.choice(seated_names if seated else names, _SCRIPT_LENGTH).tolist(),
            seed=_seed(rng),
            rate=rate,
            hand="either",
            rest=rng.uniform(*_REST_SECONDS),
            heading=rng.uniform(-_HEADING_DEGREES, _HEADING_DEGREES),
            seated=seated,
            varied=True,
        )
        found.append(example)
        seconds -= len(example.recording) / rate
    return found


def resting(sequences: Sequence[PoseSequence]) -> list[PoseSequence]:
    """The moments of `sequences` in which somebody rests."""
    found = []
    for sequence in sequences:
        for start in np.arange(0, sequence.seconds - _RESTING_SECONDS, _RESTING_SECONDS).tolist():
            part = cropped(sequence, start, start + _RESTING_SECONDS)
            reach = np.ptp(part.poses, axis=0)
            if reach.max() < _RESTING_METRES and reach[TORSO].max() < _SETTLED_METRES:
                found.append(replace(part, spans=()))
    return found

"""Movement that is near to the taught gestures without being one of them.

Without it, a model learns that an arm is up or moves, and fires on any other gesture too.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from recognizer.core import body
from recognizer.core.compiled import Doubles, Floats
from recognizer.core.sampling import sampled
from recognizer.training.augmentation.bones import (
    headings,
    lengths,
    to_bones,
    to_joints,
    turned,
    wander,
)
from recognizer.training.augmentation.cutting import held_pose
from recognizer.training.hyperparameters import HardNegatives
from recognizer.training.sequences import PoseSequence

_ARMS = [body.LEFT_ELBOW, body.LEFT_WRIST, body.RIGHT_ELBOW, body.RIGHT_WRIST]

_STANCE = [body.NECK, body.LEFT_KNEE, body.RIGHT_KNEE]
_UPPER_ARM, _FOREARM = (0.4, -0.2, -0.6), (-0.2, 0.5, -0.4)  # about where a right arm gestures
_LEFT_ALONE, _RIGHT_ALONE = 0.6, 0.4  # draws between these move both arms
_FEWEST_POSES = 5
_RAISED = 0.3  # of the way from a wrist's lowest place to its highest


def drifts(
    performances: Sequence[Floats],
    seconds: float,
    rate: float,
    rng: np.random.Generator,
    how: HardNegatives,
) -> list[PoseSequence]:
    """Up to `seconds` of a still body whose arms drift among the poses of brisk arm movements."""
    chosen = rng.integers(len(performances), size=round(seconds / how.drift_seconds)).tolist()
    made = (_drift(performances[index], rate, rng, how) for index in chosen)
    return [PoseSequence(poses, rate) for poses in made if poses is not None]


def _drift(
    poses: Floats, rate: float, rng: np.random.Generator, how: HardNegatives
) -> Floats | None:
    if len(poses) < how.drift_stops:
        return None
    heading = headings(poses)
    bones = turned(to_bones(poses), -heading)
    arms = bones[:, _ARMS]
    speeds = rate * lengths(arms[2:] - arms[:-2]).max(axis=(1, 2)).astype(np.float64) / 2
    if np.median(speeds) < how.brisk or held_pose(poses, rate):
        return None
    stops = 1 + rng.choice(len(speeds), how.drift_stops, p=speeds / speeds.sum())
    pace = rng.uniform(*how.drift_speeds) * np.quantile(speeds, 0.9) / rate
    ways = lengths(np.diff(arms[stops], axis=0)).max(axis=(1, 2))
    count = round(how.drift_seconds * rate)
    places = np.interp(np.arange(count) * pace, np.cumsum([0, *ways]), np.arange(how.drift_stops))
    fidget = wander(rng, count, rate * rng.uniform(*how.fidget_seconds), len(_ARMS), 3)

    made = np.repeat(bones[stops[:1]], count, axis=0)
    made[:, _ARMS] = sampled(arms[stops], places) + how.fidget * rng.random() * fidget
    return to_joints(turned(made, float(heading[stops[0]])))


def _altered(
    performances: Sequence[Floats],
    seconds: float,
    rate: float,
    rng: np.random.Generator,
    alter: Callable[[Floats], Floats | None],
) -> list[PoseSequence]:
    """Draws `seconds` of performances, and keeps what `alter` makes of those that suit it."""
    made = []
    while seconds > 0:
        poses = performances[int(rng.integers(len(performances)))]
        seconds -= len(poses) / rate
        if (altered := alter(poses)) is not None:
            made.append(PoseSequence(altered, rate))
    return made


def reversals(
    performances: Sequence[Floats],
    seconds: float,
    rate: float,
    rng: np.random.Generator,
    how: HardNegatives,
) -> list[PoseSequence]:
    """Up to `seconds` of gestures played backwards, if a hand goes round and not to and fro."""

    def reverse(poses: Floats) -> Floats | None:
        return poses[::-1].copy() if _goes_round(poses, how) else None

    return _altered(performances, seconds, rate, rng, reverse)


def _goes_round(poses: Floats, how: HardNegatives) -> bool:
    """Whether the busier wrist draws a loop while it is raised, and the body stays up."""
    wrists = poses[:, _ARMS[1::2]] - poses[:, body.NECK, None]
    path = wrists[:, wrists.var(axis=0).sum(axis=1).argmax()]
    path = path[path[:, 1] >= path[:, 1].min() + _RAISED * np.ptp(path[:, 1])]
    following = np.roll(path, -1, axis=0)
    area = np.linalg.norm(np.cross(path, following).sum(axis=0)) / 2
    circle = lengths(following - path).sum() ** 2 / (4 * np.pi)  # the area of one as long
    upright = np.ptp(poses[:, body.NECK, 1]) < how.most_sinking
    return bool(upright and area > max(how.least_roundness * circle, how.least_area))


def random_gestures(
    performances: Sequence[Floats],
    seconds: float,
    rate: float,
    rng: np.random.Generator,
    how: HardNegatives,
) -> list[PoseSequence]:
    """About `seconds` of made-up gestures, from the poses in which real ones begin."""
    made = []
    while seconds > 0:
        rest = performances[int(rng.integers(len(performances)))][:1]
        made.append(PoseSequence(_random_gesture(rest, rate, rng, how), rate))
        seconds -= made[-1].seconds
    return made


def _random_gesture(
    rest: Floats, rate: float, rng: np.random.Generator, how: HardNegatives
) -> Floats:
    heading = float(headings(rest)[0])
    bones = turned(to_bones(rest), -heading)
    sizes, right, side = lengths(bones[:, _ARMS]), _arm_keys(rng, how), rng.random()
    keys = np.repeat(bones[:, _ARMS] / sizes, len(right) + 4, axis=0)  # two at rest at either end
    if side < _LEFT_ALONE:
        keys[2:-2, 2:] = right
    if side > _RIGHT_ALONE:
        keys[2:-2, :2] = right * body.NEGATE_X

    between = rng.uniform(*how.key_seconds) * rng.uniform(0.7, 1.4, len(right) - 1)
    up, down = rng.uniform(*how.raise_seconds, 2)
    times = np.cumsum([0, how.rest_seconds, up, *between, down, how.rest_seconds])
    places = np.interp(np.arange(0, times[-1], 1 / rate), times, np.arange(len(keys)))
    places -= rng.random() * np.sin(2 * np.pi * places) / (2 * np.pi)  # slows down at each key
    arms = sampled(keys, places)
    made = np.repeat(bones, len(arms), axis=0)
    made[:, _ARMS] = arms / lengths(arms) * sizes
    return to_joints(turned(made, heading))


def _arm_keys(rng: np.random.Generator, how: HardNegatives) -> Doubles:
    """(keys, 2, 3) directions of a right upper arm and forearm."""
    count = int(rng.integers(how.most_keys)) + 1
    upper = rng.normal(rng.normal(_UPPER_ARM, how.key_spread), 0.7 * how.key_spread, (count, 3))
    upper /= np.linalg.norm(upper, axis=1, keepdims=True)
    fore = 0.6 * upper + rng.normal(
        rng.normal(_FOREARM, 0.7 * how.key_spread), how.key_spread, (count, 3)
    )
    keys = np.stack([upper, fore / np.linalg.norm(fore, axis=1, keepdims=True)], axis=1)
    if count > 1 and rng.random() < how.repeat_chance:
        return np.tile(keys[:2], (int(rng.integers(2, 4)), 1, 1))
    return keys


def corruptions(
    performances: Sequence[Floats],
    seconds: float,
    rate: float,
    rng: np.random.Generator,
    how: HardNegatives,
) -> list[PoseSequence]:
    """Up to `seconds` of real arm gestures whose arms go astray once they are raised.

    The rest of the body moves as it did, so a model cannot go by how its teacher sways.
    """
    corrupt = partial(_corruption, rate=rate, rng=rng, how=how)
    return _altered(performances, seconds, rate, rng, corrupt)


def _corruption(
    poses: Floats, rate: float, rng: np.random.Generator, how: HardNegatives
) -> Floats | None:
    heading, count = headings(poses), len(poses)
    bones = turned(to_bones(poses), -heading)
    sizes = lengths(bones)
    spread = lengths((bones / sizes).std(axis=0))[:, 0]
    if (
        count < _FEWEST_POSES
        or spread[_STANCE].max() > how.steady_stance
        or spread[_ARMS].max() < how.moving_arm
    ):
        return None
    if held_pose(poses, rate):
        return None
    arms = bones[:, _ARMS] / sizes[:, _ARMS]
    from_an_end = np.minimum(np.arange(count), np.arange(count)[::-1])
    blend = np.minimum(from_an_end / min(how.ramp_seconds * rate, count / 4), 1, dtype=np.float32)
    raised = arms[blend == 1]
    swing = np.maximum(how.swing * lengths(raised.std(axis=0)), how.least_swing)
    astray = raised.mean(axis=0) + how.offset * rng.standard_normal(arms.shape[1:], np.float32)
    astray = astray + swing * wander(
        rng, count, rate * rng.uniform(*how.swing_seconds), *astray.shape
    )
    by_arm = spread[_ARMS].reshape(2, 2).max(axis=1)
    moving = (by_arm > by_arm.max() / 2).repeat(2)
    arms += blend[:, None, None] * moving[:, None] * (astray - arms)
    bones[:, _ARMS] = arms / lengths(arms) * sizes[:, _ARMS]
    return to_joints(turned(bones, heading))

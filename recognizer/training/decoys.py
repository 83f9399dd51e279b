"""Movement that is near to the taught gestures without being one of them.

Without it, a model learns that an arm is up or moves, and fires on any other gesture too.
"""

from collections.abc import Sequence

import numpy as np

from recognizer.core import body
from recognizer.core.compiled import Doubles, Floats
from recognizer.core.sampling import sampled
from recognizer.training.bones import headings, lengths, to_bones, to_joints, turned, wander
from recognizer.training.cutting import held_pose
from recognizer.training.lesson import Take

_ARMS = [body.LEFT_ELBOW, body.LEFT_WRIST, body.RIGHT_ELBOW, body.RIGHT_WRIST]

_DAWDLE_SECONDS = 6.0
_STOPS = 3
_SPEEDS = 0.03, 0.25  # of the gesture's own top speed
_FIDGET, _FIDGET_SECONDS = 0.04, (0.2, 0.6)  # the most metres, and how often the way changes
_BRISK = 0.3  # m/s, as a median; a slower gesture is mostly its pose

_UPPER_ARM, _FOREARM = (0.4, -0.2, -0.6), (-0.2, 0.5, -0.4)  # about where a right arm gestures
_SPREAD = 0.45
_MOST_KEYS, _REPEATING = 5, 0.4
_LEFT_ALONE, _RIGHT_ALONE = 0.6, 0.4  # draws between these move both arms
_KEY_SECONDS, _RAISE_SECONDS, _REST_SECONDS = (0.25, 0.7), (0.4, 0.9), 0.2

_STANCE = [body.NECK, body.LEFT_KNEE, body.RIGHT_KNEE]
_STEADY, _LIVELY = 0.15, 0.25  # how much the stance's bones turn at most, and an arm's at least
_FEWEST_POSES, _RAMP_SECONDS = 5, 0.4
_SWING, _LEAST_SWING, _OFFSET = 0.75, 0.26, 0.35  # of the gesture's own swing, and in radians
_SWING_SECONDS = 0.25, 0.6


def dawdles(
    performances: Sequence[Floats], seconds: float, rate: float, rng: np.random.Generator
) -> list[Take]:
    """Up to `seconds` of a still body whose arms drift among the poses of brisk arm movements."""
    chosen = rng.integers(len(performances), size=round(seconds / _DAWDLE_SECONDS)).tolist()
    made = (_dawdle(performances[index], rate, rng) for index in chosen)
    return [Take(poses, rate) for poses in made if poses is not None]


def _dawdle(poses: Floats, rate: float, rng: np.random.Generator) -> Floats | None:
    if len(poses) < _STOPS:
        return None
    heading = headings(poses)
    bones = turned(to_bones(poses), -heading)
    arms = bones[:, _ARMS]
    speeds = rate * lengths(arms[2:] - arms[:-2]).max(axis=(1, 2)).astype(np.float64) / 2
    if np.median(speeds) < _BRISK or held_pose(poses, rate):
        return None
    stops = 1 + rng.choice(len(speeds), _STOPS, p=speeds / speeds.sum())
    pace = rng.uniform(*_SPEEDS) * np.quantile(speeds, 0.9) / rate
    ways = lengths(np.diff(arms[stops], axis=0)).max(axis=(1, 2))
    count = round(_DAWDLE_SECONDS * rate)
    places = np.interp(np.arange(count) * pace, np.cumsum([0, *ways]), np.arange(_STOPS))
    fidget = wander(rng, count, rate * rng.uniform(*_FIDGET_SECONDS), len(_ARMS), 3)

    made = np.repeat(bones[stops[:1]], count, axis=0)
    made[:, _ARMS] = sampled(arms[stops], places) + _FIDGET * rng.random() * fidget
    return to_joints(turned(made, float(heading[stops[0]])))


def inventions(
    performances: Sequence[Floats], seconds: float, rate: float, rng: np.random.Generator
) -> list[Take]:
    """About `seconds` of made-up gestures, from the poses in which real ones begin."""
    made = []
    while seconds > 0:
        rest = performances[int(rng.integers(len(performances)))][:1]
        made.append(Take(_invention(rest, rate, rng), rate))
        seconds -= made[-1].seconds
    return made


def _invention(rest: Floats, rate: float, rng: np.random.Generator) -> Floats:
    heading = float(headings(rest)[0])
    bones = turned(to_bones(rest), -heading)
    sizes, right, side = lengths(bones[:, _ARMS]), _arm_keys(rng), rng.random()
    keys = np.repeat(bones[:, _ARMS] / sizes, len(right) + 4, axis=0)  # two at rest at either end
    if side < _LEFT_ALONE:
        keys[2:-2, 2:] = right
    if side > _RIGHT_ALONE:
        keys[2:-2, :2] = right * body.NEGATE_X

    between = rng.uniform(*_KEY_SECONDS) * rng.uniform(0.7, 1.4, len(right) - 1)
    up, down = rng.uniform(*_RAISE_SECONDS, 2)
    times = np.cumsum([0, _REST_SECONDS, up, *between, down, _REST_SECONDS])
    places = np.interp(np.arange(0, times[-1], 1 / rate), times, np.arange(len(keys)))
    places -= rng.random() * np.sin(2 * np.pi * places) / (2 * np.pi)  # slows down at each key
    arms = sampled(keys, places)
    made = np.repeat(bones, len(arms), axis=0)
    made[:, _ARMS] = arms / lengths(arms) * sizes
    return to_joints(turned(made, heading))


def _arm_keys(rng: np.random.Generator) -> Doubles:
    """(keys, 2, 3) directions of a right upper arm and forearm."""
    count = int(rng.integers(_MOST_KEYS)) + 1
    upper = rng.normal(rng.normal(_UPPER_ARM, _SPREAD), 0.7 * _SPREAD, (count, 3))
    upper /= np.linalg.norm(upper, axis=1, keepdims=True)
    fore = 0.6 * upper + rng.normal(rng.normal(_FOREARM, 0.7 * _SPREAD), _SPREAD, (count, 3))
    keys = np.stack([upper, fore / np.linalg.norm(fore, axis=1, keepdims=True)], axis=1)
    if count > 1 and rng.random() < _REPEATING:
        return np.tile(keys[:2], (int(rng.integers(2, 4)), 1, 1))
    return keys


def impostors(
    performances: Sequence[Floats], seconds: float, rate: float, rng: np.random.Generator
) -> list[Take]:
    """Up to `seconds` of real arm gestures whose arms go astray once they are raised.

    The rest of the body moves as it did, so a model cannot go by how its teacher sways.
    """
    made = []
    while seconds > 0:
        poses = performances[int(rng.integers(len(performances)))]
        seconds -= len(poses) / rate
        if (astray := _impostor(poses, rate, rng)) is not None:
            made.append(Take(astray, rate))
    return made


def _impostor(poses: Floats, rate: float, rng: np.random.Generator) -> Floats | None:
    heading, count = headings(poses), len(poses)
    bones = turned(to_bones(poses), -heading)
    sizes = lengths(bones)
    spread = lengths((bones / sizes).std(axis=0))[:, 0]
    if count < _FEWEST_POSES or spread[_STANCE].max() > _STEADY or spread[_ARMS].max() < _LIVELY:
        return None
    if held_pose(poses, rate):
        return None
    arms = bones[:, _ARMS] / sizes[:, _ARMS]
    from_an_end = np.minimum(np.arange(count), np.arange(count)[::-1])
    blend = np.minimum(from_an_end / min(_RAMP_SECONDS * rate, count / 4), 1, dtype=np.float32)
    raised = arms[blend == 1]
    swing = np.maximum(_SWING * lengths(raised.std(axis=0)), _LEAST_SWING)
    astray = raised.mean(axis=0) + _OFFSET * rng.standard_normal(arms.shape[1:], np.float32)
    astray = astray + swing * wander(rng, count, rate * rng.uniform(*_SWING_SECONDS), *astray.shape)
    by_arm = spread[_ARMS].reshape(2, 2).max(axis=1)
    moving = (by_arm > by_arm.max() / 2).repeat(2)
    arms += blend[:, None, None] * moving[:, None] * (astray - arms)
    bones[:, _ARMS] = arms / lengths(arms) * sizes[:, _ARMS]
    return to_joints(turned(bones, heading))

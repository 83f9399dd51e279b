"""Makes a take look as if somebody else had done it, before another sensor."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from recognizer.core import body
from recognizer.core.compiled import Floats
from recognizer.core.sampling import sampled
from recognizer.training.bones import headings, lengths, to_bones, to_joints, turned, wander
from recognizer.training.cutting import held_pose
from recognizer.training.lesson import Take
from skeleton_drivers import Span

_LIMBS = [
    *(body.LEFT_ELBOW, body.LEFT_WRIST, body.RIGHT_ELBOW, body.RIGHT_WRIST),
    *(body.LEFT_KNEE, body.LEFT_ANKLE, body.RIGHT_KNEE, body.RIGHT_ANKLE),
]
_LEFT_ARM, _RIGHT_ARM, _LEGS = slice(0, 2), slice(2, 4), slice(4, 8)  # of the limbs
_GIRDLES = [body.LEFT_SHOULDER, body.RIGHT_SHOULDER], [body.LEFT_HIP, body.RIGHT_HIP]

_TEMPO = 0.55  # the most by which the logarithm of the speed changes
_FORCE, _MILDNESS = 1.7, 1.3  # most variations are mild, and a few are strong
# The rest are standard deviations at a force of 1.
_YAW = np.radians(25)
_UNEVENNESS = 0.2  # of the logarithm of the speed, from moment to moment
_AMPLITUDE = 0.1  # of the logarithm of a limb's swing
_HABIT = 0.09  # radians by which a bone points elsewhere throughout
_WOBBLE = 0.05  # and from moment to moment
_BUILD = 0.07  # of the logarithm of a bone's length
_SIDE_ON = np.radians(25)  # trackers misjudge the heading of a body that is not square to them
_PITCH, _ROLL = np.radians(8), np.radians(2)
_DRIFT = 0.1  # metres that the person strays
_STEPPING = 0.6  # and further, for each metre that the body sinks or rises
_GUESS = 0.3  # radians by which a tracker misplaces legs that it cannot make out
_JITTER = (
    np.array([1, 1, 1, 1, 2, 3, 1, 2, 3, 1, 2, 4, 1, 2, 4], np.float32)[:, None] / 200
)  # metres
_WOBBLE_SECONDS, _DRIFT_SECONDS, _GUESS_SECONDS = 0.6, 1.5, 0.3

_LINGERING, _LINGER_SECONDS = 0.4, 4.0  # the chance that a pause is drawn out, and by how much
_FLICKERING, _FLICKER, _GUESSES = 0.15, 0.15, 4  # its chance, its most metres, and among how many
_FLICKER_SECONDS = 0.1, 0.6
_DOUBTED = _LIMBS[_LEFT_ARM], _LIMBS[_RIGHT_ARM], _LIMBS[_LEGS], [*range(body.JOINT_COUNT)]
_GUESSING = 0.35  # the chance of misplaced legs
_BORROWING, _HIDING = 0.15, 0.15  # chances for an idle limb, and for idle legs
_HANGING = -0.55  # an idle limb points at least this far down
_IDLE = 0.17  # and its direction varies by less than this


def vary(take: Take, rng: np.random.Generator, idlers: Sequence[Floats] = ()) -> Take:
    """Another tempo, style, build, heading and tilt, with sensor noise.

    Limbs that hang idle throughout may be replaced by those of one of the `idlers`, runs of poses
    in which somebody rests, so that a gesture does not depend on what the rest of the body does.
    """
    take = _retimed(take, rng)
    count, force = len(take.poses), _FORCE * rng.random() ** _MILDNESS
    bones, heading = to_bones(take.poses), headings(take.poses)
    sizes = lengths(bones[:, _LIMBS])
    limbs = turned(bones[:, _LIMBS] / sizes, -heading)
    _replace_idle(limbs, rng, idlers)

    mean = limbs.mean(axis=0)
    limbs = mean + (limbs - mean) * np.exp(_normal(rng, force * _AMPLITUDE))
    limbs += _normal(rng, force * _HABIT, len(_LIMBS), 3)
    limbs += force * _WOBBLE * wander(rng, count, _WOBBLE_SECONDS * take.rate, len(_LIMBS), 3)
    if rng.random() < _GUESSING:
        guesses = wander(rng, count, _GUESS_SECONDS * take.rate, 4, 3)
        limbs[:, _LEGS] += force * _GUESS * guesses
    bones[:, _LIMBS] = turned(limbs * (sizes / lengths(limbs)), heading)
    spine = bones[:, : body.TORSO]
    spine += _normal(rng, force * _HABIT, 1, body.TORSO, 3) * lengths(spine)
    misjudged = rng.normal(0, force * _SIDE_ON)
    for pair in _GIRDLES:
        middle = bones[:, pair].mean(axis=1, keepdims=True)
        bones[:, pair] = middle + turned(bones[:, pair] - middle, misjudged)
    bones *= np.exp(_normal(rng, _BUILD, body.JOINT_COUNT, 1))
    strayed = wander(rng, count, _DRIFT_SECONDS * take.rate, 2)
    reach = _DRIFT + _STEPPING * np.ptp(take.poses[:, body.TORSO, 1])
    bones[:, body.TORSO, ::2] += reach * rng.random() * strayed

    poses = (to_joints(bones).reshape(-1, 3) @ _viewpoint(rng, force)).reshape(bones.shape)
    if rng.random() < _FLICKERING:
        poses += _flicker(rng, count, take.rate)
    poses += _normal(rng, rng.random(), *poses.shape) * _JITTER
    return replace(take, poses=poses)


def _normal(rng: np.random.Generator, deviation: float, *shape: int) -> Floats:
    return np.float32(deviation) * rng.standard_normal(shape, np.float32)


def _flicker(rng: np.random.Generator, count: int, rate: float) -> Floats:
    """(count, 15, 3) metres: a tracker that keeps changing its mind about some part of the body."""
    part = _DOUBTED[int(rng.integers(len(_DOUBTED)))]
    guesses = np.zeros((_GUESSES, body.JOINT_COUNT, 3), np.float32)
    guesses[1:, part] = _normal(rng, 0.7, _GUESSES - 1, 1, 3) + _normal(
        rng, 0.5, _GUESSES - 1, len(part), 3
    )
    changes = np.cumsum(rng.random(count) < 1 / (rate * rng.uniform(*_FLICKER_SECONDS)))
    return _FLICKER * rng.random() * guesses[rng.integers(_GUESSES, size=count + 1)[changes]]


def _retimed(take: Take, rng: np.random.Generator) -> Take:
    last = len(take.poses) - 1
    uneven = _UNEVENNESS * wander(rng, 4 * last + 1, _WOBBLE_SECONDS * take.rate)
    places = np.cumsum([0, *np.exp(rng.uniform(-_TEMPO, _TEMPO) + uneven).tolist()])
    places = places[places <= last]
    for span in take.spans:
        inside = take.within(span)
        if rng.random() < _LINGERING and (held := held_pose(take.poses[inside], take.rate)):
            stay = np.full(int(rng.random() * _LINGER_SECONDS * take.rate), inside.start + held)
            places = np.sort(np.concatenate([places, stay]))
    old, new = places / take.rate, np.arange(len(places)) / take.rate

    def moved(time: float) -> float:
        return float(np.interp(time, old, new)) + min(time, 0) + max(time - old[-1], 0)

    spans = tuple(Span(span.label, moved(span.start), moved(span.end)) for span in take.spans)
    return replace(take, poses=sampled(take.poses, places), spans=spans)


def _replace_idle(limbs: Floats, rng: np.random.Generator, idlers: Sequence[Floats]) -> None:
    steady = limbs.std(axis=0).max(axis=1) < _IDLE
    idle = steady & (limbs[:, :, 1].max(axis=0) < _HANGING)
    for part in (_LEFT_ARM, _RIGHT_ARM, _LEGS):
        if idlers and idle[part].all() and rng.random() < _BORROWING:
            idler = idlers[int(rng.integers(len(idlers)))]
            borrowed = turned(to_bones(idler)[:, _LIMBS[part]], -headings(idler))
            there_and_back = np.concatenate([borrowed, borrowed[::-1]])
            limbs[:, part] = np.resize(
                there_and_back / lengths(there_and_back), limbs[:, part].shape
            )
    if steady[_LEGS].all() and rng.random() < _HIDING:
        limbs[:, _LEGS] = 0, -1, 0


def _viewpoint(rng: np.random.Generator, force: float) -> Floats:
    """A rotation, for row vectors."""
    rotation = np.eye(3)
    angles = force * rng.normal(0, [_YAW, _PITCH, _ROLL])
    for plane, angle in zip(([0, 2], [1, 2], [0, 1]), angles, strict=True):
        cos, sin = np.cos(angle), np.sin(angle)
        rotation[:, plane] = rotation[:, plane] @ [[cos, sin], [-sin, cos]]
    return rotation.astype(np.float32)

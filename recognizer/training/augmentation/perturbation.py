"""Makes a sequence look as if somebody else had done it, before another sensor."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from recognizer.core import body
from recognizer.core.compiled import Floats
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
from recognizer.training.hyperparameters import Perturbation
from recognizer.training.sequences import PoseSequence
from skeleton_drivers import Span

_LIMBS = [
    *(body.LEFT_ELBOW, body.LEFT_WRIST, body.RIGHT_ELBOW, body.RIGHT_WRIST),
    *(body.LEFT_KNEE, body.LEFT_ANKLE, body.RIGHT_KNEE, body.RIGHT_ANKLE),
]
_LEFT_ARM, _RIGHT_ARM, _LEGS = slice(0, 2), slice(2, 4), slice(4, 8)  # of the limbs
_GIRDLES = [body.LEFT_SHOULDER, body.RIGHT_SHOULDER], [body.LEFT_HIP, body.RIGHT_HIP]

_JITTER = np.array([1, 1, 1, 1, 2, 3, 1, 2, 3, 1, 2, 4, 1, 2, 4], np.float32)[:, None]  # by joint
_CAMERA_ERROR = np.array([2, 2, 1, 2, 3, 4, 2, 3, 4, 1, 3, 4, 1, 3, 4], np.float32)[:, None] / 2
_FLICKERING_PARTS = _LIMBS[_LEFT_ARM], _LIMBS[_RIGHT_ARM], _LIMBS[_LEGS], [*range(body.JOINT_COUNT)]
_HANGING = -0.55  # an idle limb points at least this far down
_IDLE = 0.17  # and its direction varies by less than this


def perturbed(
    sequence: PoseSequence,
    rng: np.random.Generator,
    how: Perturbation,
    resting: Sequence[PoseSequence] = (),
) -> PoseSequence:
    """Another tempo, style, build, heading and tilt, with sensor noise.

    Limbs that hang idle throughout may be replaced by those of somebody `resting`, so that a
    gesture does not depend on what the rest of the body does.
    """
    sequence = _retimed(sequence, rng, how)
    count, strength = len(sequence.poses), how.strength * rng.random() ** how.mildness
    bones, heading = to_bones(sequence.poses), headings(sequence.poses)
    sizes = lengths(bones[:, _LIMBS])
    limbs = turned(bones[:, _LIMBS] / sizes, -heading)
    _replace_idle(limbs, rng, how, resting)

    mean = limbs.mean(axis=0)
    limbs = mean + (limbs - mean) * np.exp(_normal(rng, strength * how.amplitude))
    limbs += _normal(rng, strength * how.bone_bias, len(_LIMBS), 3)
    limbs += (
        strength
        * how.bone_wobble
        * wander(rng, count, how.wobble_seconds * sequence.rate, len(_LIMBS), 3)
    )
    if rng.random() < how.leg_noise_chance:
        guesses = wander(rng, count, how.leg_noise_seconds * sequence.rate, 4, 3)
        limbs[:, _LEGS] += strength * how.leg_noise * guesses
    bones[:, _LIMBS] = turned(limbs * (sizes / lengths(limbs)), heading)
    spine = bones[:, : body.TORSO]
    spine += _normal(rng, strength * how.bone_bias, 1, body.TORSO, 3) * lengths(spine)
    misjudged = rng.normal(0, strength * how.heading_error)
    for pair in _GIRDLES:
        middle = bones[:, pair].mean(axis=1, keepdims=True)
        bones[:, pair] = middle + turned(bones[:, pair] - middle, misjudged)
    bones *= np.exp(_normal(rng, how.bone_length, body.JOINT_COUNT, 1))
    strayed = wander(rng, count, how.drift_seconds * sequence.rate, 2)
    reach = how.drift + how.drift_by_height * np.ptp(sequence.poses[:, body.TORSO, 1])
    bones[:, body.TORSO, ::2] += reach * rng.random() * strayed

    poses = _leaning(to_joints(bones), heading, rng.normal(0, strength * how.lean))
    poses = (poses.reshape(-1, 3) @ _viewpoint(rng, how, strength)).reshape(bones.shape)
    if rng.random() < how.camera_chance:
        poses += _camera_errors(rng, how, count, sequence.rate)
    if rng.random() < how.flicker_chance:
        poses += _flicker(rng, how, count, sequence.rate)
    poses += _normal(rng, rng.random(), *poses.shape) * (how.jitter * _JITTER)
    return replace(sequence, poses=poses)


def _normal(rng: np.random.Generator, deviation: float, *shape: int) -> Floats:
    return np.float32(deviation) * rng.standard_normal(shape, np.float32)


def _leaning(poses: Floats, heading: Floats, angle: float) -> Floats:
    """With all above the hips sheared forwards, which for a small `angle` is to tilt it."""
    back = turned(np.tile(np.array([0, 0, 1], np.float32), (len(poses), 1, 1)), heading)
    hips = poses[:, _GIRDLES[1], 1].mean(axis=1)
    poses[:, : body.LEFT_HIP] -= (
        angle * (poses[:, : body.LEFT_HIP, 1] - hips[:, None])[..., None] * back
    )
    return poses


def _camera_errors(rng: np.random.Generator, how: Perturbation, count: int, rate: float) -> Floats:
    """(count, 15, 3) metres: slow errors, half of which stay, as measured on real videos."""
    every = how.camera_seconds * rate
    errors = wander(rng, count, every, body.JOINT_COUNT, 3) + _normal(rng, 1, body.JOINT_COUNT, 3)
    errors *= how.camera_error / 2**0.5 * _CAMERA_ERROR
    errors[..., 2] *= how.camera_depth
    errors[..., 2] += how.camera_distance * wander(rng, count, every, 1)
    return errors


def _flicker(rng: np.random.Generator, how: Perturbation, count: int, rate: float) -> Floats:
    """(count, 15, 3) metres: a tracker that keeps changing its mind about some part of the body."""
    part = _FLICKERING_PARTS[int(rng.integers(len(_FLICKERING_PARTS)))]
    guesses = np.zeros((how.flicker_places, body.JOINT_COUNT, 3), np.float32)
    guesses[1:, part] = _normal(rng, 0.7, how.flicker_places - 1, 1, 3) + _normal(
        rng, 0.5, how.flicker_places - 1, len(part), 3
    )
    changes = np.cumsum(rng.random(count) < 1 / (rate * rng.uniform(*how.flicker_seconds)))
    return (
        how.flicker
        * rng.random()
        * guesses[rng.integers(how.flicker_places, size=count + 1)[changes]]
    )


def _retimed(sequence: PoseSequence, rng: np.random.Generator, how: Perturbation) -> PoseSequence:
    last = len(sequence.poses) - 1
    uneven = how.unevenness * wander(rng, 4 * last + 1, how.wobble_seconds * sequence.rate)
    places = np.cumsum([0, *np.exp(rng.uniform(-how.tempo, how.tempo) + uneven).tolist()])
    places = places[places <= last]
    for span in sequence.spans:
        inside = sequence.within(span)
        if rng.random() < how.hold_chance and (
            held := held_pose(sequence.poses[inside], sequence.rate)
        ):
            stay = np.full(
                int(rng.random() * how.hold_seconds * sequence.rate), inside.start + held
            )
            places = np.sort(np.concatenate([places, stay]))
    old, new = places / sequence.rate, np.arange(len(places)) / sequence.rate

    def moved(time: float) -> float:
        return float(np.interp(time, old, new)) + min(time, 0) + max(time - old[-1], 0)

    spans = tuple(Span(span.label, moved(span.start), moved(span.end)) for span in sequence.spans)
    return replace(sequence, poses=sampled(sequence.poses, places), spans=spans)


def _replace_idle(
    limbs: Floats, rng: np.random.Generator, how: Perturbation, resting: Sequence[PoseSequence]
) -> None:
    steady = limbs.std(axis=0).max(axis=1) < _IDLE
    idle = steady & (limbs[:, :, 1].max(axis=0) < _HANGING)
    for part in (_LEFT_ARM, _RIGHT_ARM, _LEGS):
        if resting and idle[part].all() and rng.random() < how.idle_limb_chance:
            donor = resting[int(rng.integers(len(resting)))].poses
            borrowed = turned(to_bones(donor)[:, _LIMBS[part]], -headings(donor))
            there_and_back = np.concatenate([borrowed, borrowed[::-1]])
            limbs[:, part] = np.resize(
                there_and_back / lengths(there_and_back), limbs[:, part].shape
            )
    if steady[_LEGS].all() and rng.random() < how.hidden_legs_chance:
        limbs[:, _LEGS] = 0, -1, 0


def _viewpoint(rng: np.random.Generator, how: Perturbation, strength: float) -> Floats:
    """A rotation and a stretch of depth, for row vectors."""
    rotation = np.eye(3)
    angles = strength * rng.normal(0, [how.yaw, how.pitch, how.roll])
    for plane, angle in zip(([0, 2], [1, 2], [0, 1]), angles, strict=True):
        cos, sin = np.cos(angle), np.sin(angle)
        rotation[:, plane] = rotation[:, plane] @ [[cos, sin], [-sin, cos]]
    rotation[:, 2] *= np.exp(rng.normal(0, strength * how.depth_scale))
    return rotation.astype(np.float32)

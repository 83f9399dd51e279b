"""From poses to joints: a body's proportions, its gait and its limbs.

Vectors are (3, ...) arrays of right, up and forwards; the last axis is time.
"""

from dataclasses import dataclass

import numpy as np

from skeleton_drivers.simulator import pose
from skeleton_drivers.simulator.pose import FORWARD, OUT, SWING, UP, Floats

_SIDES = np.array([[1], [-1]], np.float32)
# The order in which `Body.joints` builds them, against the order of `STANDARD`.
_TO_STANDARD = [0, 1, 2, 4, 8, 12, 3, 7, 11, 6, 10, 14, 5, 9, 13]
_ANKLE_HEIGHT = 0.08
_PELVIS_TWIST = 0.4
_SPINE_TILT, _ROLL = 0.75, 2.0  # beyond so many radians of tilt, the hips roll over too
_LOWER_BACK_LEAN = 0.85
_NEAR_FACE, _FAR_FROM_FACE = 0.45, 0.8
_SHRUG = 0.07
_SHORTEST_REACH, _LONGEST_REACH = 0.22, 0.997
_TINY = 1e-6

_METRES_PER_DEGREE = 0.003
_FULL_GAIT_SPEED = 0.5
_STRIDE_SHARPNESS = 0.97
_FOOT_LIFT, _CROUCH, _WADDLE, _GAIT_TWIST, _GAIT_LEAN = 0.11, 0.3, 0.02, 12.0, 3.0
_LOW_HAND, _HANGING_HAND = -0.7, -0.88


@dataclass(frozen=True, slots=True)
class Body:
    """One person as one kind of tracker draws them. Lengths are metres.

    Attributes:
        back: From the hips to the shoulders.
        neck: How far the neck joint lies above the shoulders.
        head: From the shoulders to the head.
        waist: The share of `back` at which the torso joint lies.
        shoulder: From the spine to a shoulder; `hip` likewise.
        upper_arm: Its share of `arm`; `thigh` likewise of `leg`.
        cadence: Strides a second when walking.
        arm_swing: How far a hanging hand swings for each leg length that a foot does.
    """

    arm: float
    leg: float
    back: float
    neck: float
    head: float
    waist: float
    shoulder: float
    hip: float
    upper_arm: float
    thigh: float
    cadence: float
    arm_swing: float

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Body":
        """A random adult. Trackers disagree most on where the neck, torso and hips are."""
        height = rng.uniform(1.52, 1.92)
        return cls(
            arm=height * rng.uniform(0.29, 0.345),
            leg=height * rng.uniform(0.46, 0.51),
            back=height * rng.uniform(0.235, 0.28),
            neck=height * max(0.0, rng.uniform(-0.03, 0.07)),
            head=height * rng.uniform(0.12, 0.17),
            waist=rng.uniform(0.3, 0.58),
            shoulder=height * rng.uniform(0.088, 0.108),
            hip=height * rng.uniform(0.042, 0.064),
            upper_arm=rng.uniform(0.48, 0.54),
            thigh=rng.uniform(0.49, 0.56),
            cadence=rng.uniform(0.7, 0.95),
            arm_swing=rng.uniform(0.2, 1.1),
        )

    def joints(self, poses: Floats, rate: float) -> Floats:
        """(times, 15, 3) above a floor at y = 0. Adds the gait to `poses` (CHANNELS, times)."""
        self._add_gait(poses, rate)
        lean, tilt, twist, nod = np.radians(poses[pose.LEAN : pose.NOD + 1])
        hands, feet = _pair(poses[pose.ARMS]), _pair(poses[pose.LEGS])
        pelvis = self.leg * poses[pose.PELVIS, None]
        pelvis[UP] += _ANKLE_HEIGHT

        # The upper body is built facing forwards, then twisted as one.
        upper = np.zeros((3, 5, len(lean)), np.float32)
        upper[UP, 0] = (self.head - self.neck) * np.cos(nod) + self.neck
        upper[FORWARD, 0] = (self.head - self.neck) * np.sin(nod)
        upper[UP, 1] = self.neck
        upper[UP, 2] = (self.waist - 1) * self.back
        upper[OUT, 3:] = self.shoulder * _SIDES
        upper[UP, 3:] = _SHRUG * self.arm * np.maximum(hands[UP], 0)
        upper[FORWARD, 3:] = _SHRUG * self.arm * hands[FORWARD]
        upper[UP] += self.back
        _turn(upper, UP, OUT, tilt)
        _turn(upper[:, 2], UP, FORWARD, (_LOWER_BACK_LEAN - 1) * lean)
        _turn(upper, UP, FORWARD, lean)

        # A hand near the face leans with the trunk; one farther off is placed against gravity.
        distance = _length(hands[:SWING])
        near = np.clip((_FAR_FROM_FACE - distance) / (_FAR_FROM_FACE - _NEAR_FACE), 0, 1)
        _turn(hands, UP, FORWARD, near * lean)
        arms = _limbs(hands, self.upper_arm, bend=-1) * self.arm + upper[:, None, 3:]
        upper = np.concatenate([upper, arms[:, 0], arms[:, 1]], axis=1)
        _turn(upper, FORWARD, OUT, twist)
        upper += pelvis

        hips = np.zeros_like(feet[:SWING])
        hips[OUT] = self.hip * _SIDES
        _turn(hips, UP, OUT, _ROLL * (tilt - np.clip(tilt, -_SPINE_TILT, _SPINE_TILT)))
        _turn(hips, FORWARD, OUT, _PELVIS_TWIST * twist)
        hips += pelvis
        feet[OUT] += (self.hip - hips[OUT] * _SIDES) / self.leg
        feet[UP] += (_ANKLE_HEIGHT - hips[UP]) / self.leg
        feet[FORWARD] -= hips[FORWARD] / self.leg
        legs = _limbs(feet, self.thigh, bend=1) * self.leg + hips[:, None]

        parts = [upper[:, :5], hips, upper[:, 5:7], legs[:, 0], upper[:, 7:], legs[:, 1]]
        joints = np.concatenate(parts, axis=1)[:, _TO_STANDARD]
        _turn(joints, FORWARD, OUT, np.radians(poses[pose.HEADING]))
        joints[OUT] += poses[pose.X]
        joints[FORWARD] = poses[pose.Z] - joints[FORWARD]
        return joints.T

    def _add_gait(self, poses: Floats, rate: float) -> None:
        """Steps wherever the place changes, with strides as long as keep the planted foot still."""
        place = poses[pose.PLACE]
        east, away, turning = np.diff(place, prepend=place[:, :1]) * rate
        velocity = np.array([east, -away])
        _turn(velocity, 0, 1, np.radians(poses[pose.HEADING]))
        effort = _length(velocity) + _METRES_PER_DEGREE * np.abs(turning)
        vigour = np.minimum(effort / _FULL_GAIT_SPEED, 1)
        phase = np.arange(len(effort), dtype=np.float32) * (2 * np.pi * self.cadence / rate)
        swing, lift = np.sin(phase) * _SIDES, np.cos(phase) * _SIDES
        stride = np.arcsin(_STRIDE_SHARPNESS * swing) * (2 / np.pi)
        sideways, forwards = velocity / (4 * self.cadence * self.leg)

        hands, feet = _pair(poses[pose.ARMS]), _pair(poses[pose.LEGS])
        feet[OUT] += sideways * stride * _SIDES
        feet[FORWARD] += forwards * stride
        feet[UP] += _FOOT_LIFT * vigour * np.maximum(lift - swing / 2, 0) ** 2
        hanging = np.clip((hands[UP] - _LOW_HAND) / (_HANGING_HAND - _LOW_HAND), 0, 1)
        hands[FORWARD] -= self.arm_swing * hanging * forwards * swing
        poses[pose.HEIGHT] -= _CROUCH * (forwards * swing[0]) ** 2
        poses[pose.SWAY] -= _WADDLE * vigour * lift[0]
        poses[pose.TWIST] += _GAIT_TWIST * forwards * swing[0]
        poses[pose.LEAN] += _GAIT_LEAN * vigour


def _pair(channels: Floats) -> Floats:
    """A view (4, 2, times) of a right and a left limb's channels (8, times)."""
    return channels.reshape(2, 4, -1).swapaxes(0, 1)


def _length(vectors: Floats) -> Floats:
    length: Floats = np.sqrt((vectors * vectors).sum(axis=0))
    return length


def _turn(vectors: Floats, start: int, towards: int, radians: Floats) -> None:
    """Rotates `vectors` in place, from one axis towards another."""
    cos, sin = np.cos(radians), np.sin(radians)
    first, second = vectors[start], vectors[towards]
    vectors[start], vectors[towards] = cos * first - sin * second, sin * first + cos * second


def _limbs(targets: Floats, upper: float, bend: int) -> Floats:
    """Two-bone inverse kinematics for a pair of limbs of length 1.

    Args:
        targets: (4, 2, times) where each should end, and the swing of its middle joint.
        upper: The length of the first bone.
        bend: 1 if the middle joint points up when the limb points forwards, -1 if down.

    Returns:
        (3, 2, 2, times): the middle joints, then the ends, from where each limb is attached.
    """
    distance = _length(targets[:SWING]) + _TINY
    x, y, z = direction = targets[:SWING] / distance
    reach = np.clip(distance, _SHORTEST_REACH, _LONGEST_REACH)
    along = (reach * reach + 2 * upper - 1) / (2 * reach)
    aside = np.sqrt(np.maximum(upper * upper - along * along, 0))

    # Up and outwards, carried along the shortest turn from forwards to the limb's direction.
    share = 1 / (1 + _TINY + z)
    upwards = np.array([-x * y * share, 1 - y * y * share, -y])
    outwards = np.array([1 - x * x * share, -x * y * share, -x])
    swing = np.radians(targets[SWING])
    middle = along * direction + aside * (bend * np.cos(swing) * upwards + np.sin(swing) * outwards)
    limbs = np.stack([middle, reach * direction], axis=1)
    limbs[OUT] *= _SIDES
    return limbs

"""What a sensor and its body tracker make of true joints."""

from dataclasses import dataclass

import numpy as np

from skeleton_drivers.layouts import STANDARD, other_side
from skeleton_drivers.simulator.pose import Floats


def _joints(*endings: str) -> list[int]:
    return [index for index, name in enumerate(STANDARD.joints) if name.endswith(endings)]


_LOWER_LEGS = _joints("knee", "ankle")
_LEFT_LIMBS = _joints("left_elbow", "left_wrist", "left_knee", "left_ankle")
_RIGHT_LIMBS = _joints("right_elbow", "right_wrist", "right_knee", "right_ankle")
_SHOULDERS, _HIPS = _joints("shoulder"), _joints("hip")
_OTHER_SIDE = [STANDARD.joints.index(other_side(name)) for name in STANDARD.joints]
_GLITCH_GROUPS = [
    _joints(*(f"{side}_{joint}" for joint in group))
    for side in ("left", "right")
    for group in (("wrist",), ("elbow",), ("elbow", "wrist"), ("ankle",), ("knee", "ankle"))
] + [_joints("head"), _joints("hip", "knee", "ankle")]
_UNSTEADINESS = np.ones((len(STANDARD.joints), 1), np.float32)
_UNSTEADINESS[_joints("elbow", "knee", "wrist", "ankle")] = 2
_DRIFT_SECONDS = 0.4
_GLITCH_SECONDS, _GLITCH_METRES = 0.12, 0.11
_SWAP_BEYOND_DEGREES = 105


@dataclass(frozen=True, slots=True)
class Tracker:
    """A sensor's mounting and its faults. The defaults are a good, level sensor.

    Attributes:
        height: Metres above the floor.
        pitch: Degrees by which it looks down.
        noise: The deviation of a trunk joint, in metres.
        leg_noise: What is added for knees and ankles hidden by furniture.
        guesswork: What is added for joints hidden by the body itself.
        bias: (15, 3) each joint's constant error.
        glitches: How often a second a part of the body jumps away and back.
        sees_backs: Whether it tells front from back. If not, it swaps the sides of a turned back.
    """

    height: float = 1.0
    pitch: float = 0.0
    noise: float = 0.0015
    leg_noise: float = 0.0
    guesswork: float = 0.0
    bias: Floats | float = 0.0
    glitches: float = 0.0
    sees_backs: bool = True

    @classmethod
    def draw(cls, rng: np.random.Generator, seated: bool) -> "Tracker":
        """Anything from a good tracker to a poor one."""
        hidden_legs = rng.random() < (0.5 if seated else 0.15)
        return cls(
            height=rng.uniform(0.6, 1.8),
            pitch=rng.triangular(-10, 3, 22),
            noise=rng.triangular(0.0005, 0.001, 0.007),
            leg_noise=rng.uniform(0.005, 0.05) * hidden_legs,
            guesswork=rng.uniform(0, 0.04),
            bias=rng.uniform(0, 0.009) * _UNSTEADINESS * rng.normal(size=(len(_UNSTEADINESS), 3)),
            glitches=max(0.0, rng.uniform(-0.3, 0.5)),
            sees_backs=rng.random() < 0.3,
        )

    def see(self, true: Floats, headings: Floats, rate: float, rng: np.random.Generator) -> Floats:
        """Joints (times, 15, 3) in the sensor's frame, from true ones and headings (times,)."""
        count = len(true)
        cos, sin = np.cos(np.radians(self.pitch)), np.sin(np.radians(self.pitch))
        view = np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]], np.float32)
        joints: Floats = (true.reshape(-1, 3) @ view).reshape(true.shape)
        joints += np.float32(self.bias - self.height * view[1])
        if not self.sees_backs:
            turned = np.abs((headings + 180) % 360 - 180) > _SWAP_BEYOND_DEGREES
            joints[turned] = joints[turned][:, _OTHER_SIDE]

        # Trackers smooth their output, so most of their error drifts and less of it flickers.
        knot, progress = np.divmod(np.arange(count, dtype=np.float32) / (rate * _DRIFT_SECONDS), 1)
        knots = rng.standard_normal((int(knot[-1]) + 2, *true.shape[1:]), np.float32)
        before = knot.astype(np.intp)
        error = knots[before] + np.diff(knots, axis=0)[before] * progress[:, None, None]
        error += rng.random(true.shape, np.float32) - 0.5
        deviation = self.noise * _UNSTEADINESS
        deviation[_LOWER_LEGS] += self.leg_noise
        joints += error * (deviation + self.guesswork * _UNSTEADINESS * _hidden(true)[..., None])

        for _ in range(rng.poisson(self.glitches * count / rate)):
            first = rng.integers(count)
            last = first + 1 + int(rng.exponential(_GLITCH_SECONDS) * rate)
            group = _GLITCH_GROUPS[rng.integers(len(_GLITCH_GROUPS))]
            joints[first:last, group] += rng.normal(0, _GLITCH_METRES, 3)
        return joints


def _hidden(joints: Floats) -> Floats:
    """(times, 15) up to 1 for the far limbs of a body seen side-on, and for all of a bent one."""
    left, right = joints[:, _SHOULDERS].swapaxes(0, 1)
    across, back = right - left, right + left - joints[:, _HIPS].sum(axis=1)
    right_behind = across[:, 2] / np.linalg.norm(across, axis=1)
    upright = back[:, 1] / np.linalg.norm(back, axis=1)
    hidden = np.zeros(joints.shape[:2], np.float32)
    hidden[:, _RIGHT_LIMBS] = np.maximum(right_behind, 0)[:, None] ** 4
    hidden[:, _LEFT_LIMBS] = np.maximum(-right_behind, 0)[:, None] ** 4
    np.maximum(hidden, 1 - upright[:, None], out=hidden)
    return hidden

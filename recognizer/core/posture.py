"""Whether a person stands, sits or lies, from the slopes of trunk and legs. It needs no model."""

import math

import numpy as np

from recognizer.core.body import (
    JOINT_COUNT,
    LEFT_ANKLE,
    LEFT_HIP,
    LEFT_KNEE,
    NECK,
    RIGHT_ANKLE,
    RIGHT_HIP,
    RIGHT_KNEE,
)
from recognizer.core.compiled import Bytes, Floats, Ints, Records, helper, lean_kernel
from recognizer.core.events import Posture
from recognizer.core.stance import (
    ANKLES,
    HIPS,
    SHOULDERS,
    Vector,
    across,
    cos,
    cosine,
    inner,
    line,
)
from recognizer.core.track import gather
from skeleton_drivers.frame import TRACKED

_HIDDEN, _STANDING, _SITTING, _LYING, _BETWEEN = range(5)
_NAMES: tuple[Posture | None, ...] = None, "standing", "sitting", "lying"

_PERIOD = 0.09  # seconds between two looks, at least
_LONGEST_LOOK = 0.25  # seconds that one look counts for, after a gap
_FIRST, _CHANGE = 0.05, 0.35  # seconds for which a posture must hold, at first and later
_FORGOTTEN = 2.0  # seconds of hidden legs after which the posture is unknown
_CROUCHED = 0.12  # the weight of a look that may show a squat or lunge, which seldom lasts
_PLAIN = 2.5  # and of one that shows lying, which nothing else looks like

# Slopes, as cosines of the angle from the vertical.
_UPRIGHT_THIGH, _SEATED_THIGH = cos(38), cos(50)
_KNEELING_SHIN = cos(70)
_FLAT = cos(62)  # of the trunk, and of the line from ankles to shoulders
_PROPPED_UP, _STRETCHED_OUT = cos(45), cos(70)  # the same two, of somebody on their elbows
_OVER_THE_FEET = 0.16  # metres sideways from the ankles to the trunk's middle, in a squat
_PASSING = 0.6  # metres a second up or down, of somebody who falls or gets up past sitting
_LUNGE = 0.6  # metres between the ankles

# The hips' height above the floor, in trunk lengths.
_ON_A_CHAIR, _ON_FOOT = 1.3, 1.65

_STATE = np.dtype(
    [
        ("time", "f8"),  # of the last look
        ("height", "f8"),  # of the neck then
        ("posture", "i8"),
        ("shown", "i8"),  # by the last look
        ("held", "f8"),  # seconds for which the looks have shown any other posture
        ("pose", "f4", (JOINT_COUNT, 3)),
    ]
)
_ALL_TRACKED = np.zeros(0, np.uint8)


@helper
def _by_height(pose: Floats, trunk: Vector, floor: float) -> int:
    """Where the legs are hidden. With no `floor`, which is NaN, that tells nothing."""
    hips = (0.5 * (pose[LEFT_HIP, 1] + pose[RIGHT_HIP, 1]) - floor) / math.sqrt(inner(trunk, trunk))
    lean = cosine(trunk, (0.0, 1.0, 0.0))
    if math.isnan(hips):
        return _HIDDEN
    if lean < _PROPPED_UP:
        return _LYING if lean < _STRETCHED_OUT and hips < _ON_A_CHAIR else _BETWEEN
    return _SITTING if hips < _ON_A_CHAIR else _STANDING if hips > _ON_FOOT else _HIDDEN


@helper
def _shown(pose: Floats, up: Vector, floor: float) -> tuple[int, float]:
    """The posture in one pose, and the weight of that evidence."""
    trunk = line(pose, HIPS, SHOULDERS)
    thigh = shin = -np.inf  # the steeper one of each, since a person may stand on one leg
    for hip in HIPS:
        knee, ankle = hip + 1, hip + 2
        slope = cosine(across(pose, (knee, hip)), up)
        thigh = slope if slope > thigh else thigh
        slope = cosine(across(pose, (ankle, knee)), up)
        shin = slope if slope > shin else shin
    lean = cosine(trunk, up)
    if thigh == -np.inf or math.isnan(lean):
        return _by_height(pose, trunk, floor), 1.0
    whole = cosine(line(pose, ANKLES, SHOULDERS), up)
    if math.isnan(whole):
        whole = max(lean, thigh)
    if (lean < _FLAT and whole < _FLAT) or (lean < _PROPPED_UP and whole < _STRETCHED_OUT):
        return _BETWEEN if thigh > _UPRIGHT_THIGH else _LYING, _PLAIN
    if thigh > _UPRIGHT_THIGH:
        return _BETWEEN if -1 < shin < _KNEELING_SHIN else _STANDING, 1.0
    if thigh > _SEATED_THIGH:
        return _BETWEEN, 1.0
    legs = line(pose, ANKLES, HIPS)
    weight = legs[0] + trunk[0] / 2, legs[1] + trunk[1] / 2, legs[2] + trunk[2] / 2
    balanced = inner(weight, weight) * (1 - cosine(weight, up) ** 2) < _OVER_THE_FEET**2
    feet = across(pose, ANKLES)
    lunges = inner(feet, feet) > _LUNGE**2
    return _SITTING, _CROUCHED if balanced or lunges or lean < _FLAT else 1.0


@lean_kernel
def _look(
    time: float,
    joints: Floats,
    states: Bytes,
    joint_map: Ints,
    x: float,
    y: float,
    z: float,
    floor: float,
    records: Records,
) -> int:
    state = records[0]
    gather(joints, joint_map, state.pose)
    if len(states):
        for joint in (LEFT_KNEE, LEFT_ANKLE, RIGHT_KNEE, RIGHT_ANKLE):
            if states[joint_map[joint, 0]] < TRACKED:  # a tracker makes up the legs behind a desk
                state.pose[joint, 0] = np.nan
    shown, weight = _shown(state.pose, (x, y, z), floor)
    seconds = weight * min(time - state.time, _LONGEST_LOOK)
    height = state.pose[NECK, 0] * x + state.pose[NECK, 1] * y + state.pose[NECK, 2] * z
    passing = shown == _SITTING and abs(height - state.height) > _PASSING * (time - state.time)
    state.time, state.height = time, height
    if shown == state.posture or (shown == _HIDDEN) != (state.shown == _HIDDEN):
        state.held = 0
    elif shown != _BETWEEN:
        state.held += seconds
        needed = _FORGOTTEN if shown == _HIDDEN else _CHANGE if state.posture else _FIRST
        if state.held >= needed and shown == state.shown and not passing:
            state.posture, state.held = shown, 0
    state.shown = shown
    return int(state.posture)


class PostureState:
    """Of one person.

    Attributes:
        due: The time from which it wants to `see` a frame again.
        now: The posture, or None while it is unclear.
    """

    __slots__ = ("_state", "_told", "due", "now")

    def __init__(self, time: float) -> None:
        self.due = time
        self.now: Posture | None = None
        self._told: Posture | None = None
        self._state = np.zeros(1, _STATE)
        self._state["time"] = time

    def see(
        self,
        time: float,
        joints: Floats,
        states: Bytes | None,
        joint_map: Ints,
        up: Vector,
        floor: float | None,
    ) -> Posture | None:
        """Takes one body of a frame. Returns the posture if it differs from the last returned."""
        self.due = time + _PERIOD
        states = _ALL_TRACKED if states is None else states
        floor = math.nan if floor is None else floor
        now = self.now = _NAMES[_look(time, joints, states, joint_map, *up, floor, self._state)]
        if now is None or now is self._told:
            return None
        self._told = now
        return now

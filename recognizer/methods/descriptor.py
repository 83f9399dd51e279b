"""The pose descriptor: a body in numbers that do not depend on its place or size.

Most do not depend on its heading either. They come from bone directions and from the joints that
all trackers agree on. Stored models depend on every detail here.
"""

import math

import numpy as np

from recognizer.core import body
from recognizer.core.compiled import (
    Doubles,
    Floats,
    Records,
    finite_helper,
    finite_lean_kernel,
)

RATE = 15.0

# Where each part's channels begin.
LEFT_ARM, RIGHT_ARM = 0, 10  # upper arm (3), forearm (3), wrist (3), wrist to head (1)
WRIST = 6  # within an arm
HANDS = 20  # from one wrist to the other (3), and how far (1)
LEFT_LEG, RIGHT_LEG = 24, 30  # thigh (3), shin (3)
TRUNK = 36  # lean (3), twist (1), height above the feet (1), height above that of late (1)
MOTION = 42  # velocity in the body's frame (3), speed along the floor (1)
COURSE = 46  # velocity along the floor in the sensor's frame (2)
# As the sensor sees them, since trackers misjudge the heading of a body that turns:
SEEN_FACING = 48  # the way the shoulders face (2)
SEEN_BODY = 50  # both ankles (6), lean (3), the hips' line (3)
CHANNELS = 62

# The joints, and the places that `_put` is given, as numbers that compile a helper only once.
_HEAD, _LEFT_SHOULDER, _LEFT_WRIST, _RIGHT_SHOULDER, _RIGHT_WRIST = np.array(
    [body.HEAD, body.LEFT_SHOULDER, body.LEFT_WRIST, body.RIGHT_SHOULDER, body.RIGHT_WRIST]
)
_LEFT_HIP, _LEFT_KNEE, _LEFT_ANKLE = np.arange(body.LEFT_HIP, body.LEFT_ANKLE + 1)
_RIGHT_HIP, _RIGHT_KNEE, _RIGHT_ANKLE = np.arange(body.RIGHT_HIP, body.RIGHT_ANKLE + 1)
_HANDS, _TRUNK, _MOTION, _SEEN_BODY = np.array([HANDS, TRUNK, MOTION, SEEN_BODY])

_STATE = np.dtype(
    [
        ("seen", "f8"),  # poses so far
        ("stood", "f8"),  # those in which the person stood straight
        ("size", "f8"),  # an arm's length
        ("level", "f8"),  # how far the body has risen of late
        ("across", "f8", (3,)),  # from its left to its right
        ("up", "f8", (3,)),
        ("centre", "f8", (3,)),  # of the trunk, at the last pose
    ]
)

_TURNING = 0.2  # each is the weight of the newest pose in a running mean
_ADAPTING = 0.02
_LEVELLING = 0.05
_STRAIGHT = 0.97  # shoulders to ankles, as a share of the bones between them, of one who stands
_STEEPEST = math.cos(math.radians(35))  # a body that leans more does not show the sensor's tilt
_TOP_SPEED = 4.0  # arm lengths a second; faster is a jump of the tracker
_ARMS_IN_FRAME = 3.6  # both arms, the shoulders and the trunk, in arm lengths
_TINY = 1e-6

# Relative weights, so that distances within a patch mean something.
_MINOR, _LEAN, _PACE = 0.7, 1.5, 0.5

Vector = tuple[float, float, float]
Axes = tuple[Vector, Vector, Vector]


@finite_helper
def _at(pose: Floats, joint: int | np.intp) -> Vector:
    return np.float64(pose[joint, 0]), np.float64(pose[joint, 1]), np.float64(pose[joint, 2])


@finite_helper
def _minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@finite_helper
def _mix(a: Vector, b: Vector, share: float) -> Vector:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2])


@finite_helper
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@finite_helper
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@finite_helper
def _length(a: Vector) -> float:
    return math.sqrt(_dot(a, a)) + _TINY


@finite_helper
def _unit(a: Vector) -> Vector:
    scale = 1 / _length(a)
    return a[0] * scale, a[1] * scale, a[2] * scale


@finite_helper
def _axes(across: Vector, up: Vector) -> Axes:
    """Right, up and back."""
    back = _unit(_cross(across, up))
    return _cross(up, back), up, back


@finite_helper
def _put(out: Floats, at: int, vector: Vector, axes: Axes, weight: float) -> None:
    out[at] = weight * _dot(vector, axes[0])
    out[at + 1] = weight * _dot(vector, axes[1])
    out[at + 2] = weight * _dot(vector, axes[2])


@finite_helper
def _average(running: Doubles, vector: Vector, share: float) -> Vector:
    """Moves a `running` mean towards `vector`, and returns it."""
    mean = _mix((running[0], running[1], running[2]), vector, share)
    running[0], running[1], running[2] = mean
    return mean


@finite_helper
def _vertical(pose: Floats, shoulders: Vector, hips: Vector, states: Records) -> Vector:
    """Which way is up, learned from how the person stands, so that a tilted sensor does no harm."""
    state = states[0]
    knees = _mix(_at(pose, _LEFT_KNEE), _at(pose, _RIGHT_KNEE), 0.5)
    ankles = _mix(_at(pose, _LEFT_ANKLE), _at(pose, _RIGHT_ANKLE), 0.5)
    bones = _length(_minus(shoulders, hips)) + _length(_minus(hips, knees))
    bones += _length(_minus(knees, ankles))
    whole = _minus(shoulders, ankles)
    share = 0.0
    if _length(whole) > _STRAIGHT * bones and _unit(whole)[1] > _STEEPEST:
        state.stood += 1
        share = max(1 / state.stood, _ADAPTING)
    up = _average(state.up, _unit(whole), share)
    return _unit(up) if state.stood else (0.0, 1.0, 0.0)


@finite_lean_kernel
def compute(states: Records, out: Floats, pose: Floats) -> None:
    """Writes the `CHANNELS` of the next pose. `states` is an `initial_state` at first."""
    state = states[0]
    state.seen += 1
    first = state.seen == 1
    shoulders = _mix(_at(pose, _LEFT_SHOULDER), _at(pose, _RIGHT_SHOULDER), 0.5)
    hips = _mix(_at(pose, _LEFT_HIP), _at(pose, _RIGHT_HIP), 0.5)
    spine = _minus(shoulders, hips)
    collar = _minus(_at(pose, _RIGHT_SHOULDER), _at(pose, _LEFT_SHOULDER))
    belt = _minus(_at(pose, _RIGHT_HIP), _at(pose, _LEFT_HIP))

    frame = _length(collar) + _length(spine)
    for joint in (_LEFT_SHOULDER, _LEFT_SHOULDER + 1, _RIGHT_SHOULDER, _RIGHT_SHOULDER + 1):
        frame += _length(_minus(_at(pose, joint + 1), _at(pose, joint)))
    state.size += max(1 / state.seen, _ADAPTING) * (frame / _ARMS_IN_FRAME - state.size)
    scale = 1 / state.size

    up = _vertical(pose, shoulders, hips, states)
    across = _average(state.across, _mix(collar, belt, 0.5), 1.0 if first else _TURNING)
    level = _axes(across, up)
    leaning = _axes(across, _unit(_mix(up, _unit(spine), 0.5)))

    for shoulder, at in ((_LEFT_SHOULDER, LEFT_ARM), (_RIGHT_SHOULDER, RIGHT_ARM)):
        elbow, wrist = _at(pose, shoulder + 1), _at(pose, shoulder + 2)
        _put(out, at, _unit(_minus(elbow, _at(pose, shoulder))), leaning, _MINOR)
        _put(out, at + 3, _unit(_minus(wrist, elbow)), leaning, _MINOR)
        _put(out, at + WRIST, _minus(wrist, shoulders), leaning, scale)
        out[at + WRIST + 3] = scale * _length(_minus(wrist, _at(pose, _HEAD)))
    hands = _minus(_at(pose, _RIGHT_WRIST), _at(pose, _LEFT_WRIST))
    _put(out, _HANDS, hands, leaning, _MINOR * scale)
    out[HANDS + 3] = scale * _length(hands)

    height = 0.0
    for hip, at in ((_LEFT_HIP, LEFT_LEG), (_RIGHT_HIP, RIGHT_LEG)):
        knee, ankle = _at(pose, hip + 1), _at(pose, hip + 2)
        _put(out, at, _unit(_minus(knee, _at(pose, hip))), level, 1.0)
        _put(out, at + 3, _unit(_minus(ankle, knee)), level, _MINOR)
        height = max(height, _dot(_minus(shoulders, ankle), up))

    centre = _mix(shoulders, hips, 0.5)
    step = _minus(centre, _average(state.centre, centre, 1.0 if first else 0.0))
    _average(state.centre, centre, 1.0)
    scale_step = scale / max(1.0, RATE * scale * _length(step) / _TOP_SPEED)
    state.level = (1 - _LEVELLING) * state.level + scale_step * _dot(step, up)
    _put(out, _TRUNK, _unit(spine), level, _LEAN)
    out[TRUNK + 3] = _dot(_unit(collar), level[2])
    out[TRUNK + 4] = _MINOR * scale * height
    out[TRUNK + 5] = _LEAN * state.level

    pace = _PACE * RATE * scale_step
    _put(out, _MOTION, step, level, pace)
    out[MOTION + 1] *= 2
    out[MOTION + 3] = math.hypot(out[MOTION], out[MOTION + 2])

    room = _axes((1.0, 0.0, 0.0), up)
    out[COURSE], out[COURSE + 1] = pace * _dot(step, room[0]), pace * _dot(step, room[2])
    out[SEEN_FACING] = _dot(_unit(collar), room[0])
    out[SEEN_FACING + 1] = _dot(_unit(collar), room[2])
    _put(out, _SEEN_BODY, _minus(_at(pose, _LEFT_ANKLE), hips), room, scale)
    _put(out, SEEN_BODY + 3, _minus(_at(pose, _RIGHT_ANKLE), hips), room, scale)
    _put(out, SEEN_BODY + 6, _unit(spine), room, _LEAN)
    _put(out, SEEN_BODY + 9, _unit(belt), room, 1.0)


def initial_state() -> Records:
    return np.zeros(1, _STATE)


@finite_lean_kernel
def _compute_all(poses: Floats, states: Records, out: Floats) -> None:
    for index in range(len(poses)):
        compute(states, out[index], poses[index])


def descriptors_of(poses: Floats) -> Floats:
    """(n, CHANNELS) for a whole sequence of (n, 15, 3) poses."""
    out = np.empty((len(poses), CHANNELS), np.float32)
    _compute_all(poses, initial_state(), out)
    return out

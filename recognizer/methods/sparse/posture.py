"""The canonical pose: a body in numbers that do not depend on its place or size.

Most do not depend on its heading either. They come from bone directions and from the joints that
all trackers agree on. Stored models depend on every detail here.
"""

import math

import numpy as np

from recognizer.core.body import (
    HEAD,
    LEFT_ANKLE,
    LEFT_HIP,
    LEFT_KNEE,
    LEFT_SHOULDER,
    LEFT_WRIST,
    RIGHT_ANKLE,
    RIGHT_HIP,
    RIGHT_KNEE,
    RIGHT_SHOULDER,
    RIGHT_WRIST,
)
from recognizer.core.compiled import Doubles, Floats, finite_kernel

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

_SEEN, _STOOD, _SIZE, _LEVEL = range(4)  # fields of the memory
_ACROSS, _UP, _CENTRE = 4, 7, 10  # its vectors
MEMORY = 13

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


@finite_kernel
def _at(pose: Floats, joint: int) -> Vector:
    return np.float64(pose[joint, 0]), np.float64(pose[joint, 1]), np.float64(pose[joint, 2])


@finite_kernel
def _minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@finite_kernel
def _mix(a: Vector, b: Vector, share: float) -> Vector:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2])


@finite_kernel
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@finite_kernel
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@finite_kernel
def _length(a: Vector) -> float:
    return math.sqrt(_dot(a, a)) + _TINY


@finite_kernel
def _unit(a: Vector) -> Vector:
    scale = 1 / _length(a)
    return a[0] * scale, a[1] * scale, a[2] * scale


@finite_kernel
def _axes(across: Vector, up: Vector) -> Axes:
    """Right, up and back."""
    back = _unit(_cross(across, up))
    return _cross(up, back), up, back


@finite_kernel
def _put(out: Floats, at: int, vector: Vector, axes: Axes, weight: float) -> None:
    out[at] = weight * _dot(vector, axes[0])
    out[at + 1] = weight * _dot(vector, axes[1])
    out[at + 2] = weight * _dot(vector, axes[2])


@finite_kernel
def _remember(memory: Doubles, at: int, vector: Vector, share: float) -> Vector:
    mean = _mix((memory[at], memory[at + 1], memory[at + 2]), vector, share)
    memory[at], memory[at + 1], memory[at + 2] = mean
    return mean


@finite_kernel
def _vertical(pose: Floats, shoulders: Vector, hips: Vector, memory: Doubles) -> Vector:
    """Which way is up, learned from how the person stands, so that a tilted sensor does no harm."""
    knees = _mix(_at(pose, LEFT_KNEE), _at(pose, RIGHT_KNEE), 0.5)
    ankles = _mix(_at(pose, LEFT_ANKLE), _at(pose, RIGHT_ANKLE), 0.5)
    bones = _length(_minus(shoulders, hips)) + _length(_minus(hips, knees))
    bones += _length(_minus(knees, ankles))
    whole = _minus(shoulders, ankles)
    share = 0.0
    if _length(whole) > _STRAIGHT * bones and _unit(whole)[1] > _STEEPEST:
        memory[_STOOD] += 1
        share = max(1 / memory[_STOOD], _ADAPTING)
    up = _remember(memory, _UP, _unit(whole), share)
    return _unit(up) if memory[_STOOD] else (0.0, 1.0, 0.0)


@finite_kernel
def describe(pose: Floats, memory: Doubles, out: Floats) -> None:
    """Writes the `CHANNELS` of the next pose. `memory` is `MEMORY` zeros for a new person."""
    memory[_SEEN] += 1
    first = memory[_SEEN] == 1
    shoulders = _mix(_at(pose, LEFT_SHOULDER), _at(pose, RIGHT_SHOULDER), 0.5)
    hips = _mix(_at(pose, LEFT_HIP), _at(pose, RIGHT_HIP), 0.5)
    spine = _minus(shoulders, hips)
    collar = _minus(_at(pose, RIGHT_SHOULDER), _at(pose, LEFT_SHOULDER))
    belt = _minus(_at(pose, RIGHT_HIP), _at(pose, LEFT_HIP))

    frame = _length(collar) + _length(spine)
    for joint in (LEFT_SHOULDER, LEFT_SHOULDER + 1, RIGHT_SHOULDER, RIGHT_SHOULDER + 1):
        frame += _length(_minus(_at(pose, joint + 1), _at(pose, joint)))
    memory[_SIZE] += max(1 / memory[_SEEN], _ADAPTING) * (frame / _ARMS_IN_FRAME - memory[_SIZE])
    scale = 1 / memory[_SIZE]

    up = _vertical(pose, shoulders, hips, memory)
    across = _remember(memory, _ACROSS, _mix(collar, belt, 0.5), 1.0 if first else _TURNING)
    level = _axes(across, up)
    leaning = _axes(across, _unit(_mix(up, _unit(spine), 0.5)))

    for shoulder, at in ((LEFT_SHOULDER, LEFT_ARM), (RIGHT_SHOULDER, RIGHT_ARM)):
        elbow, wrist = _at(pose, shoulder + 1), _at(pose, shoulder + 2)
        _put(out, at, _unit(_minus(elbow, _at(pose, shoulder))), leaning, _MINOR)
        _put(out, at + 3, _unit(_minus(wrist, elbow)), leaning, _MINOR)
        _put(out, at + WRIST, _minus(wrist, shoulders), leaning, scale)
        out[at + WRIST + 3] = scale * _length(_minus(wrist, _at(pose, HEAD)))
    hands = _minus(_at(pose, RIGHT_WRIST), _at(pose, LEFT_WRIST))
    _put(out, HANDS, hands, leaning, _MINOR * scale)
    out[HANDS + 3] = scale * _length(hands)

    height = 0.0
    for hip, at in ((LEFT_HIP, LEFT_LEG), (RIGHT_HIP, RIGHT_LEG)):
        knee, ankle = _at(pose, hip + 1), _at(pose, hip + 2)
        _put(out, at, _unit(_minus(knee, _at(pose, hip))), level, 1.0)
        _put(out, at + 3, _unit(_minus(ankle, knee)), level, _MINOR)
        height = max(height, _dot(_minus(shoulders, ankle), up))

    centre = _mix(shoulders, hips, 0.5)
    step = _minus(centre, _remember(memory, _CENTRE, centre, 1.0 if first else 0.0))
    _remember(memory, _CENTRE, centre, 1.0)
    scale_step = scale / max(1.0, RATE * scale * _length(step) / _TOP_SPEED)
    memory[_LEVEL] = (1 - _LEVELLING) * memory[_LEVEL] + scale_step * _dot(step, up)
    _put(out, TRUNK, _unit(spine), level, _LEAN)
    out[TRUNK + 3] = _dot(_unit(collar), level[2])
    out[TRUNK + 4] = _MINOR * scale * height
    out[TRUNK + 5] = _LEAN * memory[_LEVEL]

    pace = _PACE * RATE * scale_step
    _put(out, MOTION, step, level, pace)
    out[MOTION + 1] *= 2
    out[MOTION + 3] = math.hypot(out[MOTION], out[MOTION + 2])

    room = _axes((1.0, 0.0, 0.0), up)
    out[COURSE], out[COURSE + 1] = pace * _dot(step, room[0]), pace * _dot(step, room[2])
    out[SEEN_FACING] = _dot(_unit(collar), room[0])
    out[SEEN_FACING + 1] = _dot(_unit(collar), room[2])
    _put(out, SEEN_BODY, _minus(_at(pose, LEFT_ANKLE), hips), room, scale)
    _put(out, SEEN_BODY + 3, _minus(_at(pose, RIGHT_ANKLE), hips), room, scale)
    _put(out, SEEN_BODY + 6, _unit(spine), room, _LEAN)
    _put(out, SEEN_BODY + 9, _unit(belt), room, 1.0)

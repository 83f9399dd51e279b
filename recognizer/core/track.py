"""Turns one person's frames, as irregular and patchy as they come, into whole poses at one rate."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from recognizer.core.body import (
    AT_REST,
    HEAD,
    JOINT_COUNT,
    LEFT_ANKLE,
    LEFT_ELBOW,
    LEFT_HIP,
    LEFT_KNEE,
    LEFT_SHOULDER,
    LEFT_WRIST,
    NECK,
    RIGHT_ANKLE,
    RIGHT_ELBOW,
    RIGHT_HIP,
    RIGHT_KNEE,
    RIGHT_SHOULDER,
    RIGHT_WRIST,
    TORSO,
)
from recognizer.core.compiled import (
    Doubles,
    Floats,
    Ints,
    Records,
    helper,
    lean_kernel,
)

LOST_AFTER = 0.75
"""Seconds without a usable frame after which a person is gone. Shorter gaps are interpolated."""

UNUSABLE = -1

_FARTHEST = 1e5  # a coordinate beyond this is garbage in any unit
_FEWEST_JOINTS = 3
_MICROSECONDS = 1e6
_SETTLE = 0.5  # seconds in which a hidden limb sinks back to rest
_EARLY = 0.1  # of a period: a frame this much before a tick serves it, so rounding delays nothing
_JUMP, _TOP_SPEED = 0.6, 12.0  # the most that a trunk moves, in its lengths: at once, and a second
_GLITCH = 0.1  # seconds for which a flip or jump is disbelieved
_RECENT = 0.5  # seconds over which recent movement is summed

_STATE = np.dtype(
    [
        ("origin", "f8"),  # the time of the first pose
        ("ticks", "f8"),  # poses made so far
        ("time", "f8"),  # of the last usable frame; NaN before the first
        ("now", "f4", (JOINT_COUNT, 3)),  # the frame that is being taken
        ("before", "f4", (JOINT_COUNT, 3)),  # the last usable one
        ("recent_movement", "f8", (JOINT_COUNT,)),
        ("total_movement", "f8", (JOINT_COUNT,)),
    ]
)

# Parents come before their children.
_HANGING = np.array(
    [
        *[(HEAD, NECK), (LEFT_HIP, LEFT_SHOULDER), (RIGHT_HIP, RIGHT_SHOULDER)],
        *[(LEFT_ELBOW, LEFT_SHOULDER), (LEFT_WRIST, LEFT_ELBOW)],
        *[(RIGHT_ELBOW, RIGHT_SHOULDER), (RIGHT_WRIST, RIGHT_ELBOW)],
        *[(LEFT_KNEE, LEFT_HIP), (LEFT_ANKLE, LEFT_KNEE)],
        *[(RIGHT_KNEE, RIGHT_HIP), (RIGHT_ANKLE, RIGHT_KNEE)],
    ]
)
_TRUNK = np.array([LEFT_SHOULDER, RIGHT_SHOULDER, LEFT_HIP, RIGHT_HIP, NECK, TORSO])


@helper
def gather(joints: Floats, joint_map: Ints, pose: Floats) -> int:
    """Maps a sensor's joints onto ours, NaN where missing. Returns how many are there."""
    found = 0
    for joint in range(JOINT_COUNT):
        x = y = z = 0.0
        count = 0
        for slot in range(joint_map.shape[1]):
            given = joint_map[joint, slot]
            if given < 0:
                break
            size = abs(joints[given, 0]) + abs(joints[given, 1]) + abs(joints[given, 2])
            if not 0 < size < _FARTHEST:  # sensors write zeros for what they do not see
                count = 0
                break
            x += joints[given, 0]
            y += joints[given, 1]
            z += joints[given, 2]
            count += 1
        share = 1 / count if count else np.nan
        pose[joint, 0], pose[joint, 1], pose[joint, 2] = x * share, y * share, z * share
        found += count > 0
    return found


@helper
def _complete(pose: Floats, before: Floats, kept: float) -> bool:
    """Fills missing joints: the trunk moves as one, and limbs keep `kept` of their last posture."""
    for axis in range(3):
        shift, seen = 0.0, 0
        for joint in _TRUNK:
            if not math.isnan(pose[joint, axis]):
                shift += pose[joint, axis] - before[joint, axis]
                seen += 1
        if not seen:
            return False
        for joint in (LEFT_SHOULDER, RIGHT_SHOULDER, NECK, TORSO):
            if math.isnan(pose[joint, axis]):
                pose[joint, axis] = before[joint, axis] + shift / seen
        for row in range(len(_HANGING)):
            joint, parent = _HANGING[row, 0], _HANGING[row, 1]
            if math.isnan(pose[joint, axis]):
                last = before[joint, axis] - before[parent, axis]
                rest = AT_REST[joint, axis] - AT_REST[parent, axis]
                pose[joint, axis] = pose[parent, axis] + kept * last + (1 - kept) * rest
    return True


@helper
def _is_glitch(pose: Floats, before: Floats, elapsed: float) -> bool:
    """Whether the body has turned about or jumped faster than a person can."""
    facing = moved = trunk = 0.0
    for axis in range(3):
        facing += (pose[RIGHT_SHOULDER, axis] - pose[LEFT_SHOULDER, axis]) * (
            before[RIGHT_SHOULDER, axis] - before[LEFT_SHOULDER, axis]
        )
        moved += (pose[TORSO, axis] - before[TORSO, axis]) ** 2
        trunk += (before[LEFT_SHOULDER, axis] - before[LEFT_HIP, axis]) ** 2
    return facing < 0 or moved > trunk * max(_JUMP, _TOP_SPEED * elapsed) ** 2


@helper
def _since(time: float, earlier: float) -> float:
    """In whole microseconds, so that it is the same after weeks as in a run's first minute."""
    return float(np.rint((time - earlier) * _MICROSECONDS)) / _MICROSECONDS


@lean_kernel
def update(
    rate: float, states: Records, poses: Floats, time: float, joints: Floats, joint_map: Ints
) -> int:
    """`Track.update`, for kernels. `states` is the track's `state`."""
    state = states[0]
    now, before = state.now, state.before
    fresh = math.isnan(state.time)
    elapsed = 0.0 if fresh else _since(time, state.time)
    found = gather(joints, joint_map, now)
    if found < _FEWEST_JOINTS:
        return UNUSABLE
    if found < JOINT_COUNT and not _complete(now, before, math.exp(-elapsed / _SETTLE)):
        return UNUSABLE
    if fresh:
        state.origin, state.ticks = time, 0
    elif elapsed < _GLITCH and _is_glitch(now, before, elapsed):
        return 0

    count = 0
    while count < len(poses):
        ahead = _since(time, state.origin) - state.ticks / rate
        if ahead < -_EARLY / rate:
            break
        back = np.float32(min(max(ahead / elapsed, 0.0), 1.0) if elapsed > 0 else 0.0)
        for joint in range(JOINT_COUNT):
            for axis in range(3):
                step = now[joint, axis] - before[joint, axis]
                poses[count, joint, axis] = now[joint, axis] - back * step
        state.ticks += 1
        count += 1

    fade = math.exp(-elapsed / _RECENT)
    for joint in range(JOINT_COUNT):
        squared = 0.0
        for axis in range(3):
            squared += (now[joint, axis] - before[joint, axis]) ** 2
            before[joint, axis] = now[joint, axis]
        effort = squared / elapsed if elapsed > 0 else 0.0
        state.recent_movement[joint] = fade * state.recent_movement[joint] + effort
        state.total_movement[joint] += effort
    state.time = time
    return count


class Track:
    """One person between two long gaps.

    Attributes:
        update: Takes a time, a body's joints and their `standard_sources`. Returns how many
            poses it has written, or `UNUSABLE`.
        poses: (n, 15, 3).
        pose: (15, 3) as last seen.
        recent_movement: (15,) each joint's squared speed, summed over the last half second or so.
        total_movement: (15,) the same, summed since the track began.
    """

    __slots__ = ("pose", "poses", "recent_movement", "state", "total_movement", "update")

    def __init__(self, rate: float) -> None:
        self.state = np.zeros(1, _STATE)
        self.state["time"], self.state["before"] = np.nan, AT_REST
        self.pose: Floats = self.state["before"][0]
        self.recent_movement: Doubles = self.state["recent_movement"][0]
        self.total_movement: Doubles = self.state["total_movement"][0]
        self.poses = np.empty((math.ceil((LOST_AFTER + _GLITCH) * rate) + 2, JOINT_COUNT, 3), "f4")
        self.update: Callable[[float, Floats, Ints], int] = partial(
            update, float(rate), self.state, self.poses
        )

    @property
    def start(self) -> float:
        """The time of the first pose."""
        return float(self.state["origin"][0])

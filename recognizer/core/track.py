"""Turns one person's frames, as irregular and patchy as they come, into whole poses at one rate."""

import math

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
from recognizer.core.compiled import Doubles, Floats, Ints, kernel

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
_LIVELY = 0.5  # seconds over which recent movement is summed

_ORIGIN, _TICKS, _TIME = range(3)  # fields of a clock
_NOW, _BEFORE = range(2)  # rows of the held poses
_RECENT, _TOTAL = range(2)  # rows of the movement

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


@kernel
def _gather(joints: Floats, sources: Ints, pose: Floats) -> int:
    """Maps a sensor's joints onto ours, NaN where missing. Returns how many are there."""
    found = 0
    for joint in range(JOINT_COUNT):
        x = y = z = 0.0
        count = 0
        for slot in range(sources.shape[1]):
            source = sources[joint, slot]
            if source < 0:
                break
            size = abs(joints[source, 0]) + abs(joints[source, 1]) + abs(joints[source, 2])
            if not 0 < size < _FARTHEST:  # sensors write zeros for what they do not see
                count = 0
                break
            x += joints[source, 0]
            y += joints[source, 1]
            z += joints[source, 2]
            count += 1
        share = 1 / count if count else np.nan
        pose[joint, 0], pose[joint, 1], pose[joint, 2] = x * share, y * share, z * share
        found += count > 0
    return found


@kernel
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


@kernel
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


@kernel
def _since(time: float, earlier: float) -> float:
    """In whole microseconds, so that it is the same after weeks as in a source's first minute."""
    return float(np.rint((time - earlier) * _MICROSECONDS)) / _MICROSECONDS


@kernel
def advance(
    time: float,
    joints: Floats,
    sources: Ints,
    rate: float,
    clock: Doubles,
    held: Floats,
    movement: Doubles,
    poses: Floats,
) -> int:
    now, before = held[_NOW], held[_BEFORE]
    fresh = math.isnan(clock[_TIME])
    elapsed = 0.0 if fresh else _since(time, clock[_TIME])
    found = _gather(joints, sources, now)
    if found < _FEWEST_JOINTS:
        return UNUSABLE
    if found < JOINT_COUNT and not _complete(now, before, math.exp(-elapsed / _SETTLE)):
        return UNUSABLE
    if fresh:
        clock[_ORIGIN], clock[_TICKS] = time, 0
    elif elapsed < _GLITCH and _is_glitch(now, before, elapsed):
        return 0

    count = 0
    while count < len(poses):
        ahead = _since(time, clock[_ORIGIN]) - clock[_TICKS] / rate
        if ahead < -_EARLY / rate:
            break
        back = np.float32(min(max(ahead / elapsed, 0.0), 1.0) if elapsed > 0 else 0.0)
        for joint in range(JOINT_COUNT):
            for axis in range(3):
                step = now[joint, axis] - before[joint, axis]
                poses[count, joint, axis] = now[joint, axis] - back * step
        clock[_TICKS] += 1
        count += 1

    fade = math.exp(-elapsed / _LIVELY)
    for joint in range(JOINT_COUNT):
        squared = 0.0
        for axis in range(3):
            squared += (now[joint, axis] - before[joint, axis]) ** 2
            before[joint, axis] = now[joint, axis]
        effort = squared / elapsed if elapsed > 0 else 0.0
        movement[_RECENT, joint] = fade * movement[_RECENT, joint] + effort
        movement[_TOTAL, joint] += effort
    clock[_TIME] = time
    return count


class Track:
    """One person between two long gaps.

    Attributes:
        poses: (n, 15, 3); `advance` says how many of them it has just written.
    """

    __slots__ = ("_clock", "_held", "_movement", "_rate", "poses")

    def __init__(self, rate: float) -> None:
        self._rate = float(rate)
        self._clock = np.full(3, np.nan)
        self._held = np.stack([AT_REST, AT_REST])
        self._movement = np.zeros((2, JOINT_COUNT))
        self.poses = np.empty((math.ceil((LOST_AFTER + _GLITCH) * rate) + 2, JOINT_COUNT, 3), "f4")

    def advance(self, time: float, joints: Floats, sources: Ints) -> int:
        """Takes a body's `joints` and their `standard_sources`; counts new poses, or `UNUSABLE`."""
        return advance(
            time, joints, sources, self._rate, self._clock, self._held, self._movement, self.poses
        )

    @property
    def state(self) -> tuple[Doubles, Floats, Doubles]:
        """For a kernel that calls `advance` itself."""
        return self._clock, self._held, self._movement

    @property
    def start(self) -> float:
        """The time of the first pose."""
        return float(self._clock[_ORIGIN])

    @property
    def pose(self) -> Floats:
        """(15, 3) as last seen."""
        pose: Floats = self._held[_BEFORE]
        return pose

    @property
    def recent_movement(self) -> Doubles:
        """(15,) each joint's squared speed, summed over the last half second or so."""
        recent: Doubles = self._movement[_RECENT]
        return recent

    @property
    def total_movement(self) -> Doubles:
        """(15,) the same, summed since the track began."""
        total: Doubles = self._movement[_TOTAL]
        return total

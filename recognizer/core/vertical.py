"""Finds which way is up for one sensor, however it is mounted, from how people stand.

Somebody who lies before a level sensor can look just like somebody who stands before one on its
side. So a straight body that is far from upright turns the vertical only if it *walks*, or if it
*stands at ease*: facing the sensor, with both arms hanging, and with the sensor at a possible
height above its feet. If a person could lie or recline that way, it must move as well.
Once the vertical is known, only a longer walk changes it.
"""

import math

import numpy as np

from recognizer.core.body import (
    JOINT_COUNT,
    TORSO,
)
from recognizer.core.compiled import (
    Doubles,
    Floats,
    Ints,
    Records,
    lean_kernel,
)
from recognizer.core.stance import (
    ANKLES,
    HIPS,
    KNEES,
    SHOULDERS,
    WRISTS,
    Vector,
    across,
    cos,
    cosine,
    inner,
    line,
    pair,
)
from recognizer.core.track import LOST_AFTER, gather

UP: Vector = (0.0, 1.0, 0.0)

_PERIOD = 0.09  # seconds between two looks, at least
_SETTLED_PERIOD = 0.19  # once the vertical is known
_LEVEL = cos(35)  # a sensor within this is left as it is: the methods allow for such a tilt
_KNEES_AND_HIPS = cos(30)  # of a straight body, between any two of trunk, thighs and shins
_STEADY = cos(15)  # of the body's axis, within a bout
_SAME_HEADING = cos(60)  # of somebody who walks, and does not roll
_STRIDE = 0.12  # metres by which one ankle leads
_FIRST_WALK, _LATER_WALK = (0.6, 2), (1.5, 4)  # metres and steps
_SETTING_OFF = 0.15  # metres
_LOOKS = 4  # at a body that stands, before it is believed
_HANGING, _LIFTED = cos(35), cos(60)  # of an arm
_BENT = cos(45)  # at the hips
_SQUARE = cos(82)  # of the shoulders' line to the body's axis
_FACING = cos(50)
_LOWEST, _HIGHEST = 0.25, 4.0  # metres from the floor to a sensor
_ON_THE_FLOOR = -0.7  # the y of a torso that lies before a level sensor
_PATIENCE = 3.0  # seconds for which a bout leaves the vertical in doubt
_ADAPTING = 0.01  # the weight of the newest look in the mean of how people stand

_LEFT_ARM, _RIGHT_ARM = zip(WRISTS, SHOULDERS, strict=True)
_TORSO = pair(TORSO, TORSO)

_NOTHING, _DOUBT, _STANDS, _WALKS = range(4)  # what one look shows

_BOUT = np.dtype(  # a period in which a person, whenever straight, points the same way
    [
        ("began", "f8"),
        ("looks", "f8"),
        ("at_ease", "f8"),  # looks
        ("moved", "?"),  # since it was at ease
        ("axis", "f8", (3,)),  # the mean, from the ankles to the shoulders
        ("origin", "f8", (3,)),  # where the torso set off
        ("collar", "f8", (3,)),  # the shoulders' line then
        ("steps", "f8"),
        ("lead", "f8"),  # metres by which the left ankle led at the last step
        ("pose", "f4", (JOINT_COUNT, 3)),
    ]
)


@lean_kernel
def _look(time: float, joints: Floats, joint_map: Ints, known: bool, bouts: Records) -> int:
    bout = bouts[0]
    pose = bout.pose
    gather(joints, joint_map, pose)
    trunk = line(pose, HIPS, SHOULDERS)
    thighs = line(pose, KNEES, HIPS)
    shins = line(pose, ANKLES, KNEES)
    whole = line(pose, ANKLES, SHOULDERS)
    collar = across(pose, SHOULDERS)
    left = cosine(across(pose, _LEFT_ARM), whole)
    right = cosine(across(pose, _RIGHT_ARM), whole)
    moves = min(left, right) < _LIFTED or cosine(trunk, thighs) < _BENT
    bout.moved |= moves and bout.at_ease >= _LOOKS
    if not (
        cosine(trunk, thighs) > _KNEES_AND_HIPS
        and cosine(thighs, shins) > _KNEES_AND_HIPS
        and cosine(trunk, shins) > _KNEES_AND_HIPS
    ):
        return _NOTHING

    axis, origin = bout.axis, bout.origin
    if not cosine(whole, (axis[0], axis[1], axis[2])) > _STEADY:
        bout.began, bout.looks, bout.at_ease, bout.moved = time, 0, 0, False
    bout.looks += 1
    turned = not cosine(collar, (bout.collar[0], bout.collar[1], bout.collar[2])) > _SAME_HEADING
    height = math.sqrt(inner(whole, whole))
    for at in range(3):
        axis[at] += (whole[at] / height - axis[at]) / bout.looks
        if turned or bout.looks == 1:
            origin[at], bout.collar[at], bout.steps, bout.lead = pose[TORSO, at], collar[at], 0, 0
    x, y, z = up = axis[0], axis[1], axis[2]

    torso = np.float64(pose[TORSO, 0]), np.float64(pose[TORSO, 1]), np.float64(pose[TORSO, 2])
    way = torso[0] - origin[0], torso[1] - origin[1], torso[2] - origin[2]
    rise = inner(way, up)
    way = way[0] - rise * x, way[1] - rise * y, way[2] - rise * z
    travel = math.sqrt(inner(way, way))
    lead = -inner(across(pose, ANKLES), way) / travel
    if travel > _SETTING_OFF and abs(lead) > _STRIDE and lead * bout.lead <= 0:
        bout.steps, bout.lead = bout.steps + 1, lead
    metres, steps = _LATER_WALK if known else _FIRST_WALK
    if travel > metres and bout.steps >= steps:
        return _WALKS
    if known or y > _LEVEL:
        return _STANDS if bout.looks >= _LOOKS else _NOTHING

    feet = inner(torso, up) - inner(line(pose, ANKLES, _TORSO), up)
    bout.at_ease += (
        left > _HANGING
        and right > _HANGING
        and abs(cosine(collar, up)) < _SQUARE
        and cosine(collar, (y, -x, 0.0)) > _FACING
        and _LOWEST < -feet < _HIGHEST
        and (abs(y) > 0.5 or torso[1] > _ON_THE_FLOOR)
    )
    nobody_lies_so = y < -0.7 or (y > 0.45 and z < -0.45)  # head down, or leaning to the sensor
    if bout.at_ease >= _LOOKS and (bout.moved or nobody_lies_so):
        return _STANDS
    hopeful = bout.at_ease > 0 or travel > _SETTING_OFF
    return _DOUBT if hopeful and time - bout.began < _PATIENCE else _NOTHING


def _levelling(up: Doubles) -> Floats:
    """The matrix that makes `up` the y axis, and keeps z as near as it can to the sensor's own."""
    right = np.cross(up, (0, 0, 1))
    if np.linalg.norm(right) < 0.2:  # the sensor looks straight down
        right = np.cross(up, np.cross((1, 0, 0), up))
    axes = np.array([right, up, np.cross(right, up)])
    return np.ascontiguousarray((axes / np.linalg.norm(axes, axis=1)[:, None]).T, np.float32)


def turned(joints: Floats, turn: Floats) -> Floats:
    """`joints`, (..., 3), as a level sensor in the same place would see them."""
    with np.errstate(all="ignore"):  # a missing joint may be any garbage
        return joints @ turn


class Vertical:
    """Of one source.

    Attributes:
        due: The time from which it wants to `see` a frame again.
        turn: (3, 3), for `turned`. None for a sensor that is about level.
        up: Which way is up after that turn, to within a few degrees.
        known: Whether anybody has shown it yet.
        in_doubt: Whether somebody may be about to show that the sensor is not level.
    """

    def __init__(self) -> None:
        self.due = -math.inf
        self.turn: Floats | None = None
        self.up = UP
        self.known = self.in_doubt = False
        self._looks = 0
        self._bouts: dict[int, tuple[float, Records]] = {}

    def see(
        self, time: float, ids: tuple[int, ...], joints: Floats, joint_map: Ints, floor: bool
    ) -> bool:
        """Takes a frame as the sensor gave it, and returns whether `turn` has changed.

        A sensor that gives its `floor` has levelled the frame itself.
        """
        self.due = time + (_SETTLED_PERIOD if self.known else _PERIOD)
        before, self.in_doubt = self.turn, False
        if floor:
            self.turn, self.up, self.known = None, UP, True
            return before is not None
        bouts = self._bouts
        for slot, key in enumerate(ids):
            seen, bout = bouts.get(key) or (-math.inf, _NO_BOUT)
            if time - seen > LOST_AFTER:
                bout = np.zeros(1, _BOUT)
            bouts[key] = time, bout
            shown = _look(time, joints[slot], joint_map, self.known, bout)
            if shown == _DOUBT:
                self.in_doubt = True
            elif shown != _NOTHING:
                self._believe(bout["axis"][0], may_turn=shown == _WALKS or not self.known)
        if len(bouts) > len(ids):
            self._bouts = {key: kept for key, kept in bouts.items() if time - kept[0] <= LOST_AFTER}
        return self.turn is not before

    def _believe(self, axis: Doubles, may_turn: bool) -> None:
        x, y, z = (axis if self.turn is None else axis @ self.turn).tolist()
        if y > _LEVEL:
            self._looks += 1
            share = max(1 / self._looks, _ADAPTING)
            a, b, c = self.up
            self.up = a + share * (x - a), b + share * (y - b), c + share * (z - c)
        elif may_turn:
            self.turn = None if axis[1] > _LEVEL else _levelling(axis)
            self.up, self._looks = UP, 0
        self.known = True


_NO_BOUT = np.zeros(0, _BOUT)

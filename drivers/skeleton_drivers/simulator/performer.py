"""One simulated person, who plans movement as key poses and then acts it out."""

import math
from collections.abc import Sequence
from typing import Literal, TypeVar

import numpy as np

from skeleton_drivers.examples import UNSURE, Span
from skeleton_drivers.layouts import STANDARD
from skeleton_drivers.simulator import pose
from skeleton_drivers.simulator.body import Body
from skeleton_drivers.simulator.pose import Floats
from skeleton_drivers.simulator.repertoire import PASTIMES, RESTS, STYLES, Style
from skeleton_drivers.simulator.tracker import Tracker

Hand = Literal["right", "left", "either"]
Point = tuple[float, float]
_Option = TypeVar("_Option")

# How far each channel strays from key to key: nobody repeats a movement exactly or stands frozen.
_WAVER = np.zeros(pose.CHANNELS)
_WAVER[pose.ARMS] = (0.012, 0.006, 0.015, 2.0) * 2
_WAVER[pose.PELVIS] = (0.005, 0.0, 0.004)
_WAVER[pose.LEAN : pose.NOD + 1] = (0.6, 0.4, 1.0, 2.0)
_TIMING_WAVER = 0.06
_WAVER_SECONDS = 1.2
_UNSEEN_SHARE = 0.12
"""How much of a movement's first and last stretch is too slow to see."""
_MIRROR_IMAGES = {"swipe_left": "swipe_right", "swipe_right": "swipe_left"}
_PLAIN_ARMS_SHARE = 0.5
_TURN_DEGREES_PER_SECOND = 140
_WALK_METRES = 1.8
_RAMP_SECONDS = 0.6


class Performer:
    """Plans movements one after another; `act` gives the frames of all that is planned.

    Unless `varied`, they use the plainest style and rest, in front of a good sensor.

    Attributes:
        time: Seconds planned so far.
        spans: The actions and gestures planned since the last `act`.
        fallen: Whether they lie on the floor, as they do from a fall until their next movement.
    """

    def __init__(
        self,
        rng: np.random.Generator,
        rate: float,
        position: Point,
        heading: float = 0.0,
        *,
        seated: bool = False,
        varied: bool = False,
    ) -> None:
        self.time = 0.0
        self.spans: list[Span] = []
        self.seated, self.fallen = seated, False
        self._rng, self._rate, self._varied, self._home = rng, rate, varied, position
        self._body = Body.draw(rng)
        self._tracker = Tracker.draw(rng, seated) if varied else Tracker()
        self._rest = self._draw_rest(np.array([*position, heading]))
        self._key_times: list[Floats] = [np.zeros(1)]
        self._keys = [self._rest[None]]
        self._frames = 0

    @property
    def position(self) -> Point:
        """x and z in metres."""
        return float(self._rest[pose.X]), float(self._rest[pose.Z])

    @property
    def heading(self) -> float:
        """Degrees to their right of facing the sensor."""
        return float(self._rest[pose.HEADING])

    def styles(self, name: str) -> list[Style]:
        """The ways to do a movement without first sitting down or standing up."""
        return [style for style in STYLES[name] if style.posture in ("any", self._posture)]

    def do(self, name: str, hand: Hand = "either", speed: float = 1.0) -> None:
        """Does one movement, after getting up, sitting down or standing up if it needs that."""
        if self.fallen:
            self.fallen = False
            self._move("get_up", "right", speed)
            self.wait(1.0)
        if self.seated if name == "walk" else not self.styles(name):
            self.do("stand_up" if self.seated else "sit_down", hand, speed)
            self.wait(1.0)
        if name == "walk":
            self._walk_out_or_home(speed)
        else:
            self._move(name, hand, speed)

    def wait(self, seconds: float) -> None:
        """Rests."""
        if seconds > 0:
            count = math.ceil(seconds / _WAVER_SECONDS)
            self._plan(np.full(count, seconds / count), self._rest[None].repeat(count, axis=0))

    def settle(self, seconds: float, arms: str | None = None) -> None:
        """Shifts into another rest on the same spot or seat, with arms from `RESTS[arms]`."""
        before, self._rest = self._rest, self._draw_rest(self._rest[pose.PLACE], arms)
        if self.seated:
            self._rest[pose.PELVIS] = before[pose.PELVIS]
        self._plan(np.array([seconds]), self._rest[None])

    def step(self, position: Point, heading: float) -> None:
        """Shuffles to a place close by, and turns to `heading` by the shorter way."""
        turn = self._turn_to(heading)
        seconds = 0.6 + abs(turn) / _TURN_DEGREES_PER_SECOND + math.dist(position, self.position)
        self._rest[pose.PLACE] = (*position, self.heading + turn)
        self._plan(np.array([seconds]), self._rest[None])

    def walk(self, goal: Point, speed: float = 1.0, halt: bool = True) -> None:
        """Turns towards `goal` and walks there. With no `halt`, the next movement ends it."""
        start = np.array(self.position)
        east, away = way = np.array(goal) - start
        heading = self.heading + self._turn_to(math.degrees(math.atan2(east, -away)))
        cruise = max(math.hypot(east, away) / (speed * self._rng.uniform(0.65, 0.95)), 1.0)
        ramp_share = _RAMP_SECONDS / 2 / cruise
        keys = self._rest[None].repeat(3, axis=0)
        keys[:, [pose.X, pose.Z]] = start + np.outer([ramp_share, 1 - ramp_share, 1], way)
        keys[:, pose.HEADING] = heading
        keys[:, pose.LEGS] = keys[:, pose.SWAY] = 0
        setting_off = max(_RAMP_SECONDS, abs(heading - self.heading) / _TURN_DEGREES_PER_SECOND)
        self._rest = keys[-1].copy()
        seconds = np.array([setting_off, cruise - _RAMP_SECONDS, _RAMP_SECONDS])
        self._plan(seconds[: 2 + halt], keys[: 2 + halt], "walk")

    def act(self) -> Floats:
        """Joints (frames, 15, 3) from the last call up to `time`. Forgets the plan."""
        first, self._frames = self._frames, math.floor(self.time * self._rate) + 1
        if first == self._frames:
            return np.empty((0, len(STANDARD.joints), 3), np.float32)
        key_times, keys = np.concatenate(self._key_times), np.concatenate(self._keys)
        self._key_times, self._keys, self.spans = [key_times[-1:]], [keys[-1:]], []
        poses = pose.interpolate(key_times, keys, np.arange(first, self._frames) / self._rate)
        joints = self._body.joints(poses, self._rate)
        return self._tracker.see(joints, poses[pose.HEADING], self._rate, self._rng)

    @property
    def _posture(self) -> str:
        return "seated" if self.seated else "standing"

    def _turn_to(self, heading: float) -> float:
        return (heading - self.heading + 180) % 360 - 180

    def _choose(self, options: Sequence[_Option]) -> _Option:
        return options[int(self._rng.random() * len(options)) if self._varied else 0]

    def _draw_rest(self, place: Floats, arms: str | None = None) -> Floats:
        arm_rests = RESTS[arms or f"{self._posture}_arms"]
        if not self.seated and self._rng.random() < _PLAIN_ARMS_SHARE:
            arm_rests = arm_rests[:1]
        rest: Floats = self._choose(RESTS[self._posture]).draw(self._rng)[1][0]
        rest[pose.ARMS] = self._choose(arm_rests).draw(self._rng)[1][0, pose.ARMS]
        if self._rng.random() < 0.5:
            rest = pose.other_handed(rest)
        rest[pose.PLACE] = place
        return rest

    def _move(self, name: str, hand: Hand, speed: float) -> None:
        left = hand == "left" or (hand == "either" and self._rng.random() < 0.5)
        style = self._choose(self.styles(_MIRROR_IMAGES.get(name, name) if left else name))
        seconds, keys = style.draw(self._rng)
        if left:
            keys = pose.other_handed(keys)
        rests = self._rest
        if name in ("sit_down", "stand_up", "get_up"):
            self.seated = name == "sit_down"
            before, self._rest = self._rest, self._draw_rest(self._rest[pose.PLACE])
            keys[-1, pose.ARRIVED] = 1
            rests = before + keys[:, pose.ARRIVED, None] * (self._rest - before)
        elif self.seated and style.posture == "any":
            keys[:, pose.LOWER_BODY] = 0
        # The table places hands outright, and everything else relative to the rest.
        keys[:, pose.ARMS] -= rests[..., pose.ARMS]
        keys[np.isnan(keys)] = 0
        seconds = seconds * self._rng.lognormal(0, _TIMING_WAVER, len(seconds)) / speed
        keys += rests
        if name == "fall":
            self.fallen, self._rest = True, keys[-1].copy()
        label = UNSURE if name == "get_up" else name
        self._plan(seconds, keys, None if name in PASTIMES else label)

    def _walk_out_or_home(self, speed: float) -> None:
        heading, goal = self.heading, self._home
        if math.dist(self.position, goal) < _WALK_METRES / 2:
            bearing = self._rng.uniform(-2, 2) if self._varied else 0.0
            goal = (
                goal[0] + _WALK_METRES * math.sin(bearing),
                goal[1] + _WALK_METRES * math.cos(bearing),
            )
        self.walk(goal, speed)
        self.step(goal, heading)

    def _plan(self, seconds: Floats, keys: Floats, label: str | None = None) -> None:
        times = self.time + seconds.cumsum()
        if label:
            start = self.time + _UNSEEN_SHARE * seconds[0]
            end = times[-1] - _UNSEEN_SHARE * seconds[-1]
            self.spans.append(Span(label, float(start), float(end)))
        self._key_times.append(times)
        self._keys.append(keys + _WAVER * self._rng.standard_normal(keys.shape))
        self.time = float(times[-1])

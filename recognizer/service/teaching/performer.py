"""Tells whoever is teaching from the bystanders, and keeps only that person's frames."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recognizer.core.body import NEGATE_X, TORSO
from recognizer.core.person import Person
from recognizer.core.track import LOST_AFTER
from skeleton_drivers import Frame, Layout, Recording
from skeleton_drivers.files.space import to_standard
from skeleton_drivers.layouts import mirrored

_SAME_POSE = 0.1  # metres between a followed person's joint and the sensor's
_PRESENT = 0.7  # of a take, for which its performer must be seen
_GESTURE = 0.2  # metres that a joint travels about the torso
_STROLL = 0.6  # metres that a torso travels over the floor
_STEADY = 2, 98  # percentiles, which leave out a tracker's glitches


class _Claim(NamedTuple):
    """To be the teacher. An earlier field outweighs all the later ones."""

    gestures_on_the_spot: bool
    moves: bool
    taught_last: bool
    nearness: float


def as_recognised(frame: Frame, mirror: bool) -> Frame:
    """With `mirror`, flipped as the recognizer flips it, so that a take needs no option later."""
    if not mirror:
        return frame
    layout = Layout("mirrored", mirrored(frame.layout).joints)
    return replace(frame, layout=layout, joints=frame.joints * NEGATE_X)


def sensor_ids(people: Iterable[Person], frame: Frame) -> set[int]:
    """Those of `people`, who were last seen in `frame` if they are in it."""
    poses = to_standard(frame.layout, frame.joints)
    found = set()
    for person in people:
        near = (np.linalg.norm(poses - person.pose, axis=2) < _SAME_POSE).sum(axis=1)
        if near.any():
            found.add(frame.ids[near.argmax()])
    return found


def teacher(
    frames: Sequence[Frame], seconds: float, ids: Iterable[int], idle: bool, last: int | None
) -> int | None:
    """The one of `ids` whom a take of `seconds` is about, or None if none stayed in view."""
    claims = {}
    for body in ids:
        if not (own := alone(frames, body)):
            continue
        recording = Recording.of_frames(own)
        poses = to_standard(recording.layout, recording.joints)
        seen = np.isfinite(poses[:, TORSO, 0]) & poses[:, TORSO].any(axis=1)
        gaps = np.diff(recording.times[seen])
        if gaps[gaps <= LOST_AFTER].sum() < _PRESENT * seconds:
            continue
        poses = poses[seen]
        path = poses[:, TORSO, ::2]
        limbs = np.nan_to_num(poses - poses[:, TORSO, None])
        moves = not idle and _reach(limbs) > _GESTURE
        nearness = -float(np.linalg.norm(path, axis=1).mean())
        claims[body] = _Claim(moves and _reach(path) < _STROLL, moves, body == last, nearness)
    return max(claims, key=claims.__getitem__, default=None)


def alone(frames: Sequence[Frame], body: int) -> list[Frame]:
    """The frames that show `body`, with nobody else in them."""
    kept = []
    for frame in frames:
        if body in frame.ids:
            slot = [frame.ids.index(body)]
            states = None if frame.states is None else frame.states[slot]
            kept.append(replace(frame, ids=(body,), joints=frame.joints[slot], states=states))
    return kept


def _reach(points: np.ndarray) -> float:
    """Metres across the range of the liveliest of `points`, (frames, ..., axes)."""
    low, high = np.percentile(points, _STEADY, axis=0)
    return float(np.linalg.norm(high - low, axis=-1).max())

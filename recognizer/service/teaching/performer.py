"""Tells whoever is teaching from the bystanders, and keeps only that person's frames."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recognizer.core.body import NEGATE_X, TORSO
from recognizer.core.compiled import Floats
from recognizer.core.person import Person
from recognizer.core.track import LOST_AFTER
from skeleton_drivers import Frame, Layout, Recording
from skeleton_drivers.files.space import to_standard
from skeleton_drivers.layouts import mirrored

_SAME_POSE = 0.1  # metres between a followed person's joint and the sensor's
_PRESENT = 0.7  # of a take, for which its performer must be seen
_GESTURE = 0.2  # metres that a joint travels about the torso
_MARKED = 0.4  # of the widest movement in view; less is fidgeting
_STROLL = 0.6  # metres that a torso travels over the floor
_STEADY = 2, 98  # percentiles, which leave out a tracker's glitches


class _Conduct(NamedTuple):
    """In metres: how far the limbs reach, how far the torso goes, and how far off it is."""

    limbs: float
    stroll: float
    distance: float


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
    found = {body: _conduct(own, seconds) for body in ids if (own := alone(frames, body))}
    present = {body: conduct for body, conduct in found.items() if conduct}
    widest = max((conduct.limbs for conduct in present.values()), default=0.0)

    def claim(body: int) -> tuple[float, ...]:
        """An earlier reason outweighs all the later ones."""
        limbs, stroll, distance = present[body]
        moves = not idle and limbs > _GESTURE
        on_the_spot, markedly = moves and stroll < _STROLL, moves and limbs > _MARKED * widest
        return on_the_spot, moves, body == last, markedly, -distance

    return max(present, key=claim, default=None)


def alone(frames: Sequence[Frame], body: int) -> list[Frame]:
    """The frames that show `body`, with nobody else in them."""
    kept = []
    for frame in frames:
        if body in frame.ids:
            slot = [frame.ids.index(body)]
            states = None if frame.states is None else frame.states[slot]
            kept.append(replace(frame, ids=(body,), joints=frame.joints[slot], states=states))
    return kept


def _conduct(frames: Sequence[Frame], seconds: float) -> _Conduct | None:
    """Of the one person in `frames`, unless they are missing for much of the `seconds`."""
    recording = Recording.of_frames(frames)
    poses = to_standard(recording.layout, recording.joints)
    poses[~poses.any(axis=2)] = np.nan  # sensors write zeros for what they do not see
    seen = np.isfinite(poses[:, TORSO]).all(axis=1)
    gaps = np.diff(recording.times[seen])
    if gaps[gaps <= LOST_AFTER].sum() < _PRESENT * seconds:
        return None
    torso = poses[seen, TORSO]
    limbs = poses[seen] - torso[:, None]
    paths = [path[np.isfinite(path).all(axis=1)] for path in limbs.swapaxes(0, 1)]
    reach = max(_reach(path) for path in paths if len(path))
    floor = torso[:, ::2]
    return _Conduct(reach, _reach(floor), float(np.linalg.norm(floor, axis=1).mean()))


def _reach(path: Floats) -> float:
    """Metres across the range of a point's `path`, (frames, axes)."""
    low, high = np.percentile(path, _STEADY, axis=0)
    return float(np.linalg.norm(high - low))

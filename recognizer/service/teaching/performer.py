"""Tells whoever is teaching from the bystanders, and keeps only that person's frames."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from recognizer.core.body import NEGATE_X, TORSO
from recognizer.core.compiled import Floats
from recognizer.core.conduct import Conduct, ranked
from recognizer.core.person import Person
from recognizer.core.track import LOST_AFTER
from recognizer.core.vertical import turned
from skeleton_drivers import Frame, Layout, Recording
from skeleton_drivers.files.space import to_standard
from skeleton_drivers.layouts import mirrored

_SAME_POSE = 0.1  # metres between a followed person's joint and the sensor's
_PRESENT = 0.7  # of a take, for which its performer must be seen


def as_recognised(frame: Frame, mirror: bool, turn: Floats | None) -> Frame:
    """Flipped and turned upright as by the recognizer, so that a take needs nothing else later."""
    if mirror:
        layout = Layout("mirrored", mirrored(frame.layout).joints)
        frame = replace(frame, layout=layout, joints=frame.joints * NEGATE_X)
    return frame if turn is None else replace(frame, joints=turned(frame.joints, turn))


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
    return next(iter(ranked(present, idle, last)), None)


def alone(frames: Sequence[Frame], body: int) -> list[Frame]:
    """The frames that show `body`, with nobody else in them."""
    kept = []
    for frame in frames:
        if body in frame.ids:
            slot = [frame.ids.index(body)]
            states = None if frame.states is None else frame.states[slot]
            kept.append(replace(frame, ids=(body,), joints=frame.joints[slot], states=states))
    return kept


def _conduct(frames: Sequence[Frame], seconds: float) -> Conduct | None:
    """Of the one person in `frames`, unless they are missing for much of the `seconds`."""
    recording = Recording.of_frames(frames)
    poses = to_standard(recording.layout, recording.joints)
    poses[~poses.any(axis=2)] = np.nan  # sensors write zeros for what they do not see
    seen = np.isfinite(poses[:, TORSO]).all(axis=1)
    gaps = np.diff(recording.times[seen])
    if gaps[gaps <= LOST_AFTER].sum() < _PRESENT * seconds:
        return None
    return Conduct.of([poses[seen]])

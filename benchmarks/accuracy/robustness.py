"""Real recordings, altered as other people, rooms and sensors would alter them."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation

from skeleton_drivers import Example, Recording, Span


def with_joints(example: Example, joints) -> Example:
    return replace(example, recording=replace(example.recording, joints=np.float32(joints)))


def paced(speed: float, example: Example) -> Example:
    spans = tuple(Span(s.label, s.start / speed, s.end / speed) for s in example.spans)
    recording = replace(example.recording, times=example.recording.times / speed)
    return replace(example, recording=recording, spans=spans)


def scaled(size: float, example: Example) -> Example:
    return with_joints(example, size * example.recording.joints)


def rotated(axis: str, degrees: float, example: Example) -> Example:
    joints = example.recording.joints
    centre = np.nanmean(joints, axis=(0, 1))
    rotation = Rotation.from_euler(axis, degrees, degrees=True).as_matrix()
    return with_joints(example, (joints - centre) @ rotation + centre)


def legless(example: Example) -> Example:
    names = example.recording.layout.joints
    hidden = np.array([name.endswith(("knee", "ankle", "foot")) for name in names])
    return with_joints(example, np.where(hidden[:, None], np.nan, example.recording.joints))


def _keeping(example: Example, kept) -> Example:
    """The first frame stays, since spans count from it."""
    frames = (frame for at, frame in enumerate(example.recording) if kept[at] or not at)
    return replace(example, recording=Recording.of_frames(frames))


def halved(example: Example) -> Example:
    return _keeping(example, np.arange(len(example.recording)) % 2 == 0)


def thinned(example: Example, loss: float, seed: int = 0) -> Example:
    """With a share of the frames lost at random."""
    return _keeping(example, np.random.default_rng(seed).random(len(example.recording)) >= loss)


CHANGES = {
    "None": lambda example: example,
    "Half speed": partial(paced, 0.5),
    "Double speed": partial(paced, 2),
    "A body of 0.6 times the size": partial(scaled, 0.6),
    "Heading +45°": partial(rotated, "y", 45),
    "Heading −45°": partial(rotated, "y", -45),
    "Sensor tilted +20°": partial(rotated, "x", 20),
    "Sensor tilted −20°": partial(rotated, "x", -20),
    "Legs missing": legless,
    "Every other frame (30 Hz becomes 15 Hz)": halved,
    "Half of the frames lost at random": lambda e: thinned(e, 0.5, len(e.recording)),
}

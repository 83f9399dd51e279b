"""Trims, crops and joins sequences."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from recognizer.core.body import TORSO
from recognizer.core.compiled import Floats
from recognizer.training.augmentation.bones import headings, lengths, to_bones, to_joints, turned
from recognizer.training.sequences import PoseSequence
from skeleton_drivers import Span

_SPEED_SECONDS = 0.13  # either side of a pose
_MOVING = 0.3  # m/s; a clip whose fastest joints are slower shows a held pose
_ONSET = 0.25  # of a clip's top speed
_HELD, _HELD_SECONDS = 0.12, 0.3  # the most of the top speed in a pause, and its least length
_FAR, _LEAST_AWAY = 0.7, 0.2  # its distance from the ends: of the greatest, and in metres
_JOIN_SPEEDS = 0.5, 1.2  # m/s
_LONGEST_JOIN = 1.5  # seconds


def _speeds(poses: Floats, rate: float) -> Floats:
    """(n,) m/s of the two fastest joints."""
    reach = max(round(_SPEED_SECONDS * rate), 1)
    poses = np.pad(poses, [(reach, reach), (0, 0), (0, 0)], mode="edge")
    moved = lengths(poses[2 * reach :] - poses[: -2 * reach])[..., 0]
    speeds: Floats = np.sort(moved)[:, -2:].mean(axis=1) * rate / (2 * reach)
    return speeds


def held_pose(poses: Floats, rate: float) -> int | None:
    """Where a performance pauses, far from both of its ends, as a T-pose or a squat does."""
    speeds = _speeds(poses, rate)
    away = np.minimum(*(lengths(poses - poses[end]).max(axis=(1, 2)) for end in (0, -1)))
    held = (speeds < _HELD * speeds.max()) & (away > max(_FAR * away.max(), _LEAST_AWAY))
    if held.sum() < _HELD_SECONDS * rate:
        return None
    return int(np.flatnonzero(held)[held.sum() // 2])


def trimmed(sequence: PoseSequence) -> PoseSequence:
    """`sequence` with each span narrowed to the movement in it, without the rest at either end."""
    spans = []
    for span in sequence.spans:
        inside = sequence.within(span)
        speed = _speeds(sequence.poses[inside], sequence.rate)
        top = np.quantile(speed, 0.9)
        if top > _MOVING:
            first, last = (inside.start + np.flatnonzero(speed > _ONSET * top)[[0, -1]]).tolist()
            span = Span(span.label, first / sequence.rate, last / sequence.rate)
        spans.append(span)
    return replace(sequence, spans=tuple(spans))


def _shifted(spans: Sequence[Span], seconds: float) -> list[Span]:
    return [Span(span.label, span.start + seconds, span.end + seconds) for span in spans]


def cropped(sequence: PoseSequence, start: float, end: float) -> PoseSequence:
    """The part between two times. Spans that it cuts, or that have only just ended, stick out."""
    inside = sequence.within(Span("", start, end))
    start = inside.start / sequence.rate
    spans = [span for span in sequence.spans if span.end > start - 1 and span.start < end]
    return replace(sequence, poses=sequence.poses[inside], spans=tuple(_shifted(spans, -start)))


def joined(first: PoseSequence, second: PoseSequence, rng: np.random.Generator) -> PoseSequence:
    """`first`, given the place, heading and build of `second`, flowing into `second`."""
    before, after = to_bones(first.poses), to_bones(second.poses[:1])
    before = turned(before, headings(second.poses[:1]) - headings(first.poses[-1:]))
    path = before[:, TORSO] - before[-1, TORSO] + after[0, TORSO]
    before *= lengths(after) / lengths(before[-1:])
    before[:, TORSO] = path

    farthest = lengths(to_joints(before[-1]) - second.poses[0]).max()
    count = int(min(farthest / rng.uniform(*_JOIN_SPEEDS), _LONGEST_JOIN) * second.rate)
    ease = np.sin(np.linspace(0, np.pi / 2, count + 2, dtype=np.float32)[1:-1, None, None]) ** 2
    lead = to_joints(np.concatenate([before, before[-1] + ease * (after - before[-1])]))
    spans = *first.spans, *_shifted(second.spans, len(lead) / second.rate)
    return replace(second, poses=np.concatenate([lead, second.poses]), spans=spans)

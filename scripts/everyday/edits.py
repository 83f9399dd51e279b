"""Makes real examples that the corpus lacks, by cutting and replaying those that it has.

Its swipes all go outwards, its waves are all long and none is level, and hardly anybody holds one
hand up or both out. If only simulated people did the rest, a network would learn to go by who is
simulated.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from recognizer.core.body import HEAD, LEFT_WRIST, NECK, RIGHT_WRIST
from recognizer.training.augmentation.bones import headings, turned, wander
from recognizer.training.augmentation.cutting import cropped
from recognizer.training.sequences import PoseSequence
from skeleton_drivers import Span

_SWIPES = {"swipe_right": "swipe_left", "swipe_left": "swipe_right"}
_BOUTS = {"wave": (0.9, 2.0), "wave_both": (1.5, 2.4), "clap": (0.8, 1.6)}  # seconds to turn after
_LEAD = 0.8  # seconds either side of a performance
_RAISING, _ARRIVING, _HOLD_SECONDS = 1.5, 0.7, (1.0, 3.0)  # seconds
_ABOVE, _LEVEL, _SPREAD, _SWAY = 0.1, 0.12, 1.15, 0.008  # metres
_OVERHEAD = 0.4  # metres from the head along the floor; an arm that slants more is reaching
_STOOPS = "bend", "squat"
_FAILURE_SHARE, _FAILURE_SECONDS, _FAILURE_ERROR = 0.15, (0.3, 0.9), 0.25  # the last in metres
_MOST_STROKES = 4
_HIGH = 0.6  # of the way from a hand's lowest place to its highest


def _reversed(swipe: PoseSequence, span: Span) -> PoseSequence:
    back = Span(_SWIPES[span.label], swipe.seconds - span.end, swipe.seconds - span.start)
    return replace(swipe, poses=swipe.poses[::-1].copy(), spans=(back,))


def _played(sequence: PoseSequence, turns: Sequence[int], span: Span, label: str) -> PoseSequence:
    """From the first pose to each of `turns` in order, and on to the end that it then faces."""
    last = 0 if len(turns) % 2 else len(sequence.poses) - 1
    stops = [0, *turns, last]
    legs = [np.arange(a, b, 1 if b > a else -1) for a, b in pairwise(stops)]
    poses = sequence.poses[np.concatenate(legs)]
    after = span.start if last == 0 else sequence.seconds - span.end
    whole = Span(label, span.start, len(poses) / sequence.rate - after)
    return replace(sequence, poses=poses, spans=(whole,))


def _stroke(swipe: PoseSequence, span: Span) -> tuple[int, int]:
    """The poses at which the raised hand sets out and arrives."""
    inside = swipe.within(span)
    poses = swipe.poses[inside]
    wrists = turned(
        poses[:, [LEFT_WRIST, RIGHT_WRIST]] - poses[:, NECK, None], -headings(poses[:1])
    )
    x, y, _ = wrists[:, np.ptp(wrists[..., 0], axis=0).argmax()].T
    high = np.flatnonzero(y >= y.min() + _HIGH * np.ptp(y))
    along = x[high] if span.label == "swipe_right" else -x[high]
    arrives = int(along.argmax())
    return inside.start + high[along[: arrives + 1].argmin()], inside.start + high[arrives]


def _held_poses(wave: PoseSequence, span: Span, rng: np.random.Generator) -> Iterator[PoseSequence]:
    """The arms stop on their way up to wave, and stay there."""
    poses = wave.poses[: wave.within(span).start + round(_RAISING * wave.rate)]
    wrists = poses[:, [LEFT_WRIST, RIGHT_WRIST]]
    above = wrists[..., 1] - poses[:, HEAD, 1, None]
    level = np.abs(wrists[..., 1] - poses[:, NECK, 1, None]).max(axis=1) < _LEVEL
    apart = np.linalg.norm(wrists[:, 0] - wrists[:, 1], axis=1)
    overhead = np.linalg.norm((wrists - poses[:, HEAD, None])[..., ::2], axis=2) < _OVERHEAD
    margins = {"raise_hand": (overhead * above).max(axis=1) - _ABOVE}
    if span.label == "wave_both":
        margins = {"hands_up": above.min(axis=1) - _ABOVE, "t_pose": level * apart - _SPREAD}
    for label, margin in margins.items():
        if margin.max() > 0 and (stop := int(margin.argmax())) > wave.within(span).start:
            stays = round(rng.uniform(*_HOLD_SECONDS) * wave.rate)
            sway = _SWAY * wander(rng, stays, wave.rate / 2, *poses.shape[1:])
            held = np.concatenate([poses[:stop], poses[stop] + sway, poses[stop::-1]])
            start = max(span.start, stop / wave.rate - _ARRIVING)
            whole = Span(label, start, len(held) / wave.rate - start)
            yield replace(wave, poses=held, spans=(whole,))


def _with_tracking_failure(
    stoop: PoseSequence, span: Span, rng: np.random.Generator
) -> PoseSequence:
    """A tracker loses a body that folds up, and for a moment shows a heap that is not a fall."""
    poses, count = stoop.poses.copy(), round(rng.uniform(*_FAILURE_SECONDS) * stoop.rate)
    inside = stoop.within(span)
    first = max(inside.start + int(poses[inside, NECK, 1].argmin()) - count // 2, 0)
    heap = poses[first : first + count]
    heap += _FAILURE_ERROR * rng.random() * wander(rng, len(heap), 3, *poses.shape[1:])
    floor = poses[:, :, 1].min(axis=1)[0]
    heap[..., 1] = floor + (heap[..., 1] - floor) * rng.uniform(0.3, 1)
    return replace(stoop, poses=poses)


def _waves(swipe: PoseSequence, rng: np.random.Generator) -> Iterator[PoseSequence]:
    """The stroke goes back and forth."""
    first, last = _stroke(swipe, swipe.spans[0])
    if last > first + 2:
        turns = np.resize([last, first], rng.integers(1, _MOST_STROKES)).tolist()
        yield _played(swipe, turns, swipe.spans[0], "wave")


def _edits(part: PoseSequence, span: Span, rng: np.random.Generator) -> Iterator[PoseSequence]:
    if span.label in _STOOPS and rng.random() < _FAILURE_SHARE:
        yield _with_tracking_failure(part, span, rng)
    if span.label in _SWIPES:
        yield (back := _reversed(part, span))
        yield from (*_waves(part, rng), *_waves(back, rng))
    if span.label.startswith("wave") and span.start > _LEAD / 2:
        yield from _held_poses(part, span, rng)
    if span.label in _BOUTS:
        turn = span.start + rng.uniform(*_BOUTS[span.label])
        if turn < span.end - _LEAD:
            yield _played(part, [round(turn * part.rate)], span, span.label)


def edits(sequences: Sequence[PoseSequence], rng: np.random.Generator) -> Iterator[PoseSequence]:
    for sequence in sequences:
        for span in sequence.spans:
            # Short of its neighbours, which would otherwise be taught as background.
            first = max(
                [span.start - _LEAD, *(s.end for s in sequence.spans if s.start < span.start)]
            )
            last = min([span.end + _LEAD, *(s.start for s in sequence.spans if s.end > span.end)])
            alone = replace(sequence, spans=(span,), source="")
            part = cropped(alone, min(first, span.start), max(last, span.end))
            yield from _edits(part, part.spans[0], rng)

"""Makes real examples that the corpus lacks, by playing parts of those that it has backwards.

Its swipes all go outwards, its waves are all long, and none of them is level. If only simulated
people did the rest, a network would learn to go by who is simulated.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from recognizer.core.body import LEFT_WRIST, NECK, RIGHT_WRIST
from recognizer.training.augmentation.bones import headings, turned
from recognizer.training.augmentation.cutting import cropped
from recognizer.training.sequences import PoseSequence
from skeleton_drivers import Span

_SWIPES = {"swipe_right": "swipe_left", "swipe_left": "swipe_right"}
_BOUTS = {"wave": (0.9, 2.0), "wave_both": (1.5, 2.4), "clap": (0.8, 1.6)}  # seconds to turn after
_LEAD = 0.8  # seconds either side of a performance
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


def edits(sequences: Sequence[PoseSequence], rng: np.random.Generator) -> Iterator[PoseSequence]:
    for sequence in sequences:
        for whole in sequence.spans:
            if whole.label not in _SWIPES | _BOUTS:
                continue
            part = cropped(
                replace(sequence, spans=(whole,)), whole.start - _LEAD, whole.end + _LEAD
            )
            part, (span,) = replace(part, source=""), part.spans
            if span.label in _BOUTS:
                turn = span.start + rng.uniform(*_BOUTS[span.label])
                if turn < span.end - _LEAD:
                    yield _played(part, [round(turn * part.rate)], span, span.label)
                continue
            for swipe in part, _reversed(part, span):
                first, last = _stroke(swipe, swipe.spans[0])
                if last > first + 2:
                    turns = np.resize([last, first], rng.integers(1, _MOST_STROKES)).tolist()
                    yield _played(swipe, turns, swipe.spans[0], "wave")
            yield _reversed(part, span)

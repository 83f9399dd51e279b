"""Turns a few takes into as many varied streams as a classifier needs, and labels their poses.

Cut clips show no way into or out of an action, and a model that has not seen those fires on them.
So clips are led into from rest, from themselves and from each other.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from recognizer.core import body
from recognizer.core.compiled import Floats, Ints
from recognizer.training.augment import vary
from recognizer.training.cutting import cropped, joined
from recognizer.training.lesson import Take
from skeleton_drivers import Span

IGNORED = -1

_PIECE, _LEAD_IN = 8.0, 2.0  # seconds of a long take that are varied together, and their context
_LEAD_OUT = 0.7  # seconds kept after a performance that is shown again
_AFTER_ITSELF, _AFTER_ANOTHER, _AFTER_REST = np.cumsum([0.2, 0.15, 0.35])
_OUT_OF_ORDER = 0.2  # of a stream's actions are also shown apart, lest their order be learned
_CANDIDATES = 6
_MARGIN = 0.15  # seconds kept either side of a performance that another follows at once

_UNSURE_SHARE, _UNSURE_SECONDS = 0.25, 0.4  # the beginning of an action, which many share
_QUIET_SHARE = 0.7  # of that beginning is taught as background
_AFTERMATH = 0.3  # seconds after an action in which its score may take its time to fall


def rehearse(
    takes: Sequence[Take],
    seconds: float,
    idlers: Sequence[Take],
    either_hand: bool,
    rng: np.random.Generator,
) -> list[Take]:
    """About `seconds` of variations on `takes`, and at least one on each part of each of them."""
    resting = [idler.poses for idler in idlers]
    excerpts = [_excerpt(take, span) for take in takes if not take.cut for span in take.spans]
    clips = [take for take in takes if take.cut and take.spans] + excerpts
    streams: list[Take] = []
    while True:
        pieces = [piece for take in takes for piece in _pieces(take, rng)]
        pieces += [excerpt for excerpt in excerpts if rng.random() < _OUT_OF_ORDER]
        for index in rng.permutation(len(pieces)):
            piece = pieces[index]
            if piece.cut and piece.spans and piece.spans[0].start >= 0:
                piece = _led_into(piece, clips, idlers, rng)
            if either_hand and rng.random() < 0.5:
                piece = piece.mirrored()
            streams.append(vary(piece, rng, resting))
            seconds -= len(streams[-1].poses) / piece.rate
            if seconds <= 0 and len(streams) >= len(pieces):
                return streams


def encores(takes: Sequence[Take], label: str) -> list[Take]:
    """The performances of one label, each with just what leads into it and out of it."""
    return [
        take if take.cut else cropped(take, span.start - _LEAD_IN, span.end + _LEAD_OUT)
        for take in takes
        for span in take.spans
        if span.label == label
    ]


def _excerpt(take: Take, span: Span) -> Take:
    alone = replace(take, spans=(span,), cut=True)
    return cropped(alone, span.start - _MARGIN, span.end + _MARGIN)


def _pieces(take: Take, rng: np.random.Generator) -> list[Take]:
    if take.seconds < _PIECE + _LEAD_IN:
        return [take]
    starts = np.arange(-rng.uniform(0, _PIECE - _LEAD_IN), take.seconds - _LEAD_IN, _PIECE)
    return [cropped(take, start, start + _LEAD_IN + _PIECE) for start in starts.tolist()]


def _led_into(
    clip: Take, clips: Sequence[Take], idlers: Sequence[Take], rng: np.random.Generator
) -> Take:
    chance = rng.random()
    if chance < _AFTER_ANOTHER:
        others = [clip] if chance < _AFTER_ITSELF else _drawn(clips, rng)
        other = min(others, key=lambda other: _stance_gap(other, clip))
        end = min(other.spans[0].end + _MARGIN, other.seconds)
        lead = cropped(other, end - _LEAD_IN, end)
        clip = cropped(clip, clip.spans[0].start - _MARGIN, clip.seconds)
    elif chance < _AFTER_REST and idlers:
        lead = min(_drawn(idlers, rng), key=lambda idler: _stance_gap(idler, clip))
    else:
        return clip
    # From seated to standing is an action of its own, which no join should fake.
    return joined(lead, clip, rng) if _stance_gap(lead, clip) < 0.3 else clip


def _drawn(takes: Sequence[Take], rng: np.random.Generator) -> list[Take]:
    return [takes[index] for index in rng.integers(len(takes), size=_CANDIDATES)]


def _stance_gap(first: Take, second: Take) -> float:
    return abs(_stance(first.poses[-1]) - _stance(second.poses[0]))


def _stance(pose: Floats) -> float:
    """1 for upright thighs and 0 for level ones."""
    x, y, z = (pose[body.LEFT_HIP] - pose[body.LEFT_KNEE]).tolist()
    return float(y / ((x * x + y * y + z * z) ** 0.5 + 1e-6))


def targets(take: Take, labels: Sequence[str]) -> Ints:
    """For each pose, the number of its label, `len(labels)` for background, or `IGNORED`."""
    times = np.arange(len(take.poses)) / take.rate
    found = np.full(len(times), len(labels), np.int32)
    onsets = [min(_UNSURE_SHARE * (s.end - s.start), _UNSURE_SECONDS) for s in take.spans]
    for span, onset in zip(take.spans, onsets, strict=True):
        quiet = _QUIET_SHARE * onset if span.label in labels else 0
        found[(times >= span.start + quiet) & (times <= span.end + _AFTERMATH)] = IGNORED
    half = 0.5 / take.rate
    for span, onset in zip(take.spans, onsets, strict=True):
        if span.label in labels:
            inside = (times >= span.start + onset - half) & (times <= span.end + half)
            found[inside] = labels.index(span.label)
    return found

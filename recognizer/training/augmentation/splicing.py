"""Cuts and joins a few sequences into as many varied streams as a classifier needs.

Cut clips show no way into or out of an action, and a model that has not seen those fires on them.
So clips are led into from rest, from themselves and from each other.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from recognizer.core import body
from recognizer.core.compiled import Floats
from recognizer.training.augmentation.cutting import cropped, joined
from recognizer.training.augmentation.perturbation import perturbed
from recognizer.training.hyperparameters import Recipe, Splicing
from recognizer.training.mirroring import Mirror
from recognizer.training.sequences import PoseSequence
from skeleton_drivers import Span


def augmented(
    sequences: Sequence[PoseSequence],
    seconds: float,
    resting: Sequence[PoseSequence],
    mirror: Mirror | None,
    rng: np.random.Generator,
    recipe: Recipe,
) -> list[PoseSequence]:
    """About `seconds` of perturbed copies of `sequences`, and at least one of each part."""
    how = recipe.splicing
    excerpts = [
        _excerpt(sequence, span, how)
        for sequence in sequences
        if not sequence.is_clip
        for span in sequence.spans
    ]
    clips = [sequence for sequence in sequences if sequence.is_clip and sequence.spans] + excerpts
    streams: list[PoseSequence] = []
    while True:
        pieces = [piece for sequence in sequences for piece in _pieces(sequence, rng, how)]
        pieces += [excerpt for excerpt in excerpts if rng.random() < how.out_of_order]
        for index in rng.permutation(len(pieces)):
            piece = pieces[index]
            if piece.is_clip and piece.spans and piece.spans[0].start >= 0:
                piece = _led_into(piece, clips, resting, rng, how)
            if mirror and rng.random() < 0.5:
                piece = mirror(piece)
            streams.append(perturbed(piece, rng, recipe.perturbation, resting))
            seconds -= len(streams[-1].poses) / piece.rate
            if seconds <= 0 and len(streams) >= len(pieces):
                return streams


def with_context(
    sequences: Sequence[PoseSequence], label: str, how: Splicing
) -> list[PoseSequence]:
    """The performances of one label, each with just what leads into it and out of it."""
    return [
        sequence
        if sequence.is_clip
        else cropped(sequence, span.start - how.lead_in, span.end + how.lead_out)
        for sequence in sequences
        for span in sequence.spans
        if span.label == label
    ]


def _excerpt(sequence: PoseSequence, span: Span, how: Splicing) -> PoseSequence:
    alone = replace(sequence, spans=(span,), is_clip=True)
    return cropped(alone, span.start - how.margin, span.end + how.margin)


def _pieces(sequence: PoseSequence, rng: np.random.Generator, how: Splicing) -> list[PoseSequence]:
    if sequence.seconds < how.piece + how.lead_in:
        return [sequence]
    starts = np.arange(
        -rng.uniform(0, how.piece - how.lead_in), sequence.seconds - how.lead_in, how.piece
    )
    return [cropped(sequence, start, start + how.lead_in + how.piece) for start in starts.tolist()]


def _led_into(
    clip: PoseSequence,
    clips: Sequence[PoseSequence],
    resting: Sequence[PoseSequence],
    rng: np.random.Generator,
    how: Splicing,
) -> PoseSequence:
    chance = rng.random()
    itself, another, rest = np.cumsum([how.after_itself, how.after_another, how.after_rest])
    if chance < another:
        others = [clip] if chance < itself else _drawn(clips, rng, how)
        other = min(others, key=lambda other: _stance_gap(other, clip))
        end = min(other.spans[0].end + how.margin, other.seconds)
        lead = cropped(other, end - how.lead_in, end)
        clip = cropped(clip, clip.spans[0].start - how.margin, clip.seconds)
    elif chance < rest and resting:
        lead = min(_drawn(resting, rng, how), key=lambda other: _stance_gap(other, clip))
    else:
        return clip
    return joined(lead, clip, rng) if _stance_gap(lead, clip) < how.stance_gap else clip


def _drawn(
    sequences: Sequence[PoseSequence], rng: np.random.Generator, how: Splicing
) -> list[PoseSequence]:
    return [sequences[index] for index in rng.integers(len(sequences), size=how.candidates)]


def _stance_gap(first: PoseSequence, second: PoseSequence) -> float:
    return abs(_stance(first.poses[-1]) - _stance(second.poses[0]))


def _stance(pose: Floats) -> float:
    """1 for upright thighs and 0 for level ones."""
    x, y, z = (pose[body.LEFT_HIP] - pose[body.LEFT_KNEE]).tolist()
    return float(y / ((x * x + y * y + z * z) ** 0.5 + 1e-6))

"""Learns each label's templates from its performances, and finds the repetitions in a span."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from recognizer.core.body import TORSO
from recognizer.core.compiled import Floats, finite_kernel
from recognizer.core.sampling import stretched
from recognizer.methods.descriptor import descriptors_of
from recognizer.methods.heads.performances import LAST_STEPS, RETURNED
from recognizer.methods.heads.templates import (
    MOST_TEMPLATES,
    POSE_CHANNELS,
    STEPS,
    Templates,
    align,
    next_motion,
)
from recognizer.training.clustering import cluster_means
from recognizer.training.methods.pipeline.settings import TEMPLATES
from recognizer.training.sequences import PoseSequence
from skeleton_drivers import Span

_TINY = 0.01  # stands in for the reach and spread of a label in which nothing moves


@finite_kernel
def _motions(descriptors: Floats, out: Floats) -> None:
    for index in range(len(descriptors)):
        for channel in range(out.shape[1]):
            out[index, channel] = out[max(index - 1, 0), channel]
        next_motion(descriptors[index], index == 0, out[index])


def motions_of(sequence: PoseSequence) -> Floats:
    """(poses, 2 * POSE_CHANNELS)."""
    out = np.zeros((len(sequence.poses), 2 * POSE_CHANNELS), np.float32)
    _motions(descriptors_of(sequence.poses), out)
    return out


@finite_kernel
def _warp(motions: Floats, path: Floats, costs: Floats) -> None:
    for index in range(len(motions)):
        align(motions[index], motions[0], path, index == 0, costs)


def warping_cost(motions: Floats, path: Floats) -> float:
    """For each motion, of aligning a whole performance to a template's path."""
    costs = np.zeros(STEPS, np.float32)
    _warp(motions, path, costs)
    return float(costs[-LAST_STEPS:].min()) / max(len(motions), STEPS)


def path_of(motions: Floats) -> Floats:
    path = stretched(motions, STEPS)
    path[:, :POSE_CHANNELS] -= motions[0, :POSE_CHANNELS]
    return path


def _emphasis(performances: Sequence[Floats]) -> Floats:
    """Each channel counts by how much it moves, from 0 to 1."""
    moved = np.mean([each[:, :POSE_CHANNELS].std(axis=0) for each in performances], axis=0)
    emphasis: Floats = moved / (moved.max() + np.float32(1e-6))
    return emphasis


def _excursions(motions: Floats, emphasis: Floats) -> Floats:
    away: Floats = np.linalg.norm(emphasis * (motions - motions[0])[:, :POSE_CHANNELS], axis=1)
    return away


def _excursion_spans(away: Floats, near: float) -> list[slice]:
    """Each time that the body goes far out, between two times that it is `near` its first pose."""
    places = np.flatnonzero(away <= near * away.max()).tolist()
    gaps = (slice(a + 1, b) for a, b in pairwise([-1, *places, len(away)]) if b > a + 1)
    return [gap for gap in gaps if away[gap].max() > max(near, TEMPLATES.far) * away.max()]


def _travels(sequence: PoseSequence, span: Span) -> bool:
    path = sequence.poses[sequence.within(span), TORSO, ::2]
    return bool(np.ptp(path, axis=0).max() > TEMPLATES.travel)


def _is_gesture(sequence: PoseSequence, span: Span) -> bool:
    """Whether it was done on the spot, as a take of its own.

    A span of a stream may begin in any pose, and its stream brings real negatives.
    """
    return sequence.is_clip and not _travels(sequence, span)


def _repetitions(sequence: PoseSequence, motions: Floats, span: Span) -> list[Span]:
    inside = sequence.within(span)
    motions, emphasis = motions[inside], _emphasis([motions[inside]])
    away = _excursions(motions, emphasis)
    outings = _excursion_spans(away, RETURNED)
    fewest = 2 if sequence.is_clip else TEMPLATES.fewest_in_a_span
    if len(outings) < fewest or away.max() < TEMPLATES.least_reach or _travels(sequence, span):
        return [span]
    peaks = np.array([outing.start + away[outing].argmax() for outing in outings])
    ways = emphasis * (motions[peaks] - motions[0])[:, :POSE_CHANNELS]
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    period = np.median(np.diff(peaks)) / sequence.rate
    if period < TEMPLATES.shortest or (ways @ ways.T).min() < TEMPLATES.alike:
        return [span]  # claps, or a gesture with several parts
    cuts = [0, *(a + away[a:b].argmin() for a, b in pairwise(peaks)), len(away) - 1]
    found = []
    for (before, after), outing in zip(pairwise(cuts), outings, strict=True):
        margin = round(TEMPLATES.margin * (outing.stop - outing.start))
        first, last = max(outing.start - margin, before), min(outing.stop + margin, after)
        found.append(
            Span(span.label, *((inside.start + at) / sequence.rate for at in (first, last)))
        )
    return found


def split_repetitions(sequence: PoseSequence, labels: Sequence[str]) -> PoseSequence:
    """With a span for each repetition, where one span holds several."""
    if not sequence.spans:
        return sequence
    motions = motions_of(sequence)
    spans = [
        part
        for span in sequence.spans
        for part in (_repetitions(sequence, motions, span) if span.label in labels else [span])
    ]
    return replace(sequence, spans=tuple(spans), is_clip=sequence.is_clip and len(spans) == 1)


def _returns(away: Floats) -> bool:
    once = len(_excursion_spans(away, TEMPLATES.dip)) == 1
    return once and away[-1] < TEMPLATES.dip * away.max() and away.max() > TEMPLATES.least_reach


def _fit_label(
    performances: Sequence[Floats], verified: bool, rng: np.random.Generator
) -> Templates:
    performances = [performances[i] for i in rng.permutation(len(performances))[: TEMPLATES.most]]
    emphasis = _emphasis(performances)
    excursions = [_excursions(each, emphasis) for each in performances]
    points = np.array([np.append(path_of(each), each[0, :POSE_CHANNELS]) for each in performances])
    means = cluster_means(points, TEMPLATES.count, TEMPLATES.rounds)
    paths = np.ascontiguousarray(means[:, :-POSE_CHANNELS]).reshape(-1, STEPS, 2 * POSE_CHANNELS)

    size = np.linalg.norm(paths, axis=2).mean()
    costs = [sorted(warping_cost(each, path) for path in paths) for each in performances[:24]]
    # A performance's nearest template is partly itself, so the next one is judged by.
    spread = np.median([each[1] for each in costs]) if len(paths) > 1 else np.inf
    spread = np.clip(spread, *(size * np.array(TEMPLATES.spread)))
    reach = np.median([away.max() for away in excursions])
    returns = np.mean([*map(_returns, excursions)]) >= TEMPLATES.returning_share
    verified &= reach > TEMPLATES.least_reach
    return Templates(
        np.array([0, len(paths)], np.int32),
        paths,
        np.ascontiguousarray(means[:, -POSE_CHANNELS:]),
        emphasis[None],
        np.array([max(reach, _TINY)], np.float32),
        np.array([max(spread, _TINY)], np.float32),
        np.array([returns], np.uint8),
        np.array([TEMPLATES.verification], np.float32) * verified,
    )


def _of_label(templates: Templates | None, label: int) -> Templates:
    """Those of one label of a base model, which may have none."""
    if templates is None or label >= len(templates.reach):
        paths, ones = (
            np.zeros((0, STEPS, 2 * POSE_CHANNELS), np.float32),
            np.ones((1, POSE_CHANNELS), np.float32),
        )
        bounds, one, returns = np.zeros(2, np.int32), ones[0, :1], np.zeros(1, np.uint8)
        return Templates(bounds, paths, ones[:0], ones, one, one, returns, 0 * ones[:, :3])
    own, row = slice(*templates.bounds[label : label + 2]), slice(label, label + 1)
    return Templates(
        templates.bounds,
        templates.paths[own],
        templates.starts[own],
        templates.emphasis[row],
        templates.reach[row],
        templates.spread[row],
        templates.returns[row],
        templates.verification[row],
    )


def _joined(new: Templates, old: Templates) -> Templates:
    """A label that is taught further gains templates, and stays as strict or lenient as it was."""
    if not len(old.paths):
        return new
    room = max(MOST_TEMPLATES - len(old.paths), MOST_TEMPLATES // 4)
    paths = np.concatenate([new.paths[:room], old.paths])[:MOST_TEMPLATES]
    starts = np.concatenate([new.starts[:room], old.starts])[:MOST_TEMPLATES]
    return old._replace(paths=paths, starts=starts)


def fit_templates(
    sequences: Sequence[PoseSequence],
    labels: Sequence[str],
    base: Templates | None,
    rng: np.random.Generator,
    known: Collection[str] = (),
) -> Templates:
    """For all `labels`, beside the `base`'s. Those that were `known` before are not made strict."""
    performances: dict[str, list[Floats]] = {}
    gestures: Counter[str] = Counter()
    for sequence in sequences:
        motions = motions_of(sequence)
        for span in sequence.spans:
            gestures[span.label] += _is_gesture(sequence, span)
            performances.setdefault(span.label, []).append(motions[sequence.within(span)])
    parts = [_of_label(base, number) for number in range(len(labels))]
    for number, label in enumerate(labels):
        if shown := performances.get(label):
            few = gestures[label] == len(shown) <= TEMPLATES.most_verified
            parts[number] = _joined(
                _fit_label(shown, few and label not in known, rng), parts[number]
            )
    bounds = np.cumsum([0, *(len(part.paths) for part in parts)], dtype=np.int32)
    return Templates(bounds, *map(np.concatenate, [*zip(*parts, strict=True)][1:]))

"""Names the takes that look wrong, and the gestures that a new model confuses."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import PurePath

import numpy as np

from recognizer.archive import events_in
from recognizer.core.body import TORSO, mirror
from recognizer.core.compiled import Floats
from recognizer.core.events import ActionEnd
from recognizer.core.model import Model
from recognizer.core.sampling import stretched
from recognizer.training.augmentation.bones import headings, lengths, turned
from recognizer.training.augmentation.cutting import cropped, trimmed
from recognizer.training.calibration import scores_of
from recognizer.training.sequences import PoseSequence
from recognizer.training.training_set import TrainingSet
from skeleton_drivers import Example, Span
from skeleton_drivers.examples import BACKGROUND

_LIKE_BACKGROUND = {"idle", "background", "nothing", "rest", "neutral", "other"}
_ENOUGH = 3  # takes of a label, before one can stand out
_LENGTH_RATIO = 3.0
_NEIGHBOURS = 3  # a take is measured against the farthest of these, since bad takes may be alike
_STRANGE = 2.5  # times the usual such distance
_ONE_SITTING, _STRANGE_IN_ONE = 10, 1.7  # so many takes by one person differ less than that
_FEW, _UNLIKE = 5, 5.0  # so few takes by one person lie within this distance of another
_OUTLINE_POSES = 10
_COMPARED = 200  # takes of each label
_TRIED, _TRIED_SECONDS = 5, 6.0  # takes of each label that are played to the model, and how far
_LEAD_SECONDS = 1.0
_THE_SAME = 0.5  # a match from which movement in an idle recording is the action itself
_MOST_WARNINGS = 12


@dataclass(frozen=True, slots=True, eq=False)
class _Performance:
    sequence: PoseSequence
    span: Span

    @property
    def seconds(self) -> float:
        return self.span.end - self.span.start

    def __str__(self) -> str:
        when = "" if self.sequence.is_clip else f" at {self.sequence.start + self.span.start:.1f} s"
        return f"{self.span.label!r} in {self.sequence.source or 'a take'}{when}"


def advise(model: Model, training_set: TrainingSet) -> list[str]:
    groups: dict[str, list[_Performance]] = {label: [] for label in training_set.labels}
    for given in _briefly_named(training_set.sequences(model.method.rate)):
        sequence = trimmed(given) if given.is_clip else given
        for span in sequence.spans:
            groups.get(span.label, []).append(_Performance(sequence, span))
    found = [
        f"{label!r} is learned as an action; call it {BACKGROUND!r} if it should cause no event"
        for label in training_set.labels
        if label.casefold() in _LIKE_BACKGROUND
    ]
    idle = [example for example in training_set.examples if example.label == BACKGROUND]
    found += _taken_away([model, training_set.base or model], idle)
    found += _trial(model, groups, bool(idle))
    for group in groups.values():
        if len(group) >= _ENOUGH:
            found += _outliers(group, training_set.either_hand)
    if len(found) > _MOST_WARNINGS:
        found[_MOST_WARNINGS:] = [f"and {len(found) - _MOST_WARNINGS} more of the kind"]
    return found


def _storable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _briefly_named(sequences: Sequence[PoseSequence]) -> Iterator[PoseSequence]:
    """Advice is stored in the model, which may be shared: the takes' common folder is left out."""
    sources = [sequence.source for sequence in sequences if sequence.source]
    folder, _ = os.path.split(os.path.commonprefix(sources))  # noqa: RUF071 (commonpath may raise)
    for sequence in sequences:
        name = sequence.source.removeprefix(folder).lstrip("/\\")
        yield replace(sequence, source=_storable(name))


def _outline(poses: Floats) -> Floats:
    """The movement in a few poses, whatever the person's place, heading and size."""
    few = stretched(poses, _OUTLINE_POSES)
    few = turned(few - few[:, TORSO, None], -headings(few[:1]))
    outline: Floats = (few / lengths(few[0]).mean()).ravel()
    return outline


def _outliers(group: Sequence[_Performance], either_hand: bool) -> Iterator[str]:
    runs = [each.sequence.poses[each.sequence.within(each.span)] for each in group]
    outlines = np.array([_outline(poses) for poses in runs])
    others = outlines[None, :_COMPARED]
    if either_hand:
        others = np.concatenate([others, [[_outline(mirror(poses)) for poses in runs[:_COMPARED]]]])
    neighbours = min((len(group) - 1) // 2, _NEIGHBOURS)
    nearest, gaps = np.empty((2, len(group)))
    for index, outline in enumerate(outlines):
        distances = np.linalg.norm(others - outline, axis=2).min(axis=0)
        distances[index : index + 1] = np.inf
        nearest[index], gaps[index] = np.sort(distances)[[0, neighbours - 1]]
    usual_gap, usual = np.median(gaps), float(np.median([each.seconds for each in group]))
    if len(group) <= _ONE_SITTING and len({each.sequence.person for each in group}) == 1:
        odd = gaps > max(_STRANGE_IN_ONE * usual_gap, _UNLIKE)
        odd |= (nearest > _UNLIKE) & (len(group) <= _FEW)
    else:
        odd = (gaps > _STRANGE * usual_gap) & (usual_gap > 0)
    for each, is_odd in zip(group, odd, strict=True):
        if not usual / _LENGTH_RATIO <= each.seconds <= usual * _LENGTH_RATIO:
            yield f"{each} lasts {each.seconds:.1f} s, but its other takes about {usual:.1f} s"
        elif is_odd:
            yield f"{each} is unlike the other takes of that label"


def _taken_away(models: Sequence[Model], idle: Sequence[Example]) -> Iterator[str]:
    """The actions that idle recordings hold, which are therefore taught as nothing too."""
    found: dict[str, tuple[str, float]] = {}
    for model, example in product(dict.fromkeys(models), idle):
        for event in events_in(example.recording, model, sensitivity=1):
            if isinstance(event, ActionEnd) and (event.match or 0) >= _THE_SAME:
                found.setdefault(
                    event.label, (PurePath(example.recording.source).name, event.start)
                )
    for label, (name, time) in found.items():
        yield (
            f"{BACKGROUND!r} takes away from {label!r}, which now fires less readily: "
            f"{_storable(name) or 'a recording'} looks like it at {time:.1f} s. "
            f"If that was a real {label!r}, leave it out of {BACKGROUND!r}"
        )


def _trial(model: Model, groups: dict[str, list[_Performance]], has_idle: bool) -> Iterator[str]:
    """Plays some takes back to the model."""
    for label, group in groups.items():
        tried = group[:: -(-len(group) // _TRIED)]
        rivals: Counter[str] = Counter()
        for each in tried:
            start = max(each.span.start - _LEAD_SECONDS, 0)
            part = cropped(each.sequence, start, min(each.span.end, start + _TRIED_SECONDS))
            times, scores = scores_of(model.method, part, len(model.labels))
            late = start + times >= each.span.start + min(each.seconds, _TRIED_SECONDS) / 2
            fires = scores.max(axis=0, initial=0) >= model.thresholds
            strong = scores[late].mean(axis=0) if late.any() else np.zeros(len(model.labels))
            own = model.labels.index(label)
            rivals.update(
                other
                for index, other in enumerate(model.labels)
                if index != own and strong[index] > max(strong[own] / 2, 0.2)
            )
            if not fires[own]:
                cause = f", perhaps because {BACKGROUND!r} holds the same movement" * has_idle
                yield f"{each} does not fire{cause}"
        for other, count in rivals.most_common():
            yield f"{label!r} is confused with {other!r} in {count} of {len(tried)} takes tried"

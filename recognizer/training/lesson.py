"""What a method is given to learn from, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recognizer.core.body import mirror
from recognizer.core.compiled import Floats
from recognizer.core.model import Method, Model
from recognizer.core.stretches import performer, whole_clip
from skeleton_drivers import Example, InputError, Span
from skeleton_drivers.examples import BACKGROUND, UNSURE, check_label, spelt_as

Progress = Callable[[str, float], None]
"""Is told a stage's name and the fraction of all work that is done."""


def no_progress(stage: str, fraction: float) -> None:
    """The `Progress` of a caller who does not care."""


@dataclass(frozen=True, slots=True, eq=False)
class Take:
    """An unbroken run of poses, (n, 15, 3) at `rate`, that is background outside its spans.

    Attributes:
        spans: Seconds from the first pose. Labels are the lesson's, or `UNSURE`.
        cut: It was a cut clip: any span is the whole of it, rest at either end included.
        start: Seconds from its recording's first frame to its first pose.
    """

    poses: Floats
    rate: float
    spans: tuple[Span, ...] = ()
    cut: bool = False
    person: str | None = None
    source: str = ""
    start: float = 0.0

    @property
    def seconds(self) -> float:
        return (len(self.poses) - 1) / self.rate

    def within(self, span: Span) -> slice:
        """The poses of `span`: at least one."""
        first = min(max(round(span.start * self.rate), 0), len(self.poses) - 1)
        return slice(first, max(round(span.end * self.rate), first) + 1)

    def mirrored(self) -> "Take":
        return replace(self, poses=mirror(self.poses))


def takes_of(example: Example, rate: float) -> list[Take]:
    """A clip is one take; a stream has one for each of its performer's tracks."""
    source = example.recording.source
    if example.label is not None and example.label != BACKGROUND:
        poses = whole_clip(example.recording, rate)
        whole = Span(example.label, 0, (len(poses) - 1) / rate)
        return [Take(poses, rate, (whole,), True, example.person, source)]
    takes = []
    for stretch in performer(example.recording, rate):
        end = stretch.start + (len(stretch.poses) - 1) / rate
        spans = tuple(
            Span(
                span.label,
                max(span.start, stretch.start) - stretch.start,
                min(span.end, end) - stretch.start,
            )
            for span in example.spans
            if span.label != BACKGROUND and span.start < end and span.end > stretch.start
        )
        takes.append(Take(stretch.poses, rate, spans, False, example.person, source, stretch.start))
    return takes


def respelt(examples: Sequence[Example], known: Sequence[str]) -> list[Example]:
    """With labels as a model that knows those spells them."""
    names = {label: spelt_as(label, known) for label in labels_of(examples)}
    return [
        replace(
            example,
            label=example.label and names.get(example.label, example.label),
            spans=tuple(replace(s, label=names.get(s.label, s.label)) for s in example.spans),
        )
        for example in examples
    ]


def labels_of(examples: Sequence[Example]) -> tuple[str, ...]:
    """The actions that `examples` show, in alphabetical order."""
    named = {example.label for example in examples if example.label is not None}
    named |= {span.label for example in examples for span in example.spans}
    return tuple(check_label(label) for label in sorted(named - {BACKGROUND, UNSURE}))


@dataclass(frozen=True, slots=True, eq=False)
class Lesson:
    """Examples of `labels`, each of which has at least one, to add to any `base` model."""

    examples: Sequence[Example]
    labels: tuple[str, ...]
    either_hand: bool = False
    seed: int = 0
    progress: Progress = no_progress
    base: Model | None = None

    @property
    def all_labels(self) -> tuple[str, ...]:
        """Those of the model to be made: any base model's, then the new ones."""
        return tuple(dict.fromkeys((*(self.base.labels if self.base else ()), *self.labels)))

    @property
    def numbers(self) -> list[int]:
        """Where `labels` stand in `all_labels`."""
        return [self.all_labels.index(label) for label in self.labels]

    def takes(self, rate: float) -> list[Take]:
        """Every example at `rate`, not mirrored."""
        takes = [take for example in self.examples for take in takes_of(example, rate)]
        shown = {span.label for take in takes for span in take.spans}
        for label in self.labels:
            if label not in shown:
                raise InputError(f"the label {label!r} has no example in which a body is tracked")
        return takes

    def performances(self, takes: Sequence[Take]) -> tuple[list[Floats], NDArray[np.intp]]:
        """The poses of each clip or span of an action, and the number of its label."""
        found = [
            (take.poses[take.within(span)], self.labels.index(span.label))
            for take in takes
            for span in take.spans
            if span.label in self.labels
        ]
        return [poses for poses, _ in found], np.array([label for _, label in found])


@dataclass(frozen=True, slots=True, eq=False)
class Fitted:
    """A trained method, and the score at which each of the lesson's labels should fire."""

    method: Method
    thresholds: tuple[float, ...]

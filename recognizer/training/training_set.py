"""What a method is given to learn from, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Floats
from recognizer.core.model import Method, Model
from recognizer.training.hyperparameters import DEFAULT_RECIPE, Recipe
from recognizer.training.mirroring import Mirror
from recognizer.training.sequences import PoseSequence, sequences_of
from skeleton_drivers import Example, InputError
from skeleton_drivers.examples import BACKGROUND, UNSURE, check_label, spelt_as

ProgressCallback = Callable[[str, float], None]
"""Is told a stage's name and the fraction of all work that is done."""


def no_progress(stage: str, fraction: float) -> None:
    """The `ProgressCallback` of a caller who does not care."""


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
class TrainingSet:
    """Examples of `labels`, each of which has at least one, to add to any `base` model.

    A method that builds on a pretrained part takes it from `pretrained`, or from the shipped model.
    """

    examples: Sequence[Example]
    labels: tuple[str, ...]
    either_hand: bool = False
    seed: int = 0
    progress: ProgressCallback = no_progress
    base: Model | None = None
    pretrained: Model | None = None
    recipe: Recipe = DEFAULT_RECIPE

    @property
    def all_labels(self) -> tuple[str, ...]:
        """Those of the model to be made: any base model's, then the new ones."""
        return tuple(dict.fromkeys((*(self.base.labels if self.base else ()), *self.labels)))

    @property
    def known(self) -> frozenset[str]:
        """The labels that the base has already. Takes of them add to what it knows."""
        return frozenset(self.base.labels if self.base else ())

    @property
    def numbers(self) -> list[int]:
        """Where `labels` stand in `all_labels`."""
        return [self.all_labels.index(label) for label in self.labels]

    @property
    def mirror(self) -> Mirror | None:
        """What makes the other hand's examples, if either hand will do."""
        return Mirror(self.all_labels) if self.either_hand else None

    def sequences(self, rate: float) -> list[PoseSequence]:
        """Every example at `rate`, not mirrored."""
        sequences = sequences_of(self.examples, rate)
        shown = {span.label for sequence in sequences for span in sequence.spans}
        for label in self.labels:
            if label not in shown:
                raise InputError(f"the label {label!r} has no example in which a body is tracked")
        return sequences

    def performances(
        self, sequences: Sequence[PoseSequence]
    ) -> tuple[list[Floats], NDArray[np.intp]]:
        """The poses of each clip or span of an action, and the number of its label."""
        found = [
            (sequence.poses[sequence.within(span)], self.labels.index(span.label))
            for sequence in sequences
            for span in sequence.spans
            if span.label in self.labels
        ]
        return [poses for poses, _ in found], np.array([label for _, label in found])


@dataclass(frozen=True, slots=True, eq=False)
class Fitted:
    """A trained method, and the score at which each of the training set's labels should fire."""

    method: Method
    thresholds: tuple[float, ...]

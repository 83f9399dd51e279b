"""A method that is put together from encoders and heads, and one person's stream under it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np

from recognizer.core.compiled import Bytes, Floats, Ints, Step
from recognizer.core.model import Arrays, Outputs
from recognizer.methods import descriptor
from recognizer.methods.checks import checked
from recognizer.methods.encoders import Encoder, columns_of
from recognizer.methods.encoders.network import Network
from recognizer.methods.encoders.sparse_codes import SparseCodes
from recognizer.methods.heads import Head, templates
from recognizer.methods.heads.clips import ClipClassifier
from recognizer.methods.heads.performances import PerformanceHead
from recognizer.methods.heads.scores import ScoreHead
from recognizer.methods.heads.templates import Templates

HYBRID, SPARSE = "hybrid", "sparse"
"""The names of the method with the network, and without it."""

WARM_UP = 3
"""Poses before the first decision: until then the features hold little but padding."""


class Prototypes(NamedTuple):
    """Mean features of each class, which stand in for its data when the model is extended."""

    means: Bytes
    classes: Ints

    @classmethod
    def restore(cls, arrays: Arrays, labels: int, features: int) -> "Prototypes":
        means = checked(arrays, "window_means", np.uint8, (None, features))
        return cls(means, checked(arrays, "window_labels", np.int32, (len(means),), (0, labels)))

    def stored(self) -> Arrays:
        return {"window_means": self.means, "window_labels": self.classes}


@dataclass(frozen=True, slots=True, eq=False)
class Pipeline:
    """Each pose's descriptor goes through every encoder, and their features through every head.

    A `sparse` model may have no `performances`, and then tells neither progress nor form.
    """

    rate: ClassVar[float] = descriptor.RATE
    codes: SparseCodes
    network: Network | None
    scores: ScoreHead
    performances: PerformanceHead | None
    clips: ClipClassifier
    prototypes: Prototypes

    @property
    def name(self) -> str:
        return HYBRID if self.network else SPARSE

    @property
    def encoders(self) -> tuple[Encoder, ...]:
        return (self.codes, self.network) if self.network else (self.codes,)

    @property
    def heads(self) -> tuple[Head, ...]:
        return (self.scores, self.performances) if self.performances else (self.scores,)

    @property
    def delay(self) -> float:
        return max(each.delay for each in self.encoders) + sum(each.delay for each in self.heads)

    def stream(self) -> "_Stream":
        return _Stream(self)

    def classify(self, poses: Floats) -> Floats:
        return self.clips.probabilities(self.codes, self.network, poses)

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        parts = [encoder.stored() for encoder in self.encoders]
        parts += [head.stored() for head in self.heads]
        parts += [self.clips.stored(), self.prototypes.stored()]
        return {}, {name: array for part in parts for name, array in part.items()}


class _Stream:
    """Every part is bound to this person's arrays once, so that a pose costs little Python."""

    __slots__ = (
        "_describe",
        "_encoders",
        "_form",
        "_heads",
        "_outputs",
        "_seen",
        "_skimmers",
    )

    def __init__(self, method: Pipeline) -> None:
        columns = columns_of(method.encoders)
        described = np.zeros(descriptor.CHANNELS, np.float32)
        features = np.zeros(columns[-1].stop, np.uint8)
        self._seen = 0
        self._outputs = Outputs.blank(len(method.scores.smoothing))
        self._describe = partial(descriptor.compute, descriptor.initial_state(), described)
        self._encoders: list[Step] = []
        self._skimmers: list[Step] = []
        for encoder, own in zip(method.encoders, columns, strict=True):
            state = encoder.initial_state()
            self._encoders.append(encoder.bind(described, state, features[own]))
            self._skimmers.append(encoder.bind(described, state, features[own], skim=True))
        self._heads: list[Step] = []
        self._form: Callable[[int], tuple[float | None, float | None]] | None = None
        for head in method.heads:
            state = head.initial_state()
            self._heads.append(head.bind(described, features, state, self._outputs))
            if isinstance(head, PerformanceHead):
                self._form = partial(head.form, state=state)

    def step(self, pose: Floats) -> Outputs | None:
        self._describe(pose)
        for encode in self._encoders:
            encode()
        self._seen += 1
        if self._seen < WARM_UP:
            return None
        for decide in self._heads:
            decide()
        return self._outputs

    def skim(self, pose: Floats) -> None:
        self._describe(pose)
        for skim in self._skimmers:
            skim()
        self._seen += 1

    def form(self, label: int) -> tuple[float | None, float | None]:
        return self._form(label) if self._form else (None, None)


def restore(name: str, label_count: int, settings: dict[str, Any], arrays: Arrays) -> Pipeline:
    codes = SparseCodes.restore(arrays)
    network = Network.restore(arrays) if name == HYBRID else None
    width = codes.width + (network.width if network else 0)
    aligned = network or any(key.startswith(templates.PREFIX) for key in arrays)
    return Pipeline(
        codes,
        network,
        ScoreHead.restore(arrays, label_count, width),
        PerformanceHead(Templates.restore(arrays, label_count)) if aligned else None,
        ClipClassifier.restore(arrays, label_count, codes, network),
        Prototypes.restore(arrays, label_count, width),
    )

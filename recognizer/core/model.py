"""A trained model, and what it asks of a method."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Floats
from recognizer.core.tracklets import whole_clip
from skeleton_drivers import Recording

MAX_LABELS = 256

Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, slots=True, eq=False)
class Outputs:
    """What a method says of one person at one pose. Each array is (labels,).

    Attributes:
        scores: From 0 to 1: that the action is under way.
        progress: From 0 to 1: how far through it the person is. Zeros if the method cannot tell.
    """

    scores: Floats
    progress: Floats

    @classmethod
    def blank(cls, labels: int) -> "Outputs":
        """Those of a person who has done nothing yet."""
        return cls(np.zeros(labels, np.float32), np.zeros(labels, np.float32))


class Stream(Protocol):
    """One person's state under one method."""

    def step(self, pose: Floats) -> Outputs | None:
        """Takes the next pose, (15, 3) in metres with no joint missing, at the method's rate.

        Returns None where the method makes no decision on this pose. The pose and the outputs
        are borrowed: their owners overwrite them at the next step.
        """

    def skim(self, pose: Floats) -> None:
        """Takes the next pose as cheaply as it can, and makes no decision. For an overload."""

    def form(self, label: int) -> tuple[float | None, float | None]:
        """The match and extent of the label's latest performance; asked once, when it ends.

        Either is None where the method cannot tell.
        """


class Method(Protocol):
    """Trained encoders and heads. They never change, so any number of people share them."""

    @property
    def name(self) -> str:
        """As given to `--method`."""

    @property
    def rate(self) -> float:
        """Poses a second."""

    @property
    def delay(self) -> float:
        """Seconds by which its scores trail the movement. An action's start is dated back by it."""

    def stream(self) -> Stream:
        """Fresh state, for a new person or after a gap."""

    def classify(self, poses: Floats) -> Floats:
        """Each label's probability for a whole clip, (poses, 15, 3) with at least one pose."""

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        """Settings that JSON can hold, and weights: all that is needed to restore the method."""


@dataclass(frozen=True, slots=True, eq=False)
class Model:
    """Immutable and shared by everybody whom a recognizer follows.

    Attributes:
        thresholds: For each label, the score from 0 to 1 at which its action starts.
        about: How the model was made, in types that JSON can hold.
        exclusive: Groups of labels, of each of which a person does only one at a time.
    """

    name: str
    labels: tuple[str, ...]
    thresholds: tuple[float, ...]
    method: Method
    about: Mapping[str, Any] = field(default_factory=dict)
    exclusive: tuple[tuple[str, ...], ...] = ()

    def classify(self, clip: Recording) -> tuple[str, float]:
        """The label of a whole cut clip, and the confidence in it from 0 to 1."""
        probabilities = self.method.classify(whole_clip(clip, self.method.rate))
        return self.labels[int(probabilities.argmax())], float(probabilities.max())

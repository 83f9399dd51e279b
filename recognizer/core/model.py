"""A trained model, and what it asks of a method."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from numpy.typing import NDArray

from recognizer.core.compiled import Floats
from recognizer.core.stretches import whole_clip
from skeleton_drivers import Recording

MAX_LABELS = 256

Arrays = Mapping[str, NDArray[Any]]


class Stream(Protocol):
    """One person's state under one method."""

    def step(self, pose: Floats) -> Floats | None:
        """Takes the next pose, (15, 3) in metres with no joint missing, at the method's rate.

        Returns each label's score from 0 to 1, or None where the method makes no decision on
        this pose. Both arrays are borrowed: their owners overwrite them at the next step.
        """


class Method(Protocol):
    """A trained encoder and classifier. It never changes, so any number of people share it."""

    @property
    def name(self) -> str:
        """As given to `--method`."""

    @property
    def rate(self) -> float:
        """Poses a second."""

    def stream(self) -> Stream:
        """Fresh state, for a new person or after a gap."""

    def classify(self, poses: Floats) -> Floats:
        """Each label's share of a whole clip, (poses, 15, 3) with at least one pose. Sums to 1."""

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        """Settings that JSON can hold, and weights: all that is needed to restore the method."""


@dataclass(frozen=True, slots=True, eq=False)
class Model:
    """Immutable and shared by everybody whom a recognizer follows.

    Attributes:
        thresholds: For each label, the score from 0 to 1 at which its action starts.
        about: How the model was made, in types that JSON can hold.
    """

    name: str
    labels: tuple[str, ...]
    thresholds: tuple[float, ...]
    method: Method
    about: Mapping[str, Any] = field(default_factory=dict)

    def classify(self, clip: Recording) -> tuple[str, float]:
        """The label of a whole cut clip, and the confidence in it from 0 to 1."""
        shares = self.method.classify(whole_clip(clip, self.method.rate))
        return self.labels[int(shares.argmax())], float(shares.max())

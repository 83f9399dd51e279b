"""A paper's encoder and classifier for cut clips, with a second classifier for streams."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from recognizer.core.compiled import Floats
from recognizer.core.model import Arrays, Outputs
from recognizer.methods.papers.classifiers import Classifier, Linear
from recognizer.methods.papers.encoder import Encoder
from recognizer.methods.papers.settings import PaperSettings
from recognizer.methods.papers.window import Window

_RELEASE = 0.87  # scores fall no faster than this for each decision, so a flicker ends no action


@dataclass(frozen=True, slots=True, eq=False)
class Live:
    """Tells each label from background, which is the classifier's last, in a sliding window.

    Attributes:
        seconds: The window's length.
        least_movement: (labels,) below this `Window.movement` a label scores nothing. Ranks and
            subspaces have no scale, so without it a sensor's noise could pass for any action.
    """

    classifier: Linear
    seconds: float
    least_movement: Floats


class _Stream:
    def __init__(self, window: Window, live: Live) -> None:
        self._window, self._live = window, live
        self._outputs = Outputs.blank(len(live.least_movement))
        self._due = False  # a decision; one that falls on a skimmed pose waits for the next step

    def step(self, pose: Floats) -> Outputs | None:
        self.skim(pose)
        if not self._due:
            return None
        self._due = False
        scores = self._outputs.scores
        scores *= _RELEASE
        possible = self._window.movement >= self._live.least_movement
        if possible.any():
            probabilities = self._live.classifier.probabilities(self._window.code)[:-1]
            np.maximum(scores, probabilities * possible, out=scores)
        return self._outputs

    def skim(self, pose: Floats) -> None:
        self._due |= self._window.push(pose)

    def form(self, label: int) -> tuple[float | None, float | None]:
        return None, None


@dataclass(frozen=True, slots=True, eq=False)
class PaperMethod:
    delay: ClassVar[float] = 0.2
    name: str
    settings: PaperSettings
    encoder: Encoder
    classifier: Classifier
    live: Live

    @property
    def rate(self) -> float:
        return self.settings.rate

    def stream(self) -> _Stream:
        return _Stream(Window(self.encoder, self.rate, self.live.seconds), self.live)

    def classify(self, poses: Floats) -> Floats:
        return self.classifier.probabilities(self.encoder.whole(poses))

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        return self.settings.model_dump() | {"window": self.live.seconds}, {
            **self.encoder.stored(),
            **self.classifier.stored("clip"),
            **self.live.classifier.stored("live"),
            "least_movement": self.live.least_movement,
        }

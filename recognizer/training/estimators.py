"""Any method as a scikit-learn classifier of cut clips."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from recognizer.core.tracklets import whole_clip
from recognizer.methods import DEFAULT_METHOD
from recognizer.training.train import train
from skeleton_drivers import Example, InputError, Recording
from skeleton_drivers.examples import BACKGROUND, UNSURE

Clips = Sequence[Recording | NDArray[np.floating]]


class ActionClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Trains as `recognizer train` does, and classifies as `recognizer classify` does.

    A clip is a `Recording`, or an array (frames, 15, 3) of the standard joints in metres.

    Args:
        method: As for `--method`.
        settings: As for `--set`.
        rate: Frames a second of the clips that are arrays.

    Attributes:
        classes_: (classes,) sorted.
        model_: The trained `Model`, which can be saved and served.
    """

    def __init__(
        self,
        method: str = DEFAULT_METHOD,
        *,
        settings: Mapping[str, object] | None = None,
        rate: float = 30.0,
        either_hand: bool = False,
        random_state: int = 0,
    ) -> None:
        self.method = method
        self.settings = settings
        self.rate = rate
        self.either_hand = either_hand
        self.random_state = random_state

    def fit(self, X: Clips, y: ArrayLike) -> Self:  # noqa: N803
        labels = np.asarray(y)
        if labels.shape != (len(X),):
            raise InputError(
                f"y has the shape {labels.shape}; expected ({len(X)},), as X has clips"
            )
        names = [str(label) for label in labels]
        if reserved := {BACKGROUND, UNSURE}.intersection(names):
            raise InputError(
                f"the label {min(reserved)!r} marks no action, so it cannot be a class"
            )
        self.model_ = train(
            list(map(Example, self._recordings(X), names)),
            method=self.method,
            seed=self.random_state,
            either_hand=self.either_hand,
            settings=self.settings,
        )
        self.classes_ = np.unique(labels)
        return self

    def predict_proba(self, X: Clips) -> NDArray[np.float64]:  # noqa: N803
        """(clips, classes) shares that sum to 1. They rank the classes but are not calibrated."""
        check_is_fitted(self)
        method = self.model_.method
        shares = [method.classify(whole_clip(clip, method.rate)) for clip in self._recordings(X)]
        columns = [self.model_.labels.index(str(label)) for label in self.classes_]
        return np.array(shares, np.float64).reshape(len(X), len(columns))[:, columns]

    def predict(self, X: Clips) -> NDArray[Any]:  # noqa: N803
        best = self.predict_proba(X).argmax(1)
        return np.asarray(self.classes_[best])

    def _recordings(self, clips: Clips) -> list[Recording]:
        if not 0 < self.rate < np.inf:
            raise InputError(f"rate must be a positive number of frames a second, not {self.rate}")
        return [
            clip
            if isinstance(clip, Recording)
            else Recording.of_one_body(
                clip, np.arange(len(clip)) / self.rate, source=f"clip {index}"
            )
            for index, clip in enumerate(clips)
        ]

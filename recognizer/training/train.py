"""Examples in, a model out."""

from collections.abc import Mapping, Sequence
from importlib import import_module

from recognizer.core.model import Model
from recognizer.methods import DEFAULT_METHOD, method_module
from recognizer.training.lesson import Fitted, Lesson, Progress, labels_of, no_progress
from skeleton_drivers import Example, InputError


def train(
    examples: Sequence[Example],
    *,
    name: str = "model",
    method: str = DEFAULT_METHOD,
    seed: int = 0,
    either_hand: bool = False,
    settings: Mapping[str, object] | None = None,
    progress: Progress = no_progress,
) -> Model:
    """The same examples and seed give the same model."""
    trainer = import_module(f"recognizer.training.methods.{method_module(method)}")
    labels = labels_of(examples)
    if not labels:
        raise InputError("there is no example of any action")
    lesson = Lesson(examples, labels, either_hand, seed, progress)
    fitted: Fitted = trainer.fit(method, lesson, settings or {})
    return Model(name, labels, fitted.thresholds, fitted.method, {"warnings": []})

"""Examples in, a model out."""

from collections.abc import Mapping, Sequence
from importlib import import_module

from recognizer.core.model import MAX_LABELS, Model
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
    extend: Model | None = None,
    max_false_per_hour: float | None = None,
    settings: Mapping[str, object] | None = None,
    progress: Progress = no_progress,
) -> Model:
    """The same examples and seed give the same model."""
    trainer = import_module(f"recognizer.training.methods.{method_module(method)}")
    labels = labels_of(examples)
    if not labels:
        raise InputError("there is no example of any action")
    lesson = Lesson(examples, labels, either_hand, seed, progress, extend)
    if len(lesson.all_labels) > MAX_LABELS:
        raise InputError(f"a model has at most {MAX_LABELS} labels, not {len(lesson.all_labels)}")
    fitted: Fitted = trainer.fit(method, lesson, settings or {})
    thresholds = dict(zip(extend.labels, extend.thresholds, strict=True)) if extend else {}
    thresholds |= zip(labels, fitted.thresholds, strict=True)
    return Model(
        name, lesson.all_labels, tuple(thresholds.values()), fitted.method, {"warnings": []}
    )

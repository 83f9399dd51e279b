"""Examples in, a model out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module

from recognizer.core.model import MAX_LABELS, Model
from recognizer.methods import DEFAULT_METHOD, method_module
from recognizer.methods.pipeline import HYBRID, SPARSE, Pipeline
from recognizer.training.advice import advise
from recognizer.training.calibration import HOUR, calibrated, hold_out_idle
from recognizer.training.training_set import (
    Fitted,
    ProgressCallback,
    TrainingSet,
    labels_of,
    no_progress,
    respelt,
)
from skeleton_drivers import Example, InputError
from skeleton_drivers.examples import BACKGROUND


def train(
    examples: Sequence[Example],
    *,
    name: str = "model",
    method: str = DEFAULT_METHOD,
    seed: int = 0,
    either_hand: bool = False,
    extend: Model | None = None,
    pretrained: Model | None = None,
    max_false_per_hour: float | None = None,
    settings: Mapping[str, object] | None = None,
    progress: ProgressCallback = no_progress,
) -> Model:
    """The same examples and seed give the same model. Its `about["warnings"]` holds any advice.

    Args:
        either_hand: A movement and its mirror image have the same label.
        extend: A model to add the examples' labels to. It keeps its method, and is quietened
            on the examples labelled `none`.
        pretrained: A model whose motion network is used in place of the shipped model's.
        max_false_per_hour: Raises thresholds until the idle recordings give no more events.
        settings: The method's own parameters.
    """
    trainer = import_module(f"recognizer.training.methods.{method_module(method)}")
    if extend:
        examples = respelt(examples, extend.labels)
    idle = [example for example in examples if example.label == BACKGROUND]
    shown, unseen = hold_out_idle(examples) if max_false_per_hour is not None else (examples, [])
    training_set = TrainingSet(
        shown, labels_of(examples), either_hand, seed, progress, extend, pretrained
    )
    _check(training_set, method, max_false_per_hour, idle)
    fitted: Fitted = trainer.fit(method, training_set, settings or {})
    thresholds = dict(zip(extend.labels, extend.thresholds, strict=True)) if extend else {}
    for label, threshold in zip(training_set.labels, fitted.thresholds, strict=True):
        if label not in thresholds or "threshold" in (settings or {}):
            thresholds[label] = threshold
    model = Model(
        name,
        training_set.all_labels,
        tuple(thresholds.values()),
        fitted.method,
        exclusive=extend.exclusive if extend else (),
    )

    progress("Checking the takes", 0.95)
    warnings = []
    if max_false_per_hour is not None:
        model = calibrated(calibrated(model, unseen, max_false_per_hour), idle, max_false_per_hour)
        seconds = sum(example.recording.seconds for example in unseen)
        if max_false_per_hour * seconds < HOUR:
            warnings.append(
                f"no event fires on the idle recordings, but {seconds / 60:.1f} unseen minutes are "
                f"too few to prove a rate as low as {max_false_per_hour:g} an hour"
            )
    counts = Counter(example.label for example in examples)
    counts.update(span.label for example in examples for span in example.spans)
    about = {
        "examples": {label: counts[label] for label in training_set.labels},
        "either_hand": either_hand,
        "seed": seed,
        "warnings": warnings + advise(model, training_set),
    }
    if extend:
        about |= {"extends": extend.name}
        about |= {key: value for key, value in extend.about.items() if key == "credits"}
    progress("Done", 1.0)
    return replace(model, about=about)


def _check(
    training_set: TrainingSet, method: str, per_hour: float | None, idle: Sequence[Example]
) -> None:
    if not training_set.labels and not (training_set.base and idle):
        raise InputError("there is no example of any action")
    if len(training_set.all_labels) > MAX_LABELS:
        raise InputError(
            f"a model has at most {MAX_LABELS} labels, not {len(training_set.all_labels)}"
        )
    if training_set.seed < 0:
        raise InputError(f"the seed must not be negative, as {training_set.seed} is")
    if training_set.base and not isinstance(training_set.base.method, Pipeline):
        raise InputError(f"only models of the methods {HYBRID!r} and {SPARSE!r} can be extended")
    if training_set.base and method not in (DEFAULT_METHOD, training_set.base.method.name):
        raise InputError(f"an extended model keeps its method, which is not {method!r}")
    if per_hour is not None and not 0 <= per_hour <= HOUR:
        raise InputError(f"--max-false-per-hour must be from 0 to {HOUR}, not {per_hour}")
    if per_hour is not None and not idle:
        raise InputError(
            "--max-false-per-hour needs an idle recording: a whole file with the label 'none'"
        )

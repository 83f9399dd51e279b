"""Fits the head that scores each label. A base's prototypes stand in for its training data."""

from collections.abc import Sequence

import numpy as np

from recognizer.core.compiled import Bytes, Floats, Ints
from recognizer.methods.encoders import Encoder, encode_all
from recognizer.methods.heads.scores import ScoreHead
from recognizer.methods.pipeline import Pipeline, Prototypes
from recognizer.training.augmentation.streams import TrainingStreams
from recognizer.training.methods.pipeline.prototypes import means_of
from recognizer.training.methods.pipeline.settings import SCORES, PipelineSettings
from recognizer.training.methods.pipeline.sgd import softmax_regression
from recognizer.training.sequences import PoseSequence
from recognizer.training.training_set import TrainingSet


def fit_scores(
    encoders: Sequence[Encoder],
    streams: TrainingStreams,
    training_set: TrainingSet,
    sequences: Sequence[PoseSequence],
    base: Pipeline | None,
    settings: PipelineSettings,
    rng: np.random.Generator,
) -> tuple[ScoreHead, Prototypes]:
    labels, taught = len(training_set.all_labels), training_set.numbers
    sampled = streams.sample(1, rng)
    features = encode_all(encoders, streams.poses, sampled)
    targets = streams.targets[np.concatenate(sampled)]
    prototypes = _prototypes(features, targets, [*taught, labels], rng)
    class_weights = _class_weights(targets, taught, labels)
    trainable = np.ones(labels + 1, bool)
    if base:
        old = _inherited(base, labels)
        features = np.concatenate([features, old.means.repeat(SCORES.prototype_copies, axis=0)])
        targets = np.concatenate([targets, old.classes.repeat(SCORES.prototype_copies)])
        prototypes = Prototypes(
            np.concatenate([old.means, prototypes.means]),
            np.concatenate([old.classes, prototypes.classes]),
        )
        trainable = np.isin(np.arange(labels + 1), taught)
    weights, bias, smoothing = _initial(base, labels, features.shape[1])
    block = base.codes.atoms.shape[2] if base else settings.atoms
    weights, bias = softmax_regression(
        features.reshape(len(features), -1, block),
        targets,
        class_weights,
        (weights, bias),
        trainable,
        settings,
        rng,
    )
    smoothing[taught] = _smoothing(training_set, sequences)
    return ScoreHead.of(weights, bias, smoothing), prototypes


def _prototypes(
    features: Bytes, targets: Ints, classes: Sequence[int], rng: np.random.Generator
) -> Prototypes:
    found = [means_of(features, targets == each, SCORES.prototypes, rng) for each in classes]
    owners = np.repeat(classes, [len(part) for part in found]).astype(np.int32)
    return Prototypes(np.concatenate(found).round().astype(np.uint8), owners)


def _class_weights(targets: Ints, taught: list[int], labels: int) -> Floats:
    counts = np.maximum(np.bincount(targets, minlength=labels + 1), 1)[taught]
    weights = np.ones(labels + 1, np.float32)
    weights[taught] = (counts.mean() / counts) ** SCORES.balance
    return weights


def _inherited(base: Pipeline, labels: int) -> Prototypes:
    """The base's prototypes, with the background's number moved behind the new labels."""
    means, classes = base.prototypes
    was_background = classes == len(base.scores.smoothing)
    return Prototypes(means, np.where(was_background, labels, classes).astype(np.int32))


def _initial(base: Pipeline | None, labels: int, features: int) -> tuple[Floats, Floats, Floats]:
    """Weights, bias and smoothing: zeros, or the base's with new labels as the background."""
    smoothing = np.zeros(labels, np.float32)
    if base is None:
        return np.zeros((labels + 1, features), "f4"), np.zeros(labels + 1, "f4"), smoothing
    old = base.scores
    rows = np.minimum(np.arange(labels + 1), len(old.smoothing))
    smoothing[: len(old.smoothing)] = old.smoothing
    return old.weights[rows] * old.scales[rows, None], old.bias[rows], smoothing


def _smoothing(training_set: TrainingSet, sequences: Sequence[PoseSequence]) -> Floats:
    """For each taught label. A long action is judged over more poses than a brief one."""
    performances, numbers = training_set.performances(sequences)
    lengths = np.array([len(poses) for poses in performances])
    typical = [np.median(lengths[numbers == n]) for n in range(len(training_set.labels))]
    smoothing: Floats = np.clip(
        1 / (1 + SCORES.evidence * np.array(typical, np.float32)), *SCORES.smoothing
    )
    return smoothing

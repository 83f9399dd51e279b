"""Fits the head that scores each label. A base's prototypes stand in for its training data."""

from collections.abc import Sequence

import numpy as np

from recognizer.core.compiled import Bytes, Doubles, Floats, Ints
from recognizer.methods.encoders import encode_all
from recognizer.methods.encoders.network import Network
from recognizer.methods.encoders.sparse_codes import SparseCodes
from recognizer.methods.heads.scores import ScoreHead
from recognizer.methods.pipeline import Pipeline, Prototypes
from recognizer.training.augmentation.streams import TrainingStreams
from recognizer.training.methods.pipeline.prototypes import means_of
from recognizer.training.methods.pipeline.settings import SCORES, PipelineSettings
from recognizer.training.methods.pipeline.sgd import softmax_regression
from recognizer.training.sequences import PoseSequence
from recognizer.training.training_set import TrainingSet

_SAMPLES = 300


def fit_scores(
    codes: SparseCodes,
    network: Network | None,
    streams: TrainingStreams,
    training_set: TrainingSet,
    sequences: Sequence[PoseSequence],
    base: Pipeline | None,
    settings: PipelineSettings,
    rng: np.random.Generator,
) -> tuple[ScoreHead, Prototypes]:
    labels, taught = len(training_set.all_labels), training_set.numbers
    sampled = streams.sample(1, rng)
    features = encode_all([codes, network] if network else [codes], streams.poses, sampled)
    targets = streams.targets[np.concatenate(sampled)]
    prototypes = prototypes_of(features, targets, [*taught, labels], rng)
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
    weights, bias = softmax_regression(
        features,
        codes.atoms.shape[2],
        _gains(features, codes.width),
        targets,
        class_weights,
        (weights, bias),
        trainable,
        settings,
        rng,
    )
    before = smoothing[taught]  # zero for a new label
    smoothing[taught] = np.where(before > 0, before, _smoothing(training_set, sequences))
    return ScoreHead.of(weights, bias, smoothing), prototypes


def _gains(features: Bytes, sparse: int) -> Floats:
    """The network's few features would otherwise count for little beside the `sparse` ones."""
    gains = np.ones(features.shape[1], np.float32)
    variances = features[:: len(features) // _SAMPLES + 1].var(axis=0) + 1e-3
    if len(gains) > sparse:
        odds = SCORES.network_share / (1 - SCORES.network_share)
        gains[sparse:] = np.sqrt(odds * variances[:sparse].sum() / variances[sparse:].sum())
    return gains


def prototypes_of(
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
    return old.float_weights[rows], old.bias[rows], smoothing


def _smoothing(training_set: TrainingSet, sequences: Sequence[PoseSequence]) -> Floats:
    performances, numbers = training_set.performances(sequences)
    lengths = np.array([len(poses) for poses in performances])
    typical = [np.median(lengths[numbers == n]) for n in range(len(training_set.labels))]
    return smoothing_for(np.array(typical))


def smoothing_for(lengths: Doubles) -> Floats:
    """For actions of those `lengths` in poses. A long one is judged over more poses."""
    return np.clip(1 / (1 + SCORES.evidence * lengths), *SCORES.smoothing).astype(np.float32)

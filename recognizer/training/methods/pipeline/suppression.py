"""Quietens a base model's own labels on the recordings labelled `none`.

The base's training data is gone, so the change is the least that will do: a correction to each
label that stirs in those recordings, which is held at zero on what stands in for its real
performances. Those are its prototypes, and simulated performances where there are any.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np
from scipy.special import logit

from recognizer.core.compiled import Bytes, Floats
from recognizer.core.detector import FLOOR
from recognizer.core.model import Model
from recognizer.methods.descriptor import RATE
from recognizer.methods.encoders import encode_all
from recognizer.methods.heads.scores import ScoreHead
from recognizer.methods.pipeline import Pipeline
from recognizer.training.augmentation import background
from recognizer.training.augmentation.perturbation import perturbed
from recognizer.training.methods.pipeline.ridge import ridge
from recognizer.training.methods.pipeline.settings import SUPPRESSION
from recognizer.training.sequences import PoseSequence, sequences_of
from recognizer.training.training_set import TrainingSet
from skeleton_drivers import simulator
from skeleton_drivers.examples import BACKGROUND

_SURE = 0.99
_CHUNK = 4096  # poses whose features are floats at once


def log_odds(head: ScoreHead, features: Bytes) -> Floats:
    """(poses, labels) of each label against all the other classes."""
    parts = np.array_split(features, len(features) // _CHUNK + 1)
    weights = head.float_weights.T
    logits = np.concatenate([part @ weights for part in parts]) + head.bias
    shares = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))[:, :-1]
    odds: Floats = logit(shares.clip(1e-6, 1 - 1e-6))
    return odds


def features_above(base: Pipeline, sequences: Sequence[PoseSequence], least: float) -> Bytes:
    """The features of the poses at which some label's log-odds pass `least`."""
    found = []
    for sequence in sequences:
        features = encode_all(base.encoders, [sequence.poses], [np.ones(len(sequence.poses), bool)])
        found.append(features[log_odds(base.scores, features).max(axis=1) > least])
    return np.concatenate(found)


def _drawn(features: Bytes, rng: np.random.Generator) -> Bytes:
    return features[np.sort(rng.permutation(len(features))[: SUPPRESSION.most_poses])]


def _genuine(
    base: Pipeline, label: int, name: str, training_set: TrainingSet, rng: np.random.Generator
) -> Bytes:
    found: Bytes = base.prototypes.means[base.prototypes.classes == label]
    if name not in simulator.ACTIONS:
        return found
    acted = sequences_of(background.performances([name], SUPPRESSION.simulated, RATE, rng), RATE)
    acted = [perturbed(each, rng, training_set.recipe.perturbation) for each in acted]
    features = features_above(base, acted, 0)
    return np.concatenate(
        [found, _drawn(features[log_odds(base.scores, features)[:, label] > 0], rng)]
    )


def suppressed(model: Model, training_set: TrainingSet, rng: np.random.Generator) -> Pipeline:
    base, how = cast(Pipeline, model.method), SUPPRESSION
    idle = sequences_of([e for e in training_set.examples if e.label == BACKGROUND], RATE)
    if not idle:
        return base
    mild = replace(training_set.recipe.perturbation, strength=how.strength, tempo=how.tempo)
    copies = [perturbed(each, rng, mild) for each in idle * how.copies]
    levels = logit(np.clip(model.thresholds, FLOOR, _SURE))
    unwanted = features_above(base, idle + copies, levels.min() + how.quiet)
    head, genuine = base.scores, {}
    weights, bias = head.float_weights, head.bias.copy()
    for _ in range(how.rounds):  # as one label falls, another may rise in its place
        odds = log_odds(head, unwanted) - levels.astype(np.float32)
        loud = np.flatnonzero((odds > how.loud).any(axis=0)).tolist()
        for label in loud:
            if label not in genuine:
                genuine[label] = _genuine(base, label, model.labels[label], training_set, rng)
            rows = np.flatnonzero(odds[:, label] > how.quiet)
            rows = rows[np.argsort(-odds[rows, label] * rng.random(len(rows)))[: how.most_poses]]
            points = np.concatenate([unwanted[rows], genuine[label]]).astype(np.float32)
            wanted = np.pad(how.quiet - 1 - odds[rows, label], (0, len(genuine[label])))
            centre = points[len(rows) :].mean(axis=0) if len(genuine[label]) else 0
            points -= centre
            size = np.linalg.norm(points, axis=1).mean() + np.float32(1)
            (change,) = ridge(points / size, wanted[:, None], how.ridge)
            weights[label] += change[:-1] / size
            bias[label] += change[-1] - np.sum(change[:-1] / size * centre)
        if not loud:
            break
        head = ScoreHead.of(weights, bias.copy(), head.smoothing)
    return replace(base, scores=head)

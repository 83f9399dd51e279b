"""Fits the shipped model's weights to a corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from recognizer.core.compiled import Floats, Ints
from recognizer.core.model import Model
from recognizer.methods.descriptor import RATE
from recognizer.methods.encoders import encode_all
from recognizer.methods.encoders.network import Network
from recognizer.methods.encoders.sparse_codes import SparseCodes
from recognizer.methods.heads.performances import PerformanceHead
from recognizer.methods.heads.scores import ScoreHead
from recognizer.methods.pipeline import Pipeline, Prototypes
from recognizer.training.augmentation import background
from recognizer.training.augmentation.cutting import cropped
from recognizer.training.augmentation.streams import TrainingStreams
from recognizer.training.methods.pipeline.clips import fit_clips
from recognizer.training.methods.pipeline.dictionary import fit_codes
from recognizer.training.methods.pipeline.prototypes import means_of
from recognizer.training.methods.pipeline.scores import prototypes_of, smoothing_for
from recognizer.training.methods.pipeline.settings import PipelineSettings
from recognizer.training.methods.pipeline.sgd import softmax_regression
from recognizer.training.methods.pipeline.suppression import features_above, log_odds
from recognizer.training.methods.pipeline.templates import fit_templates
from recognizer.training.mirroring import Mirror
from recognizer.training.sequences import PoseSequence, sequences_of
from recognizer.training.training_set import TrainingSet
from scripts.everyday.labels import EXCLUSIVE, LABELS, NAME, REPEATED
from scripts.everyday.material import Corpus, TrainingData, training_data_of
from scripts.everyday.network import Training, train_network


@dataclass(frozen=True, slots=True)
class Build:
    network: Training = field(default_factory=Training)
    network_weight: float = 0.6  # of each logit. The two encoders err differently
    sparse: PipelineSettings = field(default_factory=lambda: PipelineSettings(step=0.2))
    sparse_poses: int = 200_000  # that the sparse codes' weights are learned from
    sparse_background: float = 1.8  # more than the network gets, whose windows hold much anyway
    longest_evidence: int = 36  # poses; a long bout may still be a short one elsewhere
    # Real performances vary most where a hand goes to the head, and `none` must spare them all.
    exemplars: Mapping[str, int] = field(default_factory=lambda: {"drink": 24, "phone": 16})
    other_exemplars: int = 6
    performances: int = 60  # real ones of a label, for templates and clips; and as many simulated


BUILD = Build()


def _smoothing(targets: Ints) -> Floats:
    ends = np.flatnonzero(np.diff(targets))
    lengths, owners = np.diff(ends), targets[ends[1:]]
    typical = np.array([np.median(lengths[owners == n]) for n in range(len(LABELS))])
    return smoothing_for(typical.clip(max=BUILD.longest_evidence))


def _fit_encoders(
    material: TrainingData, rng: np.random.Generator
) -> tuple[SparseCodes, Network, ScoreHead, Prototypes]:
    """Each encoder gets a softmax of its own. The head is their weighted geometric mean."""
    network, network_weights, network_bias = train_network(material, BUILD.network, rng)
    classes = len(LABELS) + 1
    weights = material.weights * np.where(
        material.targets == classes - 1, BUILD.sparse_background, 1
    )
    streams = TrainingStreams(
        [stream.poses for stream in material.streams],
        material.targets,
        BUILD.sparse_poses * weights / weights.sum(),
    )
    codes, sampled = fit_codes(streams, BUILD.sparse.atoms, rng), streams.sample(1, rng)
    features = encode_all([codes, network], streams.poses, sampled)
    targets = streams.targets[np.concatenate(sampled)]
    prototypes = prototypes_of(features, targets, range(classes), rng)
    features = np.ascontiguousarray(features[:, : codes.width])
    sparse_weights, sparse_bias = softmax_regression(
        features,
        BUILD.sparse.atoms,
        np.ones(codes.width, np.float32),
        targets,
        np.ones(classes, np.float32),
        (np.zeros((classes, codes.width), np.float32), np.zeros(classes, np.float32)),
        np.ones(classes, bool),
        BUILD.sparse,
        rng,
    )
    share = BUILD.network_weight
    head = ScoreHead.of(
        np.hstack([(1 - share) * sparse_weights, share * network_weights]),
        (1 - share) * sparse_bias + share * network_bias,
        _smoothing(material.targets),
    )
    return codes, network, head, prototypes


def fit_encoders(corpus: Corpus, seed: int) -> tuple[SparseCodes, Network, ScoreHead, Prototypes]:
    torch.set_num_threads(1)  # builds run side by side, and this keeps them repeatable
    rng = np.random.default_rng(seed)
    with threadpool_limits(1):
        return _fit_encoders(training_data_of(corpus, LABELS, rng), rng)


def _performances(
    sequences: Sequence[PoseSequence], rng: np.random.Generator
) -> list[PoseSequence]:
    """Some of each label, each with a little that leads into it."""
    found = []
    for label in LABELS:
        own = [(each, span) for each in sequences for span in each.spans if span.label == label]
        for index in rng.permutation(len(own))[: BUILD.performances]:
            sequence, span = own[index]
            found.append(cropped(replace(sequence, spans=(span,)), span.start - 1, span.end))
    return found


def _with_exemplars(
    method: Pipeline, real: Sequence[PoseSequence], rng: np.random.Generator
) -> Pipeline:
    """With further prototypes: the means of real poses in which each label is sure."""
    features, (means, classes) = features_above(method, real, 0), method.prototypes
    odds = log_odds(method.scores, features)
    for number, label in enumerate(LABELS):
        count = BUILD.exemplars.get(label, BUILD.other_exemplars)
        if (sure := odds[:, number] > 0).any():
            found = means_of(features, sure, count, rng).round().astype(np.uint8)
            means = np.concatenate([means, found])
            classes = np.append(classes, np.full(len(found), number, np.int32))
    return replace(method, prototypes=Prototypes(means, classes))


def fit(corpus: Corpus, seed: int) -> Model:
    """With thresholds that are yet to be set."""
    codes, network, scores, prototypes = fit_encoders(corpus, seed)
    rng = np.random.default_rng(seed)
    seconds = 8.0 * BUILD.performances * len(LABELS)
    shown = _performances(
        sequences_of(background.performances(LABELS, seconds, RATE, rng), RATE), rng
    )
    real = _performances(sequences_of(chain(*corpus.values()), RATE), rng)
    shown += real
    templates = fit_templates([*shown, *map(Mirror(LABELS), shown)], LABELS, None, rng)
    templates.returns[:] = [label in REPEATED for label in LABELS]
    clips = fit_clips(codes, network, TrainingSet([], LABELS, either_hand=True), shown, None, rng)
    method = Pipeline(codes, network, scores, PerformanceHead(templates), clips, prototypes)
    method = _with_exemplars(method, real, rng)
    return Model(NAME, LABELS, (0.5,) * len(LABELS), method, exclusive=EXCLUSIVE)

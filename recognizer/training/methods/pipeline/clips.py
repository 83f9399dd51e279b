"""The classifier of whole clips: ridge regression on their pooled features."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.typing import NDArray

from recognizer.methods.encoders.network import Network
from recognizer.methods.encoders.sparse_codes import SparseCodes
from recognizer.methods.heads.clips import POOLS, ClipClassifier, clip_features
from recognizer.training.methods.pipeline.block_weights import block_weights
from recognizer.training.methods.pipeline.dictionary import PATCHES_A_PART
from recognizer.training.methods.pipeline.prototypes import means_of
from recognizer.training.methods.pipeline.ridge import ridge
from recognizer.training.methods.pipeline.settings import CLIPS
from recognizer.training.mirroring import Mirror
from recognizer.training.sequences import PoseSequence
from recognizer.training.training_set import TrainingSet


def fit_clips(
    codes: SparseCodes,
    network: Network | None,
    training_set: TrainingSet,
    sequences: Sequence[PoseSequence],
    base: ClipClassifier | None,
    rng: np.random.Generator,
) -> ClipClassifier:
    """For a `base`, it learns a correction that spares the base's clips."""
    performances, numbers = training_set.performances(sequences)
    sides = 2 if training_set.either_hand else 1
    with ThreadPoolExecutor() as pool:
        pairs = pool.map(partial(clip_features, codes, network), performances)
        features = np.stack([side for pair in pairs for side in pair[:sides]])
    labels, mirror = training_set.all_labels, Mirror(training_set.all_labels)
    twins = np.array([labels.index(mirror.label(label)) for label in labels])
    numbers = np.array(training_set.numbers)[numbers]
    numbers = np.column_stack([numbers, twins[numbers]][:sides]).ravel()
    wanted = np.eye(len(labels), dtype=np.float32)[numbers]
    means = [means_of(features, numbers == n, CLIPS.prototypes, rng) for n in np.unique(numbers)]
    before = np.zeros((wanted.shape[1], features.shape[1] + 1), np.float32)
    factors = np.ones(features.shape[1], np.float32)
    if base:
        old = base.prototypes.astype(np.float32)
        before[: len(base.weights)] = base.weights
        wanted = np.pad(
            wanted - features @ before[:, :-1].T - before[:, -1], [(0, len(old)), (0, 0)]
        )
        features = np.concatenate([features, old])
        means.insert(0, old)
    else:
        groups = _groups(training_set, sequences).repeat(sides)
        factors = block_weights(features, numbers, groups, _blocks(codes, network), rng)
    weights = ridge(features * factors, wanted, CLIPS.ridge)
    weights[:, :-1] *= factors
    return ClipClassifier(before + weights, np.concatenate(means).astype(np.float16))


def _groups(training_set: TrainingSet, sequences: Sequence[PoseSequence]) -> NDArray[np.intp]:
    """A number for each performance: its person's, or its own if people cannot be told apart."""
    people = [
        t.person or "" for t in sequences for span in t.spans if span.label in training_set.labels
    ]
    names, groups = np.unique(people, return_inverse=True)
    return groups if len(names) > 1 else np.arange(len(people))


def _blocks(codes: SparseCodes, network: Network | None) -> NDArray[np.intp]:
    """A number for each clip feature, by its part of the body and whether it is symmetric."""
    own = np.tile(np.arange(codes.code_length) // (PATCHES_A_PART * codes.atoms.shape[2]), POOLS)
    if network:
        own = np.append(own, np.full(POOLS * network.width, own[-1] + 1))
    return np.concatenate([own, own + own[-1] + 1])

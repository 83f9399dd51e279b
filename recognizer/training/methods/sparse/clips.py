"""The classifier of whole clips: ridge regression on their histograms."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Floats
from recognizer.methods.sparse.clips import HISTOGRAMS, clip_features
from recognizer.methods.sparse.codes import Encoder
from recognizer.methods.sparse.method import Sparse
from recognizer.training.lesson import Lesson, Take
from recognizer.training.methods.sparse.dictionary import VIEWS_A_PART
from recognizer.training.methods.sparse.emphasis import RIDGE, emphasis
from recognizer.training.methods.sparse.prototypes import means_of

_BLOCK = 2048  # clips solved for at once; beyond that, time grows in proportion to their number
_SWEEPS = 4
_MEANS = 2


def fit_clips(
    encoder: Encoder,
    lesson: Lesson,
    takes: Sequence[Take],
    base: Sparse | None,
    rng: np.random.Generator,
) -> tuple[Floats, NDArray[np.float16]]:
    """Weights and prototypes. For a `base`, it learns a correction that spares the base's clips."""
    performances, numbers = lesson.performances(takes)
    sides = 2 if lesson.either_hand else 1
    with ThreadPoolExecutor() as pool:
        pairs = pool.map(partial(clip_features, encoder), performances)
        features = np.stack([side for pair in pairs for side in pair[:sides]])
    numbers = numbers.repeat(sides)
    wanted = np.eye(len(lesson.all_labels), dtype=np.float32)[lesson.numbers][numbers]
    means = [means_of(features, numbers == n, _MEANS, rng) for n in range(len(lesson.labels))]
    before = np.zeros((wanted.shape[1], features.shape[1] + 1), np.float32)
    factors = np.ones(features.shape[1], np.float32)
    if base:
        old = base.prototypes.clip_means.astype(np.float32)
        before[: len(base.clip_weights)] = base.clip_weights
        wanted = np.pad(
            wanted - features @ before[:, :-1].T - before[:, -1], [(0, len(old)), (0, 0)]
        )
        features = np.concatenate([features, old])
        means.insert(0, old)
    else:
        groups = _groups(lesson, takes).repeat(sides)
        factors = emphasis(features, numbers, groups, _blocks(encoder), rng)
    weights = _ridge(features * factors, wanted)
    weights[:, :-1] *= factors
    return before + weights, np.concatenate(means).astype(np.float16)


def _groups(lesson: Lesson, takes: Sequence[Take]) -> NDArray[np.intp]:
    """A number for each performance: its person's, or its own if people cannot be told apart."""
    people = [t.person or "" for t in takes for span in t.spans if span.label in lesson.labels]
    names, groups = np.unique(people, return_inverse=True)
    return groups if len(names) > 1 else np.arange(len(people))


def _blocks(encoder: Encoder) -> NDArray[np.intp]:
    """A number for each clip feature, by its part of the body and whether it is symmetric."""
    parts = np.arange(encoder.words) // (VIEWS_A_PART * encoder.atoms.shape[2])
    own = np.tile(parts, HISTOGRAMS // 2)
    return np.concatenate([own, own + parts[-1] + 1])


def _ridge(features: Floats, wanted: Floats) -> Floats:
    """(outputs, features + 1) that give about `wanted`, (clips, outputs), with the bias last."""
    features = np.pad(features, [(0, 0), (0, 1)], constant_values=1)
    count = -(-len(features) // _BLOCK)
    blocks = [slice(first, None, count) for first in range(count)]
    weights = np.zeros((features.shape[1], wanted.shape[1]), np.float32)
    duals = np.zeros_like(wanted)
    parts = [np.ascontiguousarray(features[block]) for block in blocks]
    grams = [part @ part.T + RIDGE * np.eye(len(part)) for part in parts]
    for _ in range(_SWEEPS if count > 1 else 1):
        for block, part, gram in zip(blocks, parts, grams, strict=True):
            error = wanted[block] - part @ weights - RIDGE * duals[block]
            change = np.linalg.solve(gram, error).astype(np.float32)
            duals[block] += change
            weights += part.T @ change
    return np.ascontiguousarray(weights.T)

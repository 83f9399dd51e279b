"""Learns what an encoder needs: motion words, or a dictionary for each label."""

from collections import deque
from collections.abc import Sequence
from itertools import islice

import numpy as np

from recognizer.core.compiled import Floats
from recognizer.core.sampling import stretched
from recognizer.methods.papers import settings as kinds
from recognizer.methods.papers.coding import (
    ProjectionCounts,
    PursuitCounts,
    sub_volumes,
    unit_rows,
)
from recognizer.methods.papers.encoder import Encoder
from recognizer.methods.papers.informative import Segments, WordCounts, fixed_encoder
from recognizer.training.methods.papers.clustering import k_medoids, mean_words
from recognizer.training.methods.papers.dictionary import descend, whitening

_MOST_POINTS, _MOST_VOLUMES = 2000, 4000  # for one clustering, and for one dictionary
_SWEEPS = 10
_KEPT = 0.3  # of a typical sample's length: the least code that a λ taken from the data keeps


def _some(parts: list[Floats], most: int, rng: np.random.Generator) -> Floats:
    samples = np.concatenate(parts)
    return samples[rng.permutation(len(samples))[:most]]


def _words(
    settings: kinds.HmwSettings, clips: Sequence[Floats], rng: np.random.Generator
) -> Floats:
    segments = Segments(settings)
    points = _some([segments.whole(clip) for clip in clips], _MOST_POINTS, rng)
    distinct = np.unique(points, axis=0)
    if len(distinct) <= settings.words:
        return np.resize(distinct, (settings.words, segments.width))
    cluster = mean_words if settings.clustering == "k-means" else k_medoids
    return cluster(points, settings.words, int(rng.integers(2**31)))


def _volumes(clips: Sequence[Floats], span: int, rng: np.random.Generator) -> Floats:
    filled = [clip if len(clip) >= span else stretched(clip, span) for clip in clips]
    return _some([sub_volumes(clip, span) for clip in filled], _MOST_VOLUMES, rng)


def _dictionary(white: Floats, settings: kinds.CodingSettings, rng: np.random.Generator) -> Floats:
    atoms = unit_rows(rng.standard_normal((settings.atoms, white.shape[1]), np.float32))
    penalty = settings.penalty or _KEPT**2 * float(np.median((white**2).sum(1))) / 2
    deque(islice(descend(white, atoms, penalty), _SWEEPS), maxlen=0)
    return atoms


def _pursuit(
    settings: kinds.SparseOmpSettings, volumes: list[Floats], rng: np.random.Generator
) -> Encoder:
    pooled = np.concatenate(volumes)
    mean = pooled.mean(0)
    matrix = whitening(pooled - mean, settings.variance)
    atoms = [_dictionary((own - mean) @ matrix.T, settings, rng) for own in volumes]
    return PursuitCounts(settings, mean, matrix, np.array(atoms))


def _projection(
    settings: kinds.SparsePaperSettings, volumes: list[Floats], rng: np.random.Generator
) -> Encoder:
    matrices = [whitening(own, settings.variance) for own in volumes]
    most = max(map(len, matrices))
    padded = np.zeros((len(volumes), most, volumes[0].shape[1]), np.float32)
    atoms = np.zeros((len(volumes), settings.atoms, most), np.float32)
    for label, (own, matrix) in enumerate(zip(volumes, matrices, strict=True)):
        learned = _dictionary(own @ matrix.T, settings, rng)
        padded[label, : len(matrix)] = matrix
        atoms[label, :, : len(matrix)] = learned / np.linalg.norm(learned @ matrix, axis=1)[:, None]
    return ProjectionCounts(settings, padded, atoms)


def fit_encoder(
    settings: kinds.PaperSettings, clips: Sequence[Sequence[Floats]], rng: np.random.Generator
) -> Encoder:
    """`clips` holds the poses of each label's clips."""
    if isinstance(settings, kinds.HmwSettings):
        return WordCounts(settings, _words(settings, [c for own in clips for c in own], rng))
    if not isinstance(settings, kinds.SparseOmpSettings | kinds.SparsePaperSettings):
        return fixed_encoder(settings)
    volumes = [_volumes(own, settings.poses(settings.patch), rng) for own in clips]
    if isinstance(settings, kinds.SparsePaperSettings):
        return _projection(settings, volumes, rng)
    return _pursuit(settings, volumes, rng)

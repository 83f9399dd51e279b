"""The papers' classifiers of cut clips. Codes come label by label, `sizes[label]` of each."""

from collections.abc import Sequence

import numpy as np
from sklearn.svm import SVC

from recognizer.core.compiled import Doubles, Floats, Ints
from recognizer.methods.papers.classifiers import (
    MARGIN_ODDS,
    Classifier,
    Duels,
    Linear,
    Nearest,
    Similarities,
)
from recognizer.methods.papers.encoder import Code, Encoder
from recognizer.methods.papers.galleries import Gallery, gallery_of
from recognizer.methods.papers.kernel_map import MappedHistogram
from recognizer.methods.papers.settings import DistanceSettings, PaperSettings
from recognizer.training.methods.papers.encoders import fit_encoder

_LEAST_DISTANCE = 1e-6


def fit_duels(settings: PaperSettings, gallery: Gallery, sizes: Ints, distances: Doubles) -> Duels:
    """Ofli et al.'s SVMs, whose γ is 1 over the mean of the `distances` within the gallery."""
    mean = distances.sum() / max(distances.size - len(distances), 1)
    similarities = Similarities(gallery, settings.gamma / max(mean, _LEAST_DISTANCE))
    labels = np.repeat(np.arange(len(sizes)), sizes)
    weights = np.zeros((len(sizes), len(labels)), np.float32)
    biases = np.zeros((len(sizes), len(sizes)), np.float32)
    if len(sizes) > 1:
        svm = SVC(C=settings.c, kernel="precomputed").fit(similarities.at(distances), labels)
        rivals = np.arange(len(sizes) - 1)[:, None]
        rivals = rivals + (rivals >= labels[svm.support_])
        weights[rivals, svm.support_] = np.abs(svm.dual_coef_)
        # With two classes, scikit-learn turns the margin about.
        intercepts = svm.intercept_ if len(sizes) > 2 else -svm.intercept_
        biases[np.triu_indices(len(sizes), 1)] = intercepts
    return Duels(similarities, sizes, weights, biases - biases.T)


def _fit_linear(settings: PaperSettings, codes: Sequence[Code], sizes: Ints) -> Linear:
    """Qi et al.'s one-against-rest SVMs, solved in the dual since features outnumber clips."""
    mapped = MappedHistogram(len(codes[0]), settings.gamma)
    features = np.array([mapped(code) for code in codes])
    mean = features.mean(0)
    features -= mean
    products = features @ features.T
    labels = np.repeat(np.arange(len(sizes)), sizes)
    duals = np.zeros((len(sizes), len(codes)), np.float32)
    biases = np.zeros(len(sizes), np.float32)
    for label in range(len(sizes)) if len(sizes) > 1 else ():
        svm = SVC(C=settings.c, kernel="precomputed").fit(products, labels == label)
        duals[label, svm.support_], biases[label] = svm.dual_coef_[0], svm.intercept_[0]
    odds = np.float32(MARGIN_ODDS)
    weights = odds * duals @ features
    return Linear(mapped, weights, odds * biases - weights @ mean)


def fit_clips(
    settings: PaperSettings, clips: Sequence[Sequence[Floats]], seed: int
) -> tuple[Encoder, Classifier]:
    """All that the papers train. `clips` holds the poses of each label's clips."""
    encoder = fit_encoder(settings, clips, np.random.default_rng(seed))
    codes = [encoder.whole(clip) for own in clips for clip in own]
    sizes = np.array([len(own) for own in clips], np.int32)
    if not isinstance(settings, DistanceSettings):
        return encoder, _fit_linear(settings, codes, sizes)
    gallery = gallery_of(settings, codes)
    if settings.classifier == "nearest":
        return encoder, Nearest(gallery, sizes)
    distances = np.array([gallery.distances(code) for code in codes])
    return encoder, fit_duels(settings, gallery, sizes, distances)

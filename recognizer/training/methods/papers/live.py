"""Fits the classifier of sliding windows, which neither paper has.

It is a logistic regression on the method's own kernel between a window and a few hundred
landmark windows, so its cost does not grow with the examples.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import numpy as np
from sklearn.linear_model import LogisticRegression

from recognizer.core.compiled import Floats, Ints
from recognizer.methods.papers.classifiers import Features, Linear, Similarities
from recognizer.methods.papers.encoder import Code, Encoder
from recognizer.methods.papers.galleries import gallery_of
from recognizer.methods.papers.kernel_map import MappedHistogram
from recognizer.methods.papers.method import Live
from recognizer.methods.papers.settings import DistanceSettings, PaperSettings
from recognizer.methods.papers.window import Window, widest_sweep
from recognizer.training.augmentation import background
from recognizer.training.augmentation.cutting import trimmed
from recognizer.training.augmentation.splicing import augmented
from recognizer.training.methods.papers.windows import Moment, draw
from recognizer.training.sequences import PoseSequence, sequences_of
from recognizer.training.training_set import TrainingSet

THRESHOLD = 0.65

_SHORTEST, _LONGEST = 0.6, 1.5  # seconds in a window that follows the examples
_WINDOWS, _VARIED_SECONDS = 120, 50  # for each label
_LIFE_WINDOWS, _LIFE_SECONDS = 800, 200
_SCALE_SAMPLES = 32  # landmarks whose distances set the kernel's width
_BLOCK = 128  # windows whose features are in memory at once
_LANDMARKS_A_LABEL, _MOST_LANDMARKS = 128, 512
_IDLE_LANDMARK_ODDS = 0.2  # background is less often a landmark
_C = 30.0  # the inverse of the penalty on the weights
_MOST_ROUNDS = 1000
_NEGLIGIBLE = 1e-6  # of the largest variance
_CALM, _CALM_SHARE = 10, 0.5  # a label needs this share of that percentile of its movement


def _regress(kernel: Floats, targets: Ints, classes: int) -> tuple[Floats, Floats]:
    """Weights (classes, landmarks) and biases. The fit is made in Nyström's coordinates."""
    mean = kernel.mean(0, dtype=np.float64)
    centred = kernel - mean
    variances, directions = np.linalg.eigh(centred.T @ centred / len(kernel))
    variances = variances.clip(max(_NEGLIGIBLE * variances[-1], _NEGLIGIBLE**2))
    basis = directions / variances**0.25 / np.sqrt(np.sqrt(variances).sum())
    fit = LogisticRegression(C=_C, max_iter=_MOST_ROUNDS).fit(centred @ basis, targets)
    weights, biases = np.zeros((classes, len(mean))), np.zeros(classes)
    rows = fit.classes_[-len(fit.coef_) :]  # of two classes, only the second has a row
    weights[rows], biases[rows] = fit.coef_ @ basis.T, fit.intercept_
    return weights.astype(np.float32), (biases - weights @ mean).astype(np.float32)


def _moments(
    training_set: TrainingSet, sequences: list[PoseSequence], rng: np.random.Generator
) -> list[Moment]:
    """From the sequences as they are, from variations on them, and from simulated life."""
    labels = training_set.labels
    idle = sequences_of(background.scenes(_LIFE_SECONDS, sequences[0].rate, rng), sequences[0].rate)
    idle = [replace(sequence, spans=()) for sequence in idle]
    seconds, resting = _VARIED_SECONDS * len(labels), background.resting(idle)
    varied = augmented(sequences, seconds, resting, None, rng, training_set.recipe)
    moments = draw(idle, labels, [0] * len(labels) + [_LIFE_WINDOWS], rng)
    counts = [_WINDOWS] * len(labels) + [_WINDOWS * max(len(labels) // 2, 1)]
    return moments + draw(sequences, labels, counts, rng) + draw(varied, labels, counts, rng)


def _kernel(
    settings: PaperSettings, landmarks: list[Code], codes: Iterable[Code]
) -> tuple[Features, Floats, Floats | None]:
    """A code's features, the kernel (codes, landmarks), and any matrix between the two."""
    if isinstance(settings, DistanceSettings):
        gallery = gallery_of(settings, landmarks)
        some = landmarks[:_SCALE_SAMPLES]
        mean = np.mean([gallery.distances(code) ** gallery.power for code in some])
        similarities = Similarities(gallery, 1 / max(float(mean), _NEGLIGIBLE))
        return similarities, np.array([similarities(code) for code in codes]), None
    mapped = MappedHistogram(len(landmarks[0]), settings.gamma)
    basis = np.array([mapped(code) for code in landmarks])
    blocks = []
    features = map(mapped, codes)
    while block := list(islice(features, _BLOCK)):
        blocks.append(np.array(block) @ basis.T)
    return mapped, np.concatenate(blocks), basis


def fit_live(
    settings: PaperSettings,
    encoder: Encoder,
    training_set: TrainingSet,
    sequences: list[PoseSequence],
) -> Live:
    rng = np.random.default_rng(training_set.seed)
    labels, sequences = training_set.labels, [trimmed(sequence) for sequence in sequences]
    lengths = [
        s.end - s.start for sequence in sequences for s in sequence.spans if s.label in labels
    ]
    typical = float(np.clip(np.median(lengths), _SHORTEST, _LONGEST))
    seconds = settings.window or round(typical, 2)
    window = Window(encoder, settings.rate, seconds)
    moments = _moments(training_set, sequences, rng)
    targets = np.array([moment.target for moment in moments], np.int32)

    def poses(moment: Moment) -> Floats:
        return moment.poses(window.length, window.shortest, settings.rate)

    odds = np.where(targets < len(labels), 1, _IDLE_LANDMARK_ODDS)
    count = min(_LANDMARKS_A_LABEL * len(labels), _MOST_LANDMARKS)
    chosen = rng.choice(len(moments), count, replace=False, p=odds / odds.sum())
    landmarks = [encoder.encode(poses(moments[index])) for index in chosen]
    codes = (encoder.encode(poses(moment)) for moment in moments)
    features, kernel, basis = _kernel(settings, landmarks, codes)
    weights, biases = _regress(kernel, targets, len(labels) + 1)
    classifier = Linear(features, weights if basis is None else weights @ basis, biases)

    movement = np.array([widest_sweep(poses(moment)) for moment in moments])
    calm = [np.percentile(movement[targets == label], _CALM) for label in range(len(labels))]
    return Live(classifier, seconds, _CALM_SHARE * np.array(calm, np.float32))

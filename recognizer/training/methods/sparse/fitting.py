"""From a lesson to a `Sparse` method: rehearse, learn the codes, then learn two classifiers.

Extending a model keeps its dictionaries and its other labels' weights. Its prototypes stand in for
the data that it was trained on.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import Field
from threadpoolctl import threadpool_limits

from recognizer.core.compiled import Bytes, Floats, Ints
from recognizer.core.detector import FLOOR
from recognizer.methods.sparse.codes import features_at
from recognizer.methods.sparse.method import Classifier, Prototypes, Sparse
from recognizer.methods.sparse.posture import RATE
from recognizer.training.cutting import trimmed
from recognizer.training.lesson import Fitted, Lesson, Take
from recognizer.training.methods.sparse.clips import fit_clips
from recognizer.training.methods.sparse.descent import descend
from recognizer.training.methods.sparse.dictionary import learn_encoder
from recognizer.training.methods.sparse.material import material_for
from recognizer.training.methods.sparse.prototypes import means_of
from recognizer.training.settings import Settings

_BALANCE = 0.5  # 1 would give each label the same weight, however long and frequent it is
_EVIDENCE = 0.08  # of an action's length, over which its scores are averaged
_AGILITY = 0.15, 0.6
_WINDOW_MEANS = 6
_PROTOTYPE_COPIES = 16


class SparseSettings(Settings, frozen=True):
    atoms: int = Field(128, ge=8, le=512, description="Atoms in each view's dictionary.")
    effort: float = Field(1, ge=0.1, le=10, description="Scales how much is rehearsed.")
    passes: int = Field(3, ge=1, le=100, description="Passes over the rehearsed streams.")
    step: float = Field(0.35, gt=0, le=10, description="A smaller one regularises more.")
    threshold: float = Field(0.6, ge=FLOOR, lt=1, description="The least that a label needs.")


def fit(name: str, lesson: Lesson, settings: Mapping[str, object]) -> Fitted:
    chosen = SparseSettings.of(settings)
    base = lesson.base.method if lesson.base else None
    # Work is shared out in fixed parts, and a threaded BLAS would only fight with that.
    with threadpool_limits(1):
        method = _fit(lesson, chosen, base if isinstance(base, Sparse) else None)
    return Fitted(method, (chosen.threshold,) * len(lesson.labels))


def _fit(lesson: Lesson, settings: SparseSettings, base: Sparse | None) -> Sparse:
    rng, background = np.random.default_rng(lesson.seed), len(lesson.all_labels)
    lesson.progress("Rehearsing", 0.0)
    given = lesson.takes(RATE)
    takes = [trimmed(take) if take.cut else take for take in given]
    material = material_for(lesson, takes, settings.effort, rng)

    lesson.progress("Learning dictionaries", 0.2)
    encoder = base.encoder if base else learn_encoder(material, settings.atoms, rng)

    lesson.progress("Encoding", 0.3)
    drawn = material.draw(1, rng)
    features = features_at(encoder, material.runs, drawn)
    targets = material.targets[np.concatenate(drawn)]
    numbers = [*lesson.numbers, background]
    found = [means_of(features, targets == number, _WINDOW_MEANS, rng) for number in numbers]
    means = np.concatenate(found).round().astype(np.uint8)
    mean_labels = np.repeat(numbers, [len(part) for part in found]).astype(np.int32)

    lesson.progress("Learning to tell actions apart", 0.55)
    counts = np.maximum(np.bincount(targets, minlength=background + 1), 1)
    importance = np.ones(background + 1, np.float32)
    importance[lesson.numbers] = (
        counts[lesson.numbers].mean() / counts[lesson.numbers]
    ) ** _BALANCE
    free = np.ones(background + 1, bool)
    if base:
        old_means, old_labels = _old_prototypes(base, background)
        features = np.concatenate([features, old_means.repeat(_PROTOTYPE_COPIES, axis=0)])
        targets = np.concatenate([targets, old_labels.repeat(_PROTOTYPE_COPIES)])
        means = np.concatenate([old_means, means])
        mean_labels = np.concatenate([old_labels, mean_labels])
        free = np.isin(np.arange(background + 1), lesson.numbers)
    weights, bias, agility = _start(base, background, encoder.features)
    weights, bias = descend(
        features.reshape(len(features), -1, encoder.atoms.shape[2]),
        targets,
        importance,
        (weights, bias),
        free,
        settings.passes,
        settings.step,
        rng,
    )
    agility[lesson.numbers] = _agility(lesson, takes)

    lesson.progress("Learning whole clips", 0.85)
    clip_weights, clip_means = fit_clips(encoder, lesson, given, base, rng)
    classifier = Classifier.of(weights, bias, agility)
    return Sparse(encoder, classifier, clip_weights, Prototypes(means, mean_labels, clip_means))


def _old_prototypes(base: Sparse, background: int) -> tuple[Bytes, Ints]:
    means, labels, _ = base.prototypes
    was_background = labels == len(base.classifier.agility)
    return means, np.where(was_background, background, labels).astype(np.int32)


def _start(base: Sparse | None, labels: int, features: int) -> tuple[Floats, Floats, Floats]:
    """Weights, bias and agility: zeros, or the base's with new labels as the background."""
    agility = np.zeros(labels, np.float32)
    if base is None:
        return np.zeros((labels + 1, features), "f4"), np.zeros(labels + 1, "f4"), agility
    old = base.classifier
    rows = np.minimum(np.arange(labels + 1), len(old.agility))
    agility[: len(old.agility)] = old.agility
    return old.weights[rows] * old.scales[rows, None], old.bias[rows], agility


def _agility(lesson: Lesson, takes: Sequence[Take]) -> Floats:
    """For each taught label. A long action is judged over more poses than a brief one."""
    performances, numbers = lesson.performances(takes)
    lengths = np.array([len(poses) for poses in performances])
    typical = np.array([np.median(lengths[numbers == n]) for n in range(len(lesson.labels))], "f4")
    agility: Floats = np.clip(1 / (1 + _EVIDENCE * typical), *_AGILITY)
    return agility

"""From a lesson to a `Sparse` method: rehearse, learn the codes, then learn the two classifiers."""

from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import Field
from threadpoolctl import threadpool_limits

from recognizer.core.body import mirror
from recognizer.core.compiled import Bytes, Floats, Ints
from recognizer.methods.sparse.codes import Encoder, features_at
from recognizer.methods.sparse.method import WARM_UP, Classifier, Prototypes, Sparse
from recognizer.methods.sparse.posture import RATE
from recognizer.training import life, rehearsal
from recognizer.training.augment import vary
from recognizer.training.cutting import trimmed
from recognizer.training.lesson import Fitted, Lesson, Take
from recognizer.training.methods.sparse import clips
from recognizer.training.methods.sparse.descent import descend
from recognizer.training.methods.sparse.dictionary import learn_encoder, split_like
from recognizer.training.methods.sparse.prototypes import lookalikes, means_of
from recognizer.training.settings import Settings
from skeleton_drivers import InputError, simulator

_THRESHOLD = 0.55
_COPIES = 10  # variations on each take, within these bounds on their total:
_REHEARSED_SECONDS = 600, 3000
_LIFE, _OTHER_MOVEMENT = 0.3, 0.2  # simulated seconds for each rehearsed one
_KEPT = 0.4  # of background poses; neighbours are much alike
_BALANCE = 0.5  # 1 would give each label the same weight, however long and frequent it is
_EVIDENCE = 0.08  # of an action's length, over which its scores are averaged
_AGILITY = 0.15, 0.6
_WINDOW_MEANS, _CLIP_MEANS = 8, 3
_PROTOTYPE_COPIES = 12
_ENOUGH_CLIPS = 100


class SparseSettings(Settings, frozen=True):
    atoms: int = Field(128, ge=8, le=512, description="Atoms in each view's dictionary.")
    passes: int = Field(3, ge=1, le=100, description="Passes over the rehearsed streams.")
    effort: float = Field(1, ge=0.1, le=10, description="Scales how much is rehearsed.")


def fit(name: str, lesson: Lesson, settings: Mapping[str, object]) -> Fitted:
    # Work is shared out in fixed parts, and a threaded BLAS would only fight with that.
    with threadpool_limits(1):
        return _Fitting(lesson, SparseSettings.of(settings)).run()


class _Fitting:
    """Label numbers are those of `labels`: any base model's first, then the new ones."""

    def __init__(self, lesson: Lesson, settings: SparseSettings) -> None:
        self.lesson, self.settings = lesson, settings
        self.rng = np.random.default_rng(lesson.seed)
        self.labels = lesson.all_labels
        self.taught = [self.labels.index(label) for label in lesson.labels]
        base = lesson.base.method if lesson.base else None
        self.base = base if isinstance(base, Sparse) else None

    def run(self) -> Fitted:
        progress = self.lesson.progress
        progress("Rehearsing", 0.0)
        given = self.lesson.takes(RATE)
        takes = [trimmed(take) if take.cut else take for take in given]
        own, simulated = self._rehearse(takes)
        runs = [take.poses for take in (*own, *simulated)]
        targets = np.concatenate(
            [rehearsal.targets(take, self.labels) for take in own]
            + [np.full(len(take.poses), len(self.labels), np.int32) for take in simulated]
        )
        is_simulated = np.arange(len(targets)) >= sum(len(take.poses) for take in own)
        usable = targets != rehearsal.IGNORED
        usable &= np.concatenate([np.arange(len(poses)) >= WARM_UP - 1 for poses in runs])
        rarity = self._rarity(targets[usable])

        progress("Learning dictionaries", 0.2)
        interest = np.where(usable, rarity[targets], _KEPT)
        encoder = (
            self.base.encoder
            if self.base
            else learn_encoder(runs, interest, self.settings.atoms, self.rng)
        )
        progress("Encoding", 0.3)
        kept = usable & (self.rng.random(len(targets)) < interest)
        features = features_at(encoder, runs, split_like(kept, runs))
        targets = targets[kept]
        means, mean_labels = self._window_means(features, targets)
        doubtful = is_simulated[kept] & lookalikes(
            features, targets, means, mean_labels, self.taught
        )

        progress("Learning to tell actions apart", 0.55)
        weights, bias = self._softmax(features, targets, doubtful)
        progress("Learning whole clips", 0.85)
        clip_weights, clip_means = self._clips(encoder, given)
        method = Sparse(
            encoder,
            Classifier(weights, bias, self._agility(takes)),
            clip_weights,
            Prototypes(means, mean_labels, clip_means),
        )
        return Fitted(method, (_THRESHOLD,) * len(self.taught))

    def _rehearse(self, takes: Sequence[Take]) -> tuple[list[Take], list[Take]]:
        """Variations on the takes, and simulated movement to stay silent on."""
        given = sum(len(take.poses) for take in takes) / RATE
        seconds = self.settings.effort * float(np.clip(_COPIES * given, *_REHEARSED_SECONDS))
        scenes = life.as_takes(life.scenes(_LIFE * seconds, RATE, self.rng), RATE)
        names = [name for name in simulator.ACTIONS + simulator.GESTURES if name not in self.labels]
        others = (
            life.performances(names, _OTHER_MOVEMENT * seconds, RATE, self.rng) if names else []
        )
        idlers = life.idlers(scenes)
        own = rehearsal.rehearse(takes, seconds, idlers, self.lesson.either_hand, self.rng)
        simulated = [vary(take, self.rng) for take in scenes + life.as_takes(others, RATE)]
        return own, simulated

    def _rarity(self, targets: Ints) -> Floats:
        """For each class, the chance that one of its poses is learned from."""
        counts = np.bincount(targets, minlength=len(self.labels) + 1)
        for label in self.taught:
            if not counts[label]:
                raise InputError(f"the examples of {self.labels[label]!r} are too short to learn")
        rarity = _KEPT * np.maximum(counts[self.taught].mean() / np.maximum(counts, 1), 1) * 2
        rarity[-1] = _KEPT
        return np.asarray(rarity, np.float32)

    def _window_means(self, features: Bytes, targets: Ints) -> tuple[Bytes, Ints]:
        numbers = [*self.taught, len(self.labels)]
        found = [means_of(features, targets == label, _WINDOW_MEANS, self.rng) for label in numbers]
        means = np.concatenate(found).round().astype(np.uint8)
        labels = np.repeat(numbers, [len(part) for part in found]).astype(np.int32)
        if self.base is None:
            return means, labels
        old_means, old_labels = self._old_means(self.base)
        return np.concatenate([old_means, means]), np.concatenate([old_labels, labels])

    def _old_means(self, base: Sparse) -> tuple[Bytes, Ints]:
        labels = base.prototypes.window_labels
        renumbered = np.where(labels == len(base.classifier.agility), len(self.labels), labels)
        return base.prototypes.window_means, renumbered.astype(np.int32)

    def _softmax(
        self, features: Bytes, targets: Ints, doubtful: np.ndarray
    ) -> tuple[Floats, Floats]:
        classes = len(self.labels) + 1
        counts = np.bincount(targets, minlength=classes)
        importance = (counts[self.taught].mean() / np.maximum(counts, 1)) ** _BALANCE
        importance[-1] = 1
        importance = np.where(doubtful, 0, importance[targets])
        weights, bias = np.zeros((classes, features.shape[1]), "f4"), np.zeros(classes, "f4")
        free = np.ones(classes, bool)
        if self.base:
            old = [*range(len(self.base.classifier.agility)), classes - 1]
            weights[:], bias[:] = self.base.classifier.weights[-1], self.base.classifier.bias[-1]
            weights[old], bias[old] = self.base.classifier.weights, self.base.classifier.bias
            free = np.isin(np.arange(classes), self.taught)
            means, labels = (np.repeat(a, _PROTOTYPE_COPIES, 0) for a in self._old_means(self.base))
            features = np.concatenate([features, means])
            targets = np.concatenate([targets, labels])
            importance = np.concatenate([importance, np.ones(len(labels))])
        return descend(
            features,
            targets,
            importance.astype(np.float32),
            (weights, bias),
            free,
            self.settings.passes,
            self.rng,
        )

    def _agility(self, takes: Sequence[Take]) -> Floats:
        """A long action is judged over more poses than a brief one."""
        agility = np.zeros(len(self.labels), np.float32)
        if self.base:
            agility[: len(self.base.classifier.agility)] = self.base.classifier.agility
        performances, numbers = self.lesson.performances(takes)
        lengths = np.array([len(poses) for poses in performances])
        for number, label in enumerate(self.taught):
            typical = np.median(lengths[numbers == number])
            agility[label] = np.clip(1 / (1 + _EVIDENCE * typical), *_AGILITY)
        return agility

    def _clips(self, encoder: Encoder, takes: Sequence[Take]) -> tuple[Floats, Floats]:
        """With a base model, learns a correction that leaves its own clips as they were."""
        performances, numbers = self.lesson.performances(takes)
        if self.lesson.either_hand:
            performances, numbers = (
                performances + list(map(mirror, performances)),
                np.tile(numbers, 2),
            )
        features = clips.features_of(encoder, performances)
        wanted = np.eye(len(self.labels), dtype=np.float32)[np.array(self.taught)[numbers]]
        means = [
            means_of(features, numbers == number, _CLIP_MEANS, self.rng)
            for number in range(len(self.taught))
        ]
        before = np.zeros((len(self.labels), features.shape[1] + 1), np.float32)
        if self.base:
            before[: len(self.base.clip_weights)] = self.base.clip_weights
            old = self.base.prototypes.clip_means
            wanted -= features @ before[:, :-1].T + before[:, -1]
            features, wanted = (
                np.concatenate([features, old]),
                np.pad(wanted, [(0, len(old)), (0, 0)]),
            )
            means.insert(0, old)
        return before + clips.ridge(features, wanted), np.concatenate(means)

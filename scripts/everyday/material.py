"""What the shipped model learns from: perturbed copies of real and simulated movement."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from recognizer.core.compiled import Doubles, Floats, Ints, Mask
from recognizer.methods.descriptor import COURSE, RATE, descriptors_of
from recognizer.methods.pipeline import WARM_UP
from recognizer.training.augmentation import background, hard_negatives, splicing
from recognizer.training.augmentation.perturbation import perturbed
from recognizer.training.hyperparameters import Perturbation, Recipe
from recognizer.training.mirroring import Mirror
from recognizer.training.sequences import PoseSequence, sequences_of
from recognizer.training.targets import IGNORED, targets_of
from scripts.corpus import Labelled
from scripts.everyday.edits import edits
from skeleton_drivers import Span

Corpus = Mapping[str, Sequence[Labelled]]

RECIPE = Recipe(Perturbation(idle_limb_chance=0.3, tempo=0.62))

# Perturbed copies of each set. The small sets that hold rare labels get more.
_COPIES = {"kard": 12, "precog": 12, "smartfall": 8, "msrc12": 4, "mhad": 2, "uiprmd": 3, "cmu": 4}
_EDITED = "edited"
_COPIES[_EDITED] = 5
_CLASSED = "kard", "smartfall", "msrc12", "mhad", "uiprmd"  # whose recordings show one class each
_SIMULATED_ACTIONS, _SIMULATED_LIFE, _RANDOM_GESTURES = 30_000, 24_000, 3000  # seconds
_DRIFTS, _DRIFTED = 4000, ("wave", "throw", "circle")  # seconds of arms that stay up in their poses
_UNKNOWN_GESTURES = "circle", "salute", "cross"
# These begin as others do, so this share of a performance, and at most these seconds, is taught as
# background: a swipe is a wave's first stroke, and arms go up to wave as they do to be held.
_ONSET_DELAYS = {
    **dict.fromkeys(["swipe_left", "swipe_right"], (0.5, 1.1)),
    **dict.fromkeys(["raise_hand", "hands_up", "t_pose"], (0.3, 0.9)),
    **dict.fromkeys(["wave", "wave_both"], (0.1, 0.25)),
    "fall": (0.35, 0.6),
    "jump": (0.2, 0.4),
    "bend": (0.15, 0.3),
}
_LYING = 1.4  # seconds after landing that are taught as the fall, since lying there is its proof
_BACKGROUND_SHARE = 0.45  # of the windows
_SIMULATED_SHARE = 0.38
_FEW_POSES = 5000  # of a label, below which its real ones do not get their full share
_MOVING = 0.2  # the descriptor's change over a third of a second, at which a class shows


class Batch(NamedTuple):
    """Windows of `TrainingData`'s arrays, each (windows, poses, ...)."""

    descriptors: Floats
    targets: Ints
    classes: Ints


@dataclass(frozen=True, slots=True, eq=False)
class TrainingData:
    """Streams, and arrays with a row for each pose of them all.

    Attributes:
        targets: The number of a label, the count of labels for background, or `IGNORED`.
        classes: The number of the makers' class of the recording, or `IGNORED`.
        class_sets: (classes,) the number of each class's data set.
        weights: How likely each pose is to be learned from. They sum to 1.
    """

    streams: list[PoseSequence]
    labels: Sequence[str]
    descriptors: Floats
    targets: Ints
    classes: Ints
    class_sets: Ints
    weights: Doubles

    def batches(
        self, steps: int, size: int, length: int, rng: np.random.Generator
    ) -> Iterator[Batch]:
        """Of `size` windows, each around a pose that is drawn by its weight."""
        anchors = rng.choice(len(self.weights), (steps, size, 1), p=self.weights)
        for firsts in anchors - rng.integers(length // 3, length, anchors.shape):
            rows = (firsts + np.arange(length)) % len(self.weights)
            yield Batch(self.descriptors[rows], self.targets[rows], self.classes[rows])


def _simulated(labels: Sequence[str], rng: np.random.Generator) -> dict[str, list[PoseSequence]]:
    names = [*labels, *_UNKNOWN_GESTURES]
    actions = sequences_of(background.performances(names, _SIMULATED_ACTIONS, RATE, rng), RATE)
    life = sequences_of(background.scenes(_SIMULATED_LIFE, RATE, rng), RATE)
    starts = [sequence.poses for sequence in background.resting(life[:200])]
    made_up = hard_negatives.random_gestures(
        starts, _RANDOM_GESTURES, RATE, rng, RECIPE.hard_negatives
    )
    brisk = [s.poses[s.within(p)] for s in actions for p in s.spans if p.label in _DRIFTED]
    made_up += hard_negatives.drifts(brisk, _DRIFTS, RATE, rng, RECIPE.hard_negatives)
    return {"simulated actions": actions, "simulated life": life, "hard negatives": made_up}


def _streams(
    corpus: Corpus, labels: Sequence[str], rng: np.random.Generator
) -> dict[str, list[PoseSequence]]:
    real = {name: sequences_of(examples, RATE) for name, examples in corpus.items()}
    simulated, mirror = _simulated(labels, rng), Mirror(labels)
    resting = background.resting(simulated["simulated life"][:300])
    resting += background.resting([each for some in real.values() for each in some[::8]])
    real[_EDITED] = [*edits([each for some in real.values() for each in some], rng)]
    streams = {
        name: splicing.augmented(
            some, _COPIES[name] * sum(each.seconds for each in some), resting, mirror, rng, RECIPE
        )
        for name, some in real.items()
    }
    for name, some in simulated.items():
        some[::2] = map(mirror, some[::2])
        known = (*labels, "?")
        some = [replace(s, spans=tuple(p for p in s.spans if p.label in known)) for s in some]
        streams[name] = [perturbed(each, rng, RECIPE.perturbation, resting) for each in some]
    return streams


def _targets(stream: PoseSequence, labels: Sequence[str]) -> Ints:
    spans = []
    for span in stream.spans:
        share, most = _ONSET_DELAYS.get(span.label, (0, 0))
        start = span.start + min(share * (span.end - span.start), most)
        spans.append(Span(span.label, start, span.end + _LYING * (span.label == "fall")))
    targets = targets_of(replace(stream, spans=tuple(spans)), labels, RECIPE.labelling)
    targets[: WARM_UP - 1] = IGNORED
    return targets


def _weights(targets: Ints, origins: Ints, simulated: Mask, labels: int) -> Doubles:
    """Labels weigh the same. Within one, a data set weighs as the root of its count of poses.

    Simulated people have the widest range of styles, so they get a fixed share of each label.
    """
    counts = np.zeros((labels + 1, len(simulated)))
    np.add.at(counts, (targets[targets != IGNORED], origins[targets != IGNORED]), 1)
    shares = np.sqrt(counts)
    for kind, share in (simulated, _SIMULATED_SHARE), (~simulated, 1 - _SIMULATED_SHARE):
        shares[:, kind] *= share / shares[:, kind].sum(axis=1, keepdims=True).clip(_FEW_POSES**0.5)
    shares /= shares.sum(axis=1, keepdims=True)
    shares[:-1] *= (1 - _BACKGROUND_SHARE) / labels
    shares[-1] *= _BACKGROUND_SHARE
    weights = np.where(targets == IGNORED, 0, (shares / counts.clip(1))[targets, origins])
    return weights / weights.sum()


def training_data_of(
    corpus: Corpus, labels: Sequence[str], rng: np.random.Generator
) -> TrainingData:
    by_origin = _streams(corpus, labels, rng)
    streams = [stream for some in by_origin.values() for stream in some]
    lengths = [len(stream.poses) for stream in streams]
    descriptors = np.concatenate([descriptors_of(stream.poses) for stream in streams])
    targets = np.concatenate([_targets(stream, labels) for stream in streams])
    origins = np.repeat([n for n, some in enumerate(by_origin.values()) for _ in some], lengths)

    class_of = {
        example.recording.source: (number, example.original_class)
        for number, name in enumerate(_CLASSED)
        for example in corpus.get(name, ())
    }
    numbers = {each: number for number, each in enumerate(sorted({*class_of.values()}))}
    classes = np.repeat([numbers.get(class_of.get(s.source), IGNORED) for s in streams], lengths)
    smooth = uniform_filter1d(descriptors[:, :COURSE], 3, axis=0)
    moved = np.abs(smooth - np.roll(smooth, 5, axis=0)).max(axis=1)
    classes[moved < 2 * _MOVING] = IGNORED
    class_sets = np.array([data_set for data_set, _ in numbers], np.int32)
    simulated = np.array([name not in _COPIES for name in by_origin])
    weights = _weights(targets, origins, simulated, len(labels))
    return TrainingData(streams, labels, descriptors, targets, classes, class_sets, weights)

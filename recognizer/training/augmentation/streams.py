"""What a classifier of streams learns from: copies of the examples, and negatives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Doubles, Floats, Ints, Mask
from recognizer.training.augmentation import background, hard_negatives, splicing
from recognizer.training.augmentation.perturbation import perturbed
from recognizer.training.sequences import PoseSequence, sequences_of
from recognizer.training.targets import IGNORED, targets_of
from recognizer.training.training_set import TrainingSet
from skeleton_drivers import InputError, simulator


@dataclass(frozen=True, slots=True, eq=False)
class TrainingStreams:
    """
    Attributes:
        poses: Each stream's, (n, 15, 3). The other arrays have one entry for each pose of them all.
        targets: The number of a label, the count of labels for background, or `IGNORED`.
        sample_weights: The chance that a pose is learned from.
    """

    poses: list[Floats]
    targets: Ints
    sample_weights: Doubles

    def sample(self, share: float, rng: np.random.Generator) -> list[Mask]:
        """For each stream, the poses that are chosen, each with `share` times its weight."""
        chosen = rng.random(len(self.sample_weights)) < share * self.sample_weights
        return np.split(chosen, np.cumsum([len(poses) for poses in self.poses])[:-1])


def training_streams(
    training_set: TrainingSet,
    sequences: Sequence[PoseSequence],
    effort: float,
    warm_up: int,
    rng: np.random.Generator,
) -> TrainingStreams:
    """`warm_up` poses at the start of each stream give no decision, and are not learned from."""
    recipe, rate = training_set.recipe, sequences[0].rate
    mixture, labels = recipe.mixture, training_set.all_labels
    given = sum(len(sequence.poses) for sequence in sequences) / rate
    least = min(mixture.least_a_label * len(training_set.labels), mixture.least)
    seconds = effort * float(np.clip(mixture.copies * given, least, mixture.most))
    negative_seconds = mixture.least * max(seconds / mixture.least, effort) ** mixture.growth

    life = sequences_of(
        background.scenes(mixture.simulated_life * negative_seconds, rate, rng), rate
    )
    resting = background.resting(life)

    def augmented(shown: Sequence[PoseSequence], seconds: float) -> list[PoseSequence]:
        return splicing.augmented(shown, seconds, resting, training_set.mirror, rng, recipe)

    def targets(streams: Sequence[PoseSequence], labels: Sequence[str]) -> Ints:
        parts = [targets_of(stream, labels, recipe.labelling) for stream in streams]
        for part in parts:
            part[:warm_up] = IGNORED
        return np.concatenate(parts)

    streams = augmented(sequences, seconds)
    streams += _negatives(training_set, sequences, life, resting, negative_seconds, rng)

    counts = _counts(training_set, targets(streams, labels))
    wanted = mixture.least_share * (1 + training_set.either_hand) * counts[-1]
    wanted /= len(training_set.labels) ** mixture.growth
    for label, count in zip(training_set.labels, counts[training_set.numbers], strict=True):
        if count < wanted:  # oversample it, so that long idle recordings do not drown it
            shown = splicing.with_context(sequences, label, recipe.splicing)
            each = max((targets(shown, [label]) == 0).sum(), 1)
            copies = min((wanted - count) / each, mixture.most_oversampled / len(shown))
            streams += augmented(shown, copies * sum(part.seconds for part in shown))
    found = targets(streams, labels)
    return TrainingStreams([s.poses for s in streams], found, _sample_weights(training_set, found))


def _negatives(
    training_set: TrainingSet,
    sequences: Sequence[PoseSequence],
    life: list[PoseSequence],
    resting: Sequence[PoseSequence],
    seconds: float,
    rng: np.random.Generator,
) -> list[PoseSequence]:
    """Movement to stay silent on: simulated `life`, simulated actions, and hard negatives."""
    recipe, rate = training_set.recipe, sequences[0].rate
    mixture, how = recipe.mixture, recipe.hard_negatives
    names = [
        n for n in (*simulator.ACTIONS, *simulator.GESTURES) if n not in training_set.all_labels
    ]
    if names:
        acted = background.performances(names, mixture.simulated_actions * seconds, rate, rng)
        life = life + sequences_of(acted, rate)
    easy = [perturbed(sequence, rng, recipe.perturbation) for sequence in life]

    # What is near to a take of a known label is how other people do it, and no negative.
    shown = [
        poses
        for poses, number in zip(*training_set.performances(sequences), strict=True)
        if training_set.labels[number] not in training_set.known
    ]
    if not shown:
        return [replace(sequence, spans=()) for sequence in easy]
    hard = hard_negatives.drifts(shown, mixture.drifts * seconds, rate, rng, how)
    hard += hard_negatives.random_gestures(shown, mixture.random_gestures * seconds, rate, rng, how)
    each = mixture.corruptions * seconds / len(training_set.labels)
    hard += hard_negatives.corruptions(shown, each, rate, rng, how)
    if len(training_set.labels) == 1:  # of several, one may be another's reverse
        hard += hard_negatives.reversals(shown, mixture.reversals * seconds, rate, rng, how)
    if training_set.mirror:
        hard[::2] = map(training_set.mirror, hard[::2])
    hard = [perturbed(sequence, rng, recipe.perturbation, resting) for sequence in hard]
    return [replace(sequence, spans=()) for sequence in easy + hard]


def _counts(training_set: TrainingSet, targets: Ints) -> NDArray[np.intp]:
    """The poses of each label, and last those of background."""
    counts = np.bincount(targets[targets != IGNORED], minlength=len(training_set.all_labels) + 1)
    for label, count in zip(training_set.labels, counts[training_set.numbers], strict=True):
        if not count:
            raise InputError(f"the examples of {label!r} are too short to learn from")
    return counts


def _sample_weights(training_set: TrainingSet, targets: Ints) -> Doubles:
    """A label with few poses has more of them learned from."""
    counts, mixture = _counts(training_set, targets), training_set.recipe.mixture
    rarity = np.maximum(counts[training_set.numbers].mean() / np.maximum(counts, 1), 1)
    chances = mixture.action_kept * rarity
    chances[-1] = mixture.background_kept
    return np.where(targets == IGNORED, 0.0, chances[targets])

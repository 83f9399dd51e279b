"""What the stream classifier learns from: rehearsed takes, and movement to stay silent on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Doubles, Floats, Ints
from recognizer.methods.sparse.method import WARM_UP
from recognizer.methods.sparse.posture import RATE
from recognizer.training import decoys, life, rehearsal
from recognizer.training.augment import vary
from recognizer.training.lesson import Lesson, Take
from skeleton_drivers import InputError, simulator

_COPIES = 10  # variations on each take, within these bounds on their total seconds:
_LEAST_A_LABEL, _LEAST, _MOST = 60, 600, 3000
_GROWTH = 0.7  # background grows more slowly than the takes, which bring their own
_LIFE, _KNOWN, _DAWDLED, _INVENTED = 0.6, 0.2, 0.15, 0.3  # its seconds for each rehearsed one
_IMPOSTORS = 0.4  # for a single label; several serve as each other's impostors
_LEAST_SHARE = 0.1  # a single label's poses for each of background, however long the idle time
_MOST_ENCORES = 60
_BACKGROUND_KEPT, _ACTION_KEPT = 0.3, 0.6  # of the poses; neighbours are much alike


@dataclass(frozen=True, slots=True, eq=False)
class Material:
    """
    Attributes:
        runs: Each (n, 15, 3). The other arrays have one entry for each pose of them all.
        targets: The number of a label, or the count of labels for background.
        interest: The chance that a pose is worth learning from; 0 for one that is not to be.
    """

    runs: list[Floats]
    targets: Ints
    interest: Doubles

    def draw(self, share: float, rng: np.random.Generator) -> list[NDArray[np.bool_]]:
        """For each run, the poses that are chosen, each with `share` times its interest."""
        chosen = rng.random(len(self.interest)) < share * self.interest
        return np.split(chosen, np.cumsum([len(poses) for poses in self.runs])[:-1])


def material_for(
    lesson: Lesson, takes: Sequence[Take], effort: float, rng: np.random.Generator
) -> Material:
    labels = lesson.all_labels
    given = sum(len(take.poses) for take in takes) / RATE
    least = min(_LEAST_A_LABEL * len(lesson.labels), _LEAST)
    seconds = effort * float(np.clip(_COPIES * given, least, _MOST))
    other_seconds = _LEAST * max(seconds / _LEAST, effort) ** _GROWTH

    scenes = life.as_takes(life.scenes(_LIFE * other_seconds, RATE, rng), RATE)
    idlers = life.idlers(scenes)
    own = rehearsal.rehearse(takes, seconds, idlers, lesson.either_hand, rng)
    others = [vary(take, rng) for take in scenes + _known(labels, _KNOWN * other_seconds, rng)]
    performances, _ = lesson.performances(takes)
    near = decoys.dawdles(performances, _DAWDLED * other_seconds, RATE, rng)
    near += decoys.inventions(performances, _INVENTED * other_seconds, RATE, rng)
    near += decoys.impostors(
        performances, _IMPOSTORS * other_seconds / len(lesson.labels), RATE, rng
    )
    if lesson.either_hand:
        near[::2] = [take.mirrored() for take in near[::2]]
    resting = [idler.poses for idler in idlers]
    others += [vary(take, rng, resting) for take in near]
    others = [replace(take, spans=()) for take in others]

    runs = own + others
    counts = _counts(lesson, _targets(runs, labels))
    wanted = _LEAST_SHARE * (1 + lesson.either_hand) * counts[-1] / len(lesson.labels) ** _GROWTH
    for label, count in zip(lesson.labels, counts[lesson.numbers], strict=True):
        if count < wanted:
            shown = rehearsal.encores(takes, label)
            each = max((_targets(shown, [label]) == 0).sum(), 1)
            copies = min((wanted - count) / each, _MOST_ENCORES / len(shown))
            more = copies * sum(take.seconds for take in shown)
            runs += rehearsal.rehearse(shown, more, idlers, lesson.either_hand, rng)
    targets = _targets(runs, labels)
    return Material([take.poses for take in runs], targets, _interest(lesson, targets))


def _targets(takes: Sequence[Take], labels: Sequence[str]) -> Ints:
    parts = [rehearsal.targets(take, labels) for take in takes]
    for part in parts:
        part[: WARM_UP - 1] = rehearsal.IGNORED
    return np.concatenate(parts)


def _counts(lesson: Lesson, targets: Ints) -> NDArray[np.intp]:
    """The poses of each label, and last those of background."""
    usable = targets[targets != rehearsal.IGNORED]
    counts = np.bincount(usable, minlength=len(lesson.all_labels) + 1)
    for label, count in zip(lesson.labels, counts[lesson.numbers], strict=True):
        if not count:
            raise InputError(f"the examples of {label!r} are too short to learn from")
    return counts


def _known(labels: Sequence[str], seconds: float, rng: np.random.Generator) -> list[Take]:
    """The simulator's actions and gestures, but for those that the model is to know."""
    names = [name for name in simulator.ACTIONS + simulator.GESTURES if name not in labels]
    return life.as_takes(life.performances(names, seconds, RATE, rng), RATE) if names else []


def _interest(lesson: Lesson, targets: Ints) -> Doubles:
    """A label with few poses has more of them learned from."""
    counts = _counts(lesson, targets)
    chances = _ACTION_KEPT * np.maximum(counts[lesson.numbers].mean() / np.maximum(counts, 1), 1)
    chances[-1] = _BACKGROUND_KEPT
    return np.where(targets == rehearsal.IGNORED, 0.0, chances[targets])

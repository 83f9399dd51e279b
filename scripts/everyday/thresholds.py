"""Sets each label's threshold from how builds do on the data sets and people that they left out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from recognizer.core import detector
from recognizer.core.compiled import Doubles
from recognizer.core.model import Model
from recognizer.methods.descriptor import RATE
from recognizer.training.augmentation import background
from recognizer.training.augmentation.perturbation import perturbed
from recognizer.training.calibration import HOUR, scores_of, starts_of
from recognizer.training.mirroring import Mirror
from recognizer.training.scoring import match
from recognizer.training.sequences import PoseSequence, sequences_of
from scripts.everyday.labels import LABELS
from scripts.everyday.material import RECIPE, Corpus

CANDIDATES = np.arange(0.3, 0.96, 0.025).round(3)

_SIMULATED_LIFE, _SIMULATED_ACTIONS = 3600, 1800  # seconds for each build, newly drawn
_FALSE_COST = 0.035  # a false event an hour is as bad as missing this share of the performances
_MISS_COSTS = {"fall": 6.0}  # against 1 for other labels: falls are rare, and each one matters
_FEWEST = 5  # performances of a label in a set, for the set to count towards its misses
_POOLING = 4.0  # the weight of all labels' mean cost in each label's, since each has little data
_BLUR = 2.0  # candidates over which costs are smoothed


@dataclass(frozen=True, slots=True, eq=False)
class Tally:
    """How one build did on one set. The arrays are (candidates, labels)."""

    hours: float
    hits: Doubles
    missed: Doubles
    false: Doubles


def tally(model: Model, sequences: Sequence[PoseSequence]) -> Tally:
    hits, missed, false = np.zeros((3, len(CANDIDATES), len(LABELS)))
    fresh = detector.initial_state(model.labels, model.exclusive)
    for sequence in sequences:
        times, scores = scores_of(model.method, sequence, len(LABELS))
        for row, threshold in enumerate(CANDIDATES):
            starts = starts_of(scores, np.full(len(LABELS), threshold), fresh.copy())
            for outcome in match([(LABELS[n], times[at]) for n, at in starts], sequence.spans):
                kind = missed if outcome.time is None else hits if outcome.truth else false
                kind[row, LABELS.index(outcome.label)] += 1
    return Tally(sum(sequence.seconds for sequence in sequences) / HOUR, hits, missed, false)


def tallies(model: Model, left_out: Corpus, rng: np.random.Generator) -> list[Tally]:
    """One for each set, and one for simulated people, who alone show some of the labels."""
    simulated = background.scenes(_SIMULATED_LIFE, RATE, rng)
    simulated += background.performances(LABELS, _SIMULATED_ACTIONS, RATE, rng)
    mild = replace(RECIPE.perturbation, strength=1.0)
    sets = [sequences_of(examples, RATE) for examples in left_out.values()]
    sets.append([perturbed(each, rng, mild) for each in sequences_of(simulated, RATE)])
    return [tally(model, sequences) for sequences in sets]


def thresholds_of(tallies: Iterable[Tally]) -> tuple[float, ...]:
    """Those of least cost: the share that is missed, by sets, and the false events an hour."""
    tallies = list(tallies)
    missed = np.array([each.missed for each in tallies])
    shown = missed + [each.hits for each in tallies]
    counted = shown >= _FEWEST
    misses = (counted * missed / shown.clip(1)).sum(axis=0) / counted.sum(axis=0).clip(1)
    false = sum(each.false for each in tallies) / sum(each.hours for each in tallies)
    costs = misses * [_MISS_COSTS.get(label, 1) for label in LABELS] + _FALSE_COST * false
    costs = (costs + costs[:, [LABELS.index(Mirror(LABELS).label(each)) for each in LABELS]]) / 2
    costs += _POOLING * costs.mean(axis=1, keepdims=True)
    best = gaussian_filter1d(costs, _BLUR, axis=0, mode="nearest").argmin(axis=0)
    return tuple(CANDIDATES[best].tolist())

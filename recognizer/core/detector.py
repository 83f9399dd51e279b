"""Turns scores over time into one start and one end for each performance.

A label's *episode* lasts while its score stays above a fixed floor, short dips aside. The action
starts when the score first reaches the label's threshold, and ends with the episode. Episodes do
not depend on thresholds and each fires once at most, so raising a threshold never adds an event.
"""

import numpy as np

from recognizer.core.compiled import Doubles, Floats, kernel
from skeleton_drivers import InputError

FLOOR = 0.2
DIP = 0.25
"""Seconds below the floor that end an episode."""

DEFAULT_SENSITIVITY = 0.5
_SENSITIVITY_SPAN = 6.0  # in log-odds, from sensitivity 0 to 1

BEGAN, LAST, PEAK, PHASE = range(4)  # columns of the episodes
QUIET, RISING, STARTED, OPEN, ENDED = range(5)  # phases; STARTED and ENDED last one step


def adjusted(thresholds: tuple[float, ...], sensitivity: float) -> Doubles:
    """Thresholds at a sensitivity from 0 (only the clearest actions) to 1; 0.5 is as trained."""
    if not 0 <= sensitivity <= 1:
        raise InputError(f"sensitivity must be from 0 to 1, not {sensitivity}")
    odds = np.exp(_SENSITIVITY_SPAN * (DEFAULT_SENSITIVITY - sensitivity))
    trained = np.array(thresholds, np.float64)
    shifted: Doubles = trained * odds / (trained * odds + 1 - trained)
    return np.maximum(shifted, FLOOR)


def no_episodes(labels: int) -> Doubles:
    """The state of `detect` for a new person."""
    return np.zeros((labels, 4))


@kernel
def detect(time: float, scores: Floats, thresholds: Doubles, episodes: Doubles) -> bool:
    """Takes one decision's scores. Returns whether any label has just `STARTED` or `ENDED`."""
    changed = False
    for label in range(len(episodes)):
        episode, score = episodes[label], scores[label]
        phase = episode[PHASE]
        if phase == STARTED:
            phase = OPEN
        elif phase == ENDED:
            phase = QUIET
        if score >= FLOOR:
            if phase == QUIET:
                phase, episode[BEGAN], episode[PEAK] = RISING, time, 0
            episode[LAST], episode[PEAK] = time, max(episode[PEAK], score)
            if phase == RISING and score >= thresholds[label]:
                phase, changed = STARTED, True
        elif phase != QUIET and time - episode[LAST] > DIP:
            changed |= phase == OPEN
            phase = ENDED if phase == OPEN else QUIET
        episode[PHASE] = phase
    return changed

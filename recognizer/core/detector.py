"""Turns scores over time into one start and one end for each performance.

A label's *episode* begins when its score climbs above a fixed floor, and lasts until the score has
fallen far from its peak. The action starts when the score first reaches the label's threshold, and
ends with the episode. Episodes do not depend on thresholds and each fires once at most, so raising
a threshold never adds an event.

Of labels that exclude each other, only one has an episode at a time. The detector adds no delay.
"""

from collections.abc import Sequence

import numpy as np

from recognizer.core.compiled import Doubles, Floats, Records, helper, lean_kernel
from skeleton_drivers import InputError

FLOOR = 0.2
FADED = 0.4  # of the peak
_CLIMB = 0.1  # above the lowest score since the last episode, so that its tail begins no other

DEFAULT_SENSITIVITY = 0.5
_SENSITIVITY_SPAN = 6.0  # in log-odds, from sensitivity 0 to 1

QUIET, RISING, STARTED, OPEN, ENDED = range(5)  # phases; STARTED and ENDED last one step

EPISODE = np.dtype(
    [
        ("phase", "i8"),
        ("began", "f8"),  # the time of its first decision
        ("last", "f8"),  # and of its latest
        ("peak", "f8"),  # its highest score
        ("trough", "f8"),  # the lowest score since the episode before
        ("group", "i8"),  # labels with the same one, other than 0, exclude each other
    ]
)


def adjusted(thresholds: tuple[float, ...], sensitivity: float) -> Doubles:
    """Thresholds at a sensitivity from 0 (only the clearest actions) to 1; 0.5 is as trained."""
    if not 0 <= sensitivity <= 1:
        raise InputError(f"sensitivity must be from 0 to 1, not {sensitivity}")
    odds = np.exp(_SENSITIVITY_SPAN * (DEFAULT_SENSITIVITY - sensitivity))
    trained = np.array(thresholds, np.float64)
    shifted: Doubles = trained * odds / (trained * odds + 1 - trained)
    return np.maximum(shifted, FLOOR)


def initial_state(labels: Sequence[str], exclusive: Sequence[Sequence[str]] = ()) -> Records:
    """An `EPISODE` for each label, for a new person. No label is in two `exclusive` groups."""
    episodes = np.zeros(len(labels), EPISODE)
    groups = {label: number for number, group in enumerate(exclusive, 1) for label in group}
    episodes["group"] = [groups.get(label, 0) for label in labels]
    return episodes


@helper
def _close(episodes: Records, label: int, score: float) -> None:
    episode = episodes[label]
    episode.phase, episode.trough = ENDED if episode.phase == OPEN else QUIET, score


@helper
def _claim(episodes: Records, label: int, scores: Floats) -> bool:
    """Whether `label` may begin an episode. If it outscores a rival's peak, the rival's ends."""
    for other in range(len(episodes)):
        rival = episodes[other]
        if rival.group == episodes[label].group != 0 and rival.phase in (RISING, OPEN):
            if scores[label] <= rival.peak:
                return False
            _close(episodes, other, scores[other])
    return True


@lean_kernel
def detect(time: float, scores: Floats, thresholds: Doubles, episodes: Records) -> bool:
    """Takes one decision's scores. Returns whether any label has just `STARTED` or `ENDED`."""
    for label in range(len(episodes)):
        episode, score = episodes[label], scores[label]
        if episode.phase == STARTED:
            episode.phase = OPEN
        elif episode.phase == ENDED:
            episode.phase = QUIET
        if episode.phase != QUIET and score < FADED * episode.peak:
            _close(episodes, label, score)
    for label in range(len(episodes)):
        episode, score = episodes[label], scores[label]
        if episode.phase == QUIET:
            episode.trough = min(episode.trough, score)
            if score >= max(FLOOR, episode.trough + _CLIMB) and _claim(episodes, label, scores):
                episode.phase, episode.began, episode.peak = RISING, time, score
    changed = False
    for label in range(len(episodes)):
        episode, score = episodes[label], scores[label]
        if episode.phase in (RISING, OPEN):
            episode.last, episode.peak = time, max(episode.peak, score)
            if episode.phase == RISING and score >= thresholds[label]:
                episode.phase = STARTED
        changed |= episode.phase in (STARTED, ENDED)
    return changed

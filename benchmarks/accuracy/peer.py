"""MiniRocket on torso-centred joints, in our trials. On streams it gets our detector."""

from collections.abc import Sequence

import numpy as np

from benchmarks.accuracy.trials import Fold
from benchmarks.common import minirocket
from recognizer.core import detector
from recognizer.core.body import TORSO
from recognizer.core.sampling import stretched
from recognizer.core.stretches import whole_clip
from recognizer.training import rehearsal
from recognizer.training.cutting import trimmed
from recognizer.training.evaluation import ClipResult, Evaluation, StreamResult
from recognizer.training.lesson import labels_of, takes_of
from recognizer.training.scoring import match
from skeleton_drivers import Example

RATE, WINDOW, CLIP = 15, 20, 64
MOST_WINDOWS = 6000
THRESHOLD, AGILITY = 0.5, 0.5


def _series(poses):
    return (poses - poses[:, TORSO, None]).reshape(len(poses), -1).T


def windows(poses):
    """(poses, channels, WINDOW), each ending at its pose."""
    padded = np.pad(_series(poses), [(0, 0), (WINDOW - 1, 0)], mode="edge")
    return np.lib.stride_tricks.sliding_window_view(padded, WINDOW, axis=1).swapaxes(0, 1).copy()


def _whole(shown: Sequence[Example]):
    runs = [whole_clip(example.recording, RATE) for example in shown]
    return np.array([_series(stretched(run, CLIP)) for run in runs])


def on_clips(folds: Sequence[Fold]) -> Evaluation:
    jobs = [(_whole(shown), [e.label for e in shown], _whole(tests)) for shown, tests in folds]
    given = [label for labels in minirocket("classify", jobs) for label in labels]
    tests = [example for _, tests in folds for example in tests]
    pairs = zip(tests, given, strict=True)
    return Evaluation([ClipResult(e.recording.source, e.label, label) for e, label in pairs], [])


def _lesson(shown: Sequence[Example], either_hand: bool):
    takes = [trimmed(t) if t.cut else t for e in shown for t in takes_of(e, RATE)]
    takes += [take.mirrored() for take in takes if either_hand]
    targets = np.concatenate([rehearsal.targets(take, labels_of(shown)) for take in takes])
    usable = np.flatnonzero(targets != rehearsal.IGNORED)
    chosen = np.random.default_rng(0).permutation(usable)[:MOST_WINDOWS]
    return np.concatenate([windows(take.poses) for take in takes])[chosen], targets[chosen]


def _starts(take, scores, labels):
    running, thresholds = np.zeros(len(labels), np.float32), np.full(len(labels), THRESHOLD)
    episodes = detector.no_episodes(len(labels))
    for index, row in enumerate(scores):
        running += AGILITY * (row[: len(labels)] - running)
        detector.detect(index / RATE, running, thresholds, episodes)
        for label in np.flatnonzero(episodes[:, detector.PHASE] == detector.STARTED):
            yield labels[label], take.start + index / RATE


def on_streams(folds: Sequence[Fold], either_hand: bool = False) -> Evaluation:
    jobs = [
        (
            *_lesson(shown, either_hand),
            [windows(take.poses) for test in tests for take in takes_of(test, RATE)],
        )
        for shown, tests in folds
    ]
    results = []
    for (shown, tests), scores in zip(folds, map(iter, minirocket("score", jobs)), strict=True):
        for test in tests:
            takes, labels = takes_of(test, RATE), labels_of(shown)
            starts = [start for take in takes for start in _starts(take, next(scores), labels)]
            outcomes = match(starts, test.spans)
            results.append(StreamResult(test.recording.source, test.recording.seconds, outcomes))
    return Evaluation([], results)

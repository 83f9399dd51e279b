"""MiniRocket on torso-centred joints, in our trials. On streams it gets our detector."""

from collections.abc import Sequence

import numpy as np

from benchmarks.accuracy.trials import Fold
from benchmarks.common import minirocket
from recognizer.core import detector
from recognizer.core.body import TORSO
from recognizer.core.sampling import stretched
from recognizer.core.tracklets import whole_clip
from recognizer.training.augmentation.cutting import trimmed
from recognizer.training.evaluation import ClipResult, Evaluation, StreamResult
from recognizer.training.mirroring import Mirror
from recognizer.training.scoring import match
from recognizer.training.sequences import sequences_of
from recognizer.training.targets import IGNORED, targets_of
from recognizer.training.training_set import labels_of
from skeleton_drivers import Example

RATE, WINDOW, CLIP = 15, 20, 64
MOST_WINDOWS = 6000
THRESHOLD, SMOOTHING = 0.5, 0.5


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


def _training_windows(shown: Sequence[Example], either_hand: bool):
    sequences = [trimmed(t) if t.is_clip else t for t in sequences_of(shown, RATE)]
    sequences += [Mirror(labels_of(shown))(sequence) for sequence in sequences if either_hand]
    targets = np.concatenate([targets_of(sequence, labels_of(shown)) for sequence in sequences])
    usable = np.flatnonzero(targets != IGNORED)
    chosen = np.random.default_rng(0).permutation(usable)[:MOST_WINDOWS]
    return np.concatenate([windows(sequence.poses) for sequence in sequences])[chosen], targets[
        chosen
    ]


def _starts(sequence, scores, labels):
    running, thresholds = np.zeros(len(labels), np.float32), np.full(len(labels), THRESHOLD)
    episodes = detector.initial_state(labels)
    for index, row in enumerate(scores):
        running += SMOOTHING * (row[: len(labels)] - running)
        detector.detect(index / RATE, running, thresholds, episodes)
        for label in np.flatnonzero(episodes["phase"] == detector.STARTED):
            yield labels[label], sequence.start + index / RATE


def on_streams(folds: Sequence[Fold], either_hand: bool = False) -> Evaluation:
    jobs = [
        (
            *_training_windows(shown, either_hand),
            [windows(sequence.poses) for sequence in sequences_of(tests, RATE)],
        )
        for shown, tests in folds
    ]
    results = []
    for (shown, tests), scores in zip(folds, map(iter, minirocket("score", jobs)), strict=True):
        for test in tests:
            sequences, labels = sequences_of([test], RATE), labels_of(shown)
            starts = [
                start for sequence in sequences for start in _starts(sequence, next(scores), labels)
            ]
            outcomes = match(starts, test.spans)
            results.append(StreamResult(test.recording.source, test.recording.seconds, outcomes))
    return Evaluation([], results)

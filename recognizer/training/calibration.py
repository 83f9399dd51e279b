"""Sets thresholds from how a method scores movement that it should stay silent on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from recognizer.core import detector
from recognizer.core.compiled import Doubles, Floats, Records, kernel
from recognizer.core.model import Method, Model
from recognizer.core.tracklets import tracklets
from recognizer.training.sequences import PoseSequence
from skeleton_drivers import Example
from skeleton_drivers.examples import BACKGROUND

HOUR = 3600

_MARGIN = 0.02  # of the way from a false score to certainty


def scores_of(method: Method, sequence: PoseSequence, labels: int) -> tuple[Doubles, Floats]:
    """The times (decisions,) and scores (decisions, labels) that a live run would give."""
    stream, times, rows = method.stream(), [], []
    for index, pose in enumerate(sequence.poses):
        outputs = stream.step(pose)
        if outputs is not None:
            times.append(index / sequence.rate)
            rows.append(outputs.scores.copy())
    return np.array(times), np.array(rows, np.float32).reshape(len(times), labels)


@kernel
def _peaks(times: Doubles, scores: Floats, episodes: Records) -> list[tuple[int, float]]:
    floor = np.full(len(episodes), detector.FLOOR)
    found = []
    for step in range(len(times)):
        detector.detect(times[step], scores[step], floor, episodes)
        for label in range(len(episodes)):
            phase = episodes[label].phase
            if phase == detector.ENDED or (step == len(times) - 1 and phase != detector.QUIET):
                found.append((label, episodes[label].peak))
    return found


def false_peaks(model: Model, idle: Sequence[PoseSequence]) -> list[tuple[int, float]]:
    """The label and top score of each episode in `idle`: it fires at any threshold up to that."""
    return [
        peak
        for sequence in idle
        for peak in _peaks(
            *scores_of(model.method, sequence, len(model.labels)),
            detector.initial_state(model.labels, model.exclusive),
        )
    ]


@kernel
def starts_of(scores: Floats, thresholds: Doubles, episodes: Records) -> list[tuple[int, int]]:
    """The label and the decision of each start, in (decisions, labels) scores."""
    found = []
    for step in range(len(scores)):
        if detector.detect(float(step), scores[step], thresholds, episodes):
            for label in range(len(episodes)):
                if episodes[label].phase == detector.STARTED:
                    found.append((label, step))
    return found


def raised(
    thresholds: Sequence[float], peaks: Sequence[tuple[int, float]], allowed: int
) -> tuple[float, ...]:
    """The lowest thresholds, none below those given, that only `allowed` of the `peaks` reach."""
    result = list(thresholds)
    firing = [(peak, label) for label, peak in peaks if peak >= thresholds[label]]
    for peak, label in sorted(firing, reverse=True)[allowed:]:
        result[label] = max(result[label], min(peak + _MARGIN * (1 - peak) + 1e-6, 1.0))
    return tuple(result)


def hold_out_idle(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """The examples with half of each idle recording, and the other halves.

    A model is quieter on what it was trained on, so only unseen movement gives a true false rate.
    """
    kept, held = [], []
    for example in examples:
        frames = len(example.recording)
        if example.label == BACKGROUND and frames > 1:
            held.append(replace(example, recording=example.recording.part(frames // 2, frames)))
            example = replace(example, recording=example.recording.part(0, frames // 2))
        kept.append(example)
    return kept, held


def calibrated(model: Model, idle: Sequence[Example], per_hour: float) -> Model:
    """`model` with thresholds at which the `idle` recordings give at most that many events."""
    rate = model.method.rate
    sequences = [
        PoseSequence(tracklet.poses, rate)
        for example in idle
        for tracklet in tracklets(example.recording, rate)
    ]
    allowed = int(per_hour * sum(example.recording.seconds for example in idle) / HOUR)
    peaks = false_peaks(model, sequences)
    return replace(model, thresholds=raised(model.thresholds, peaks, allowed))

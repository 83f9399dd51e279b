"""The class that each pose of a sequence is taught as."""

from collections.abc import Sequence

import numpy as np

from recognizer.core.compiled import Ints
from recognizer.training.hyperparameters import DEFAULT_RECIPE, Labelling
from recognizer.training.sequences import PoseSequence

IGNORED = -1


def targets_of(
    sequence: PoseSequence, labels: Sequence[str], rules: Labelling = DEFAULT_RECIPE.labelling
) -> Ints:
    """For each pose, the number of its label, `len(labels)` for background, or `IGNORED`."""
    times, spans = np.arange(len(sequence.poses)) / sequence.rate, sequence.spans
    found = np.full(len(times), len(labels), np.int32)
    onsets = [min(rules.onset_share * (s.end - s.start), rules.onset_seconds) for s in spans]
    for span, onset in zip(spans, onsets, strict=True):
        quiet = rules.quiet_share * onset if span.label in labels else 0
        found[(times >= span.start + quiet) & (times <= span.end + rules.aftermath)] = IGNORED
    half = 0.5 / sequence.rate
    for span, onset in zip(spans, onsets, strict=True):
        if span.label in labels:
            inside = (times >= span.start + onset - half) & (times <= span.end + half)
            found[inside] = labels.index(span.label)
    return found

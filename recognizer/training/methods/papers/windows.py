"""Windows to train on, drawn evenly from each label and from background."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Floats
from recognizer.core.sampling import sampled
from recognizer.training.sequences import PoseSequence
from recognizer.training.targets import targets_of

_WAIT, _LONGEST_WAIT = 0.3, 0.6  # of an action's length, and in seconds
_LINGER = 0.15  # seconds


@dataclass(frozen=True, slots=True)
class Moment:
    """The window that ends on the pose `end` of `sequence` shows `target`."""

    sequence: PoseSequence
    end: int
    target: int

    def poses(self, most: int, fewest: int, rate: float) -> Floats:
        """The poses up to this moment, at `rate`: fewer than `most` where the sequence begins."""
        step = self.sequence.rate / rate
        count = min(max(int(self.end / step) + 1, fewest), most)
        return sampled(self.sequence.poses, self.end - step * np.arange(count)[::-1])


def _later(sequence: PoseSequence, labels: Sequence[str]) -> PoseSequence:
    """These codes are too coarse to tell actions apart by their beginnings, so a label waits."""
    spans = []
    for span in sequence.spans:
        wait = min(_WAIT * (span.end - span.start), _LONGEST_WAIT) if span.label in labels else 0
        spans.append(replace(span, start=span.start + wait, end=span.end + min(wait, _LINGER)))
    return replace(sequence, spans=tuple(spans))


def _places(sequence: PoseSequence, labels: Sequence[str], target: int) -> NDArray[np.intp]:
    """The poses that show `target`. Where two labels overlap, they show both."""
    if target < len(labels):
        sequence = replace(
            sequence, spans=tuple(s for s in sequence.spans if s.label == labels[target])
        )
        if not sequence.spans:
            return np.empty(0, np.intp)
    return np.flatnonzero(targets_of(_later(sequence, labels), labels) == target)


def draw(
    sequences: Sequence[PoseSequence],
    labels: Sequence[str],
    counts: Sequence[int],
    rng: np.random.Generator,
) -> list[Moment]:
    """`counts[target]` moments of each target that is shown. Background follows the labels."""
    moments = []
    for target, count in enumerate(counts):
        places = [_places(sequence, labels, target) for sequence in sequences]
        owners = np.repeat(np.arange(len(sequences)), [len(own) for own in places])
        if len(ends := np.concatenate(places)):
            chosen = rng.choice(len(ends), count, replace=count > len(ends))
            moments += [Moment(sequences[owners[index]], ends[index], target) for index in chosen]
    return moments

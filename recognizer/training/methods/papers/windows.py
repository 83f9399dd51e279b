"""Windows to train on, drawn evenly from each label and from background."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Floats
from recognizer.core.sampling import sampled
from recognizer.training.lesson import Take
from recognizer.training.rehearsal import targets

_WAIT, _LONGEST_WAIT = 0.3, 0.6  # of an action's length, and in seconds
_LINGER = 0.15  # seconds


@dataclass(frozen=True, slots=True)
class Moment:
    """The window that ends on the pose `end` of `take` shows `target`."""

    take: Take
    end: int
    target: int

    def poses(self, most: int, fewest: int, rate: float) -> Floats:
        """The poses up to this moment, at `rate`: fewer than `most` where the take begins."""
        step = self.take.rate / rate
        count = min(max(int(self.end / step) + 1, fewest), most)
        return sampled(self.take.poses, self.end - step * np.arange(count)[::-1])


def _later(take: Take, labels: Sequence[str]) -> Take:
    """These codes are too coarse to tell actions apart by their beginnings, so a label waits."""
    spans = []
    for span in take.spans:
        wait = min(_WAIT * (span.end - span.start), _LONGEST_WAIT) if span.label in labels else 0
        spans.append(replace(span, start=span.start + wait, end=span.end + min(wait, _LINGER)))
    return replace(take, spans=tuple(spans))


def _places(take: Take, labels: Sequence[str], target: int) -> NDArray[np.intp]:
    """The poses that show `target`. Where two labels overlap, they show both."""
    if target < len(labels):
        take = replace(take, spans=tuple(s for s in take.spans if s.label == labels[target]))
        if not take.spans:
            return np.empty(0, np.intp)
    return np.flatnonzero(targets(_later(take, labels), labels) == target)


def draw(
    takes: Sequence[Take], labels: Sequence[str], counts: Sequence[int], rng: np.random.Generator
) -> list[Moment]:
    """`counts[target]` moments of each target that `takes` show. Background follows the labels."""
    moments = []
    for target, count in enumerate(counts):
        places = [_places(take, labels, target) for take in takes]
        owners = np.repeat(np.arange(len(takes)), [len(own) for own in places])
        if len(ends := np.concatenate(places)):
            chosen = rng.choice(len(ends), count, replace=count > len(ends))
            moments += [Moment(takes[owners[index]], ends[index], target) for index in chosen]
    return moments

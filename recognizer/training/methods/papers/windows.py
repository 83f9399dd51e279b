"""Windows to train on, drawn evenly from each label and from background."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from recognizer.core.compiled import Floats
from recognizer.methods.papers.encoder import interpolated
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
        return interpolated(self.take.poses, self.end - step * np.arange(count)[::-1])


def _later(take: Take, labels: Sequence[str]) -> Take:
    """These codes are too coarse to tell actions apart by their beginnings, so a label waits."""
    spans = []
    for span in take.spans:
        wait = min(_WAIT * (span.end - span.start), _LONGEST_WAIT) if span.label in labels else 0
        spans.append(replace(span, start=span.start + wait, end=span.end + min(wait, _LINGER)))
    return replace(take, spans=tuple(spans))


def draw(
    takes: Sequence[Take], labels: Sequence[str], counts: Sequence[int], rng: np.random.Generator
) -> list[Moment]:
    """`counts[target]` moments of each target that `takes` show. Background follows the labels."""
    shown = [targets(_later(take, labels), labels) for take in takes]
    firsts = np.cumsum([0, *map(len, shown)])
    joined = np.concatenate(shown)
    moments = []
    for target, count in enumerate(counts):
        if len(places := np.flatnonzero(joined == target)):
            for place in rng.choice(places, count, replace=count > len(places)).tolist():
                take = firsts.searchsorted(place, "right") - 1
                moments.append(Moment(takes[take], place - firsts[take], target))
    return moments

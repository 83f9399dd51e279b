"""What a movement is called when it is done with the other side of the body."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from recognizer.core.body import mirror
from recognizer.core.compiled import Floats
from recognizer.training.sequences import PoseSequence

_OTHER_SIDE = {"left": "right", "right": "left"}


@dataclass(frozen=True, slots=True)
class Mirror:
    """Two of `labels` that differ only by `left` and `right` are each other's mirror image.

    Any other label is its own. So a swipe keeps its direction whichever hand does it.
    """

    labels: Sequence[str]

    def label(self, label: str) -> str:
        swapped = re.sub("left|right", lambda side: _OTHER_SIDE[side[0]], label.casefold())
        twins = (other for other in self.labels if other.casefold() == swapped != label.casefold())
        return next(twins, label)

    def __call__(
        self, sequence: PoseSequence, reflect: Callable[[Floats], Floats] = mirror
    ) -> PoseSequence:
        spans = tuple(replace(span, label=self.label(span.label)) for span in sequence.spans)
        return replace(sequence, poses=reflect(sequence.poses), spans=spans)

"""Examples as unbroken sequences of poses, at a method's rate."""

from collections.abc import Iterable
from dataclasses import dataclass

from recognizer.core.compiled import Floats
from recognizer.core.tracklets import only_body, performer, whole_clip
from skeleton_drivers import Example, Span
from skeleton_drivers.examples import BACKGROUND


@dataclass(frozen=True, slots=True, eq=False)
class PoseSequence:
    """Poses with no gap, (n, 15, 3) at `rate`, that are background outside their spans.

    Attributes:
        spans: Seconds from the first pose. Labels are the training set's, or `UNSURE`.
        is_clip: It was a cut clip: any span is the whole of it, rest at either end included.
        start: Seconds from its recording's first frame to its first pose.
    """

    poses: Floats
    rate: float
    spans: tuple[Span, ...] = ()
    is_clip: bool = False
    person: str | None = None
    source: str = ""
    start: float = 0.0

    @property
    def seconds(self) -> float:
        return (len(self.poses) - 1) / self.rate

    def within(self, span: Span) -> slice:
        """The poses of `span`: at least one."""
        first = min(max(round(span.start * self.rate), 0), len(self.poses) - 1)
        return slice(first, max(round(span.end * self.rate), first) + 1)


def sequences_of(examples: Iterable[Example], rate: float) -> list[PoseSequence]:
    """A clip is one sequence; a stream has one for each of its performer's tracklets."""
    return [sequence for example in examples for sequence in _sequences(example, rate)]


def _sequences(example: Example, rate: float) -> list[PoseSequence]:
    recording = only_body(example.recording, example.body)
    source = recording.source
    if example.label is not None and example.label != BACKGROUND:
        poses = whole_clip(recording, rate)
        whole = Span(example.label, 0, (len(poses) - 1) / rate)
        return [PoseSequence(poses, rate, (whole,), True, example.person, source)]
    sequences = []
    for tracklet in performer(recording, rate, example.spans):
        end = tracklet.start + (len(tracklet.poses) - 1) / rate
        spans = tuple(
            Span(
                span.label,
                max(span.start, tracklet.start) - tracklet.start,
                min(span.end, end) - tracklet.start,
            )
            for span in example.spans
            if span.label != BACKGROUND and span.start < end and span.end > tracklet.start
        )
        sequences.append(
            PoseSequence(tracklet.poses, rate, spans, False, example.person, source, tracklet.start)
        )
    return sequences

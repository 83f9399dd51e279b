"""Scores events against the truth.

A start is a *hit* if its label is right and it comes between the true start and half a second
after the true end. Each true action is hit at most once, and every other start is *false*.
"""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from skeleton_drivers import Span
from skeleton_drivers.examples import BACKGROUND, UNSURE

GRACE = 0.5


@dataclass(frozen=True, slots=True)
class Outcome:
    """A hit has a `time` and a `truth`, a false event only a time, and a miss only a truth."""

    label: str
    time: float | None
    truth: Span | None


def covers(span: Span, time: float) -> bool:
    return span.start <= time <= span.end + GRACE


def match(starts: Iterable[tuple[str, float]], spans: Sequence[Span]) -> list[Outcome]:
    """Pairs one stream's starts, as labels and rising times, with its true actions."""
    waiting: dict[str, list[Span]] = {}
    for span in sorted(spans, key=lambda span: span.end):
        waiting.setdefault(span.label, []).append(span)
    waiting.pop(BACKGROUND, None)
    unsure = waiting.pop(UNSURE, [])
    outcomes = []
    for label, time in starts:
        truth = next((span for span in waiting.get(label, ()) if covers(span, time)), None)
        if truth is not None:
            waiting[label].remove(truth)
        elif any(covers(span, time) for span in unsure):
            continue
        outcomes.append(Outcome(label, time, truth))
    return outcomes + [Outcome(s.label, None, s) for missed in waiting.values() for s in missed]


@dataclass(frozen=True, slots=True)
class EventScore:
    """`delay` is the median, over hits, of the seconds from the true start to the event."""

    hits: int
    false: int
    missed: int
    delay: float | None

    @classmethod
    def of(cls, outcomes: Iterable[Outcome]) -> "EventScore":
        delays, false, missed = [], 0, 0
        for outcome in outcomes:
            if outcome.time is None:
                missed += 1
            elif outcome.truth is None:
                false += 1
            else:
                delays.append(outcome.time - outcome.truth.start)
        return cls(len(delays), false, missed, statistics.median(delays) if delays else None)

    @property
    def f1(self) -> float:
        return 2 * self.hits / max(2 * self.hits + self.false + self.missed, 1)

    @property
    def precision(self) -> float:
        return self.hits / max(self.hits + self.false, 1)

    @property
    def recall(self) -> float:
        return self.hits / max(self.hits + self.missed, 1)

"""Measures a model: streams go through the live pipeline, and cut clips are classified whole."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean

from recognizer.archive import ALONE, Workers, events_in
from recognizer.core.detector import DEFAULT_SENSITIVITY
from recognizer.core.events import ActionStart
from recognizer.core.model import Model
from recognizer.core.tracklets import only_body
from recognizer.training.scoring import EventScore, Outcome, covers, match
from recognizer.training.training_set import ProgressCallback, labels_of, no_progress, respelt
from skeleton_drivers import Example, InputError
from skeleton_drivers.examples import BACKGROUND, UNSURE

MOST_FOLDS = 10


@dataclass(frozen=True, slots=True)
class ClipResult:
    source: str
    truth: str
    label: str


@dataclass(frozen=True, slots=True)
class StreamResult:
    source: str
    seconds: float
    outcomes: list[Outcome]

    def count_errors(self, label: str | None = None) -> list[int]:
        """For each action that is truly done, or for `label`: events less performances."""
        true = Counter(each.label for each in self.outcomes if each.truth)
        told = Counter(each.label for each in self.outcomes if each.time is not None)
        return [told[name] - count for name, count in true.items() if label in (None, name)]

    def confusions(self) -> Iterator[tuple[str, str]]:
        """True and given labels. A false event during a missed action is one mistake, not two."""
        missed = [each.truth for each in self.outcomes if each.truth and each.time is None]
        hit = [each.truth for each in self.outcomes if each.truth and each.time is not None]
        for outcome in self.outcomes:
            if outcome.time is None:
                continue
            others = (span for span in (*missed, *hit) if span.label != outcome.label)
            truth = outcome.truth or next((s for s in others if covers(s, outcome.time)), None)
            if truth and not outcome.truth and truth in missed:
                missed.remove(truth)
            yield truth.label if truth else BACKGROUND, outcome.label
        yield from ((span.label, BACKGROUND) for span in missed)


@dataclass(frozen=True, slots=True)
class Evaluation:
    """`unknown` labels are in the examples but not in the model, and count as background."""

    clips: list[ClipResult]
    streams: list[StreamResult]
    unknown: tuple[str, ...] = ()

    @property
    def labels(self) -> list[str]:
        named = {name for clip in self.clips for name in (clip.truth, clip.label)}
        return sorted(named | {o.label for stream in self.streams for o in stream.outcomes})

    def accuracy(self, label: str | None = None) -> float | None:
        """Of all clips, or of those that truly are `label`."""
        right = [clip.truth == clip.label for clip in self.clips if label in (None, clip.truth)]
        return sum(right) / len(right) if right else None

    def events(self, label: str | None = None) -> EventScore:
        outcomes = (outcome for stream in self.streams for outcome in stream.outcomes)
        return EventScore.of(outcome for outcome in outcomes if label in (None, outcome.label))

    @property
    def minutes(self) -> float:
        return sum(stream.seconds for stream in self.streams) / 60

    def figures(self, label: str | None = None) -> dict[str, float | None]:
        """Of all labels or of one; only those of clips, or of streams, if that is all there is."""
        found: dict[str, float | None] = {}
        if self.clips:
            found["clips"] = sum(label in (None, clip.truth) for clip in self.clips)
            found["accuracy"] = self.accuracy(label)
        if self.streams:
            score = self.events(label)
            found |= {"hits": score.hits, "false": score.false, "missed": score.missed}
            found["precision"] = score.precision if score.hits + score.false else None
            found["recall"] = score.recall if score.hits + score.missed else None
            found["f1"] = score.f1 if score.hits + score.false + score.missed else None
            found["delay"] = score.delay
            found["false_per_minute"] = score.false / self.minutes if self.minutes else None
            errors = [abs(error) for each in self.streams for error in each.count_errors(label)]
            found["count_error"] = fmean(errors) if errors else None
            found["counted_exactly"] = errors.count(0) / len(errors) if errors else None
        return found

    def confusion(self) -> Counter[tuple[str, str]]:
        """Counts by true and given label. `none` is no action, or no event."""
        counts = Counter((clip.truth, clip.label) for clip in self.clips)
        for stream in self.streams:
            counts.update(stream.confusions())
        return counts


def _result(
    model: Model, scored: Sequence[str], sensitivity: float, example: Example
) -> ClipResult | StreamResult | None:
    recording = only_body(example.recording, example.body)
    if example.label is not None and example.label in scored:
        return ClipResult(recording.source, example.label, model.classify(recording)[0])
    if example.label == UNSURE:
        return None
    events = events_in(recording, model, sensitivity)
    starts = [(event.label, event.time) for event in events if isinstance(event, ActionStart)]
    spans = [span for span in example.spans if span.label in (*scored, UNSURE)]
    return StreamResult(recording.source, recording.seconds, match(starts, spans))


def _gathered(
    results: Sequence[ClipResult | StreamResult | None], unknown: Iterable[str] = ()
) -> Evaluation:
    return Evaluation(
        [result for result in results if isinstance(result, ClipResult)],
        [result for result in results if isinstance(result, StreamResult)],
        tuple(unknown),
    )


def evaluate(
    model: Model,
    examples: Sequence[Example],
    *,
    sensitivity: float = DEFAULT_SENSITIVITY,
    workers: Workers = ALONE,
    progress: ProgressCallback = no_progress,
) -> Evaluation:
    results, examples = [], respelt(examples, model.labels)
    for result in workers.map(partial(_result, model, model.labels, sensitivity), examples):
        results.append(result)
        progress("Evaluating", len(results) / len(examples))
    return _gathered(results, (label for label in labels_of(examples) if label not in model.labels))


def _fold(
    trainer: Callable[[list[Example]], Model],
    examples: Sequence[Example],
    sensitivity: float,
    held_out: list[str],
) -> list[ClipResult | StreamResult | None]:
    """An action that only these people did is unknown to the model, and counts against it."""
    model = trainer([example for example in examples if example.person not in held_out])
    tests = [example for example in examples if example.person in held_out]
    scored = labels_of(tests)
    return [_result(model, scored, sensitivity, example) for example in tests]


def evaluate_by_person(
    trainer: Callable[[list[Example]], Model],
    examples: Sequence[Example],
    *,
    sensitivity: float = DEFAULT_SENSITIVITY,
    workers: Workers = ALONE,
    progress: ProgressCallback = no_progress,
) -> Evaluation:
    """Tests each person on a model trained without them. Many people share `MOST_FOLDS` models."""
    people = sorted({example.person for example in examples if example.person is not None})
    if len(people) < 2:
        raise InputError(
            f"--by-person needs a 'person' column with at least two people; found {len(people)}"
        )
    folds = [people[first::MOST_FOLDS] for first in range(min(len(people), MOST_FOLDS))]
    results = []
    progress("Training and testing", 0)
    for result in workers.map(partial(_fold, trainer, examples, sensitivity), folds):
        results.append(result)
        progress("Training and testing", len(results) / len(folds))
    return _gathered([result for fold in results for result in fold])

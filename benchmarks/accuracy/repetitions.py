"""Counts, progress and form on UI-PRMD's sets of ten, and counts on MHAD and MSRC-12."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.accuracy.trials import quarters
from benchmarks.common import data_set
from recognizer import Recognizer
from recognizer.core.model import Model
from recognizer.training.evaluation import evaluate
from scripts.corpus import labelled
from scripts.everyday.splits import is_test_person
from skeleton_drivers import Example, Recording, Span
from skeleton_drivers.files import read_examples

Train = Callable[[list[Example]], Model]

_MIDDLE = 0.15, 0.85  # of a repetition, in which progress is judged
_TAUGHT = 5  # of a teacher's ten repetitions
_REPEATED = "jump", "jumping_jacks", "bend", "sit_and_stand", "duck", "bow", "kick", "throw"


def _between(recording: Recording, start: float, end: float) -> Recording:
    return recording.part(*np.searchsorted(recording.times - recording.times[0], [start, end]))


def _cut(sets: Sequence[Example]) -> list[Example]:
    return [
        Example(_between(each.recording, span.start, span.end), span.label, person=each.person)
        for each in sets
        for span in each.spans
    ]


def _whole(sets: Sequence[Example]) -> list[Example]:
    """Each set as one take, with no word of where its repetitions are."""
    return [replace(each, label=each.spans[0].label, spans=()) for each in sets]


@cache
def _events(model: Model, example: Example) -> list:
    recognizer = Recognizer(model, decisions=True)
    return [e for frame in example.recording for e in recognizer.push(frame)] + recognizer.stop()


def _exact(model: Model, sets: Sequence[Example]) -> list[bool]:
    return [e == 0 for stream in evaluate(model, sets).streams for e in stream.count_errors()]


def _progress_errors(model: Model, example: Example) -> Iterator[float]:
    decisions = [event for event in _events(model, example) if event.type == "label"]
    for span in example.spans:
        for event in decisions:
            share = (event.time - span.start) / (span.end - span.start)
            if _MIDDLE[0] <= share <= _MIDDLE[1]:
                yield abs(event.progress[span.label] - share)


def _match(model: Model, example: Example, span: Span) -> float:
    """That of the event that lies most within the span; a missed repetition has none, so 0."""
    ends = [e for e in _events(model, example) if e.type == "action.end" and e.label == span.label]
    overlaps = [(min(e.end, span.end) - max(e.start, span.start), e.match) for e in ends]
    overlap, match = max(overlaps, default=(0, 0))
    return match if overlap > 0 else 0


def _aucs(model: Model, good: Sequence[Example], bad: Sequence[Example]) -> Iterator[float]:
    """For each exercise, with the repetitions of all the people together."""
    for label in model.labels:
        pairs = [
            (kind, _match(model, each, span))
            for kind, sets in ((1, good), (0, bad))
            for each in sets
            for span in each.spans
            if span.label == label
        ]
        yield roc_auc_score(*zip(*pairs, strict=True))


def _teachers(train: Train, good: Sequence[Example], bad: Sequence[Example]) -> Iterator[float]:
    for person in sorted({each.person for each in good}):
        own = [each for each in good if each.person == person]
        model = train(_cut([replace(each, spans=each.spans[:_TAUGHT]) for each in own]))
        later = [replace(each, spans=each.spans[_TAUGHT:]) for each in own]
        yield from _aucs(model, later, [each for each in bad if each.person == person])


def exercises(train: Train, development: bool) -> dict[str, float]:
    good, bad = (read_examples(data_set("uiprmd") / f) for f in ("labels.csv", "incorrect.csv"))
    found: dict[str, list[float]] = {}
    for shown, tests in quarters(good, development):
        model = train(shown)
        wrong = [each for each in bad if each.person in {test.person for test in tests}]
        figures = {
            "Sets counted exactly, taught from sets": _exact(model, tests),
            "The same, taught from cut clips": _exact(train(_cut(shown)), tests),
            "The same, taught from whole takes of ten": _exact(train(_whole(shown)), tests),
            "Sets in bad form counted exactly": _exact(model, wrong),
            "`progress`, mean error": [e for test in tests for e in _progress_errors(model, test)],
            "`match`, AUC for strangers": _aucs(model, tests, wrong),
            "`match`, AUC for the teacher": _teachers(train, tests, wrong),
        }
        for name, values in figures.items():
            found.setdefault(name, []).extend(values)
    return {name: fmean(values) for name, values in found.items()}


def shipped_counts(model: Model) -> dict[str, float]:
    """For a build without the test people, against model-labelled repetitions."""
    found = {}
    for name in "mhad", "msrc12":
        sets = [e for e in labelled(data_set(""), name) if is_test_person(name, e.person)]
        result = evaluate(model, [each for each in sets if each.original_class in _REPEATED])
        found[f"`{name}`, counted exactly"] = result.figures()["counted_exactly"]
        found[f"`{name}`, mean error in the count"] = result.figures()["count_error"]
    return found

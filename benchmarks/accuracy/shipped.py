"""The shipped model on people and sensors that it never saw."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from benchmarks.accuracy import trials
from benchmarks.accuracy.trials import even, odd
from benchmarks.common import data_set, examples
from recognizer.archive import events_in
from recognizer.core.model import Model
from recognizer.training.evaluation import Evaluation, evaluate
from scripts.corpus import Labelled, labelled
from scripts.everyday.splits import is_test_person
from skeleton_drivers import Example

Row = tuple[str, Callable[[Model], float], str]
"""A trial's name, its figure for a model, and the figure's format."""

_CHORES = "jacket", "sweep", "wash_hands"


def without_walks(result: Evaluation) -> Evaluation:
    """Much of UTKinect's walking is not labelled."""
    streams = [
        replace(stream, outcomes=[each for each in stream.outcomes if each.label != "walk"])
        for stream in result.streams
    ]
    return replace(result, streams=streams)


@cache
def _labels(model: Model, example: Example) -> list[str]:
    return [e.label for e in events_in(example.recording, model) if e.type == "action.start"]


def _an_hour(counts: Callable[[str], bool], shown: Sequence[Example]) -> Callable[[Model], float]:
    hours = sum(example.recording.seconds for example in shown) / 3600
    return lambda model: sum(counts(name) for e in shown for name in _labels(model, e)) / hours


def _found(label: str, shown: Sequence[Example]) -> Callable[[Model], float]:
    return lambda model: sum(label in _labels(model, example) for example in shown) / len(shown)


def _f1(shown: Sequence[Example], scored: Callable = lambda result: result) -> Callable:
    return lambda model: scored(evaluate(model, shown)).events().f1


def other_labs(development: bool) -> Iterator[Row]:
    """Sets of which no build sees anybody. Their odd people had a part in the design."""
    msr, quiet = trials.msr_for_shipped(), trials.quiet_life()
    groups = {"odd people": odd} if development else {"even people": even, "everybody": list}
    for who, of in groups.items():
        yield f"UTKinect, F1, {who}", _f1(of(trials.utkinect_for_shipped()), without_walks), ".3f"
        yield f"MSR clips, F1, {who}", _f1(of(msr)), ".3f"
        yield f"MSR clips and lookalikes, F1, {who}", _f1(of(msr + trials.msr_lookalikes())), ".3f"
        yield f"Quiet life, false an hour, {who}", _an_hour(bool, of(quiet)), ".1f"


@cache
def _test_people(name: str) -> list[Labelled]:
    return [e for e in labelled(data_set(""), name) if is_test_person(name, e.person)]


def test_people() -> Iterator[Row]:
    """Of the sets that it is built on; for a build that left them out."""
    smartfall = _test_people("smartfall")
    chores = [e for e in smartfall if e.original_class in _CHORES]
    falls = [e for e in smartfall if e.original_class.startswith("fall")]
    drinks = [e for e in smartfall if e.original_class == "drink"]
    upright = [e for e in smartfall if e not in falls]
    upright += [e for name in ("msrc12", "mhad", "uiprmd", "precog") for e in _test_people(name)]
    for name in "utkinect", "msr-action3d", "msr-daily", "cad60", "hdm05":
        upright += [e for e in examples(name) if not (e.label or "").startswith("lie")]

    yield (
        "Chores, false an hour",
        _an_hour(lambda name: name not in ("walk", "bend"), chores),
        ".1f",
    )
    yield f"Falls found, of {len(falls)}", _found("fall", falls), ".3f"
    yield "False falls an hour", _an_hour("fall".__eq__, upright), ".2f"
    yield f"Drinks found, of {len(drinks)}", _found("drink", drinks), ".3f"
    for name in "smartfall", "msrc12", "mhad":
        yield f"`{name}`, F1 on model-labelled spans", _f1(_test_people(name), without_walks), ".3f"

"""Prints the accuracy of `sparse` and of the shipped model. Needs `RECOGNIZER_DATA`."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from benchmarks.accuracy import peer, robustness, trials
from benchmarks.accuracy.trials import Trial, even, odd
from benchmarks.common import SEEDS, data_set, table
from recognizer import load_model
from recognizer.core.model import Model
from recognizer.training.evaluation import Evaluation, evaluate
from recognizer.training.report import figure_table
from recognizer.training.train import train
from scripts import everyday
from skeleton_drivers import Example

parser = argparse.ArgumentParser("python -m benchmarks.accuracy", description=__doc__)
parser.add_argument("--seeds", type=int, default=len(SEEDS), help="how many; the first is shown")
parser.add_argument("--development", action="store_true", help="odd people alone, and no peer")


@cache
def shipped(seed: int) -> Model:
    return everyday.build(_shipped_data(), seed) if seed else load_model(everyday.NAME)


def _shipped_data() -> list[Example]:
    return everyday.real_examples(data_set(""))


def ours(trial: Trial, seed: int) -> Evaluation:
    results = [
        evaluate(train(shown, seed=seed, either_hand=trial.either_hand), tests)
        for shown, tests in trial.folds
    ]
    return Evaluation(
        [clip for result in results for clip in result.clips],
        [stream for result in results for stream in result.streams],
    )


def without_walks(result: Evaluation) -> Evaluation:
    """Much of UTKinect's walking is not labelled."""
    streams = [
        replace(stream, outcomes=[each for each in stream.outcomes if each.label != "walk"])
        for stream in result.streams
    ]
    return replace(result, streams=streams)


def _spread(figures: Sequence[float], digits: int) -> str:
    first, low, high = (f"{f:.{digits}f}" for f in (figures[0], min(figures), max(figures)))
    return f"{first} ({low}–{high})" if len(figures) > 1 else first


def f1(results: Sequence[Evaluation]) -> str:
    scores = [result.events() for result in results]
    return f"{_spread([score.f1 for score in scores], 3)} at {scores[0].delay or 0:.2f} s"


def false_rate(results: Sequence[Evaluation]) -> str:
    return _spread([result.events().false / result.minutes for result in results], 2)


def percent(results: Sequence[Evaluation]) -> str:
    return _spread([100 * result.accuracy() for result in results], 1)


def _shipped_rows(
    name: str, tests: list[Example], show: Callable, scored: Callable, options: argparse.Namespace
) -> Iterator[list[str]]:
    groups = {"odd people": odd(tests)}
    if not options.development:
        groups = {"everybody": tests, "even people": even(tests)}
        rival = scored(peer.on_streams([(_shipped_data(), tests)], either_hand=True))
    for who, group in groups.items():
        results = [scored(evaluate(shipped(seed), group)) for seed in range(options.seeds)]
        row = [f"{name}, {who}", show(results)]
        if not options.development:
            sources = {example.recording.source for example in group}
            row.append(show([Evaluation([], [s for s in rival.streams if s.source in sources])]))
        yield row


def _trial_rows(
    shown: list[Trial], show: Callable, rival: Callable, options: argparse.Namespace
) -> Iterator[list[str]]:
    for trial in shown:
        row = [trial.name, show([ours(trial, seed) for seed in range(options.seeds)])]
        yield row if options.development else [*row, show([rival(trial.folds)])]


def _headings(options: argparse.Namespace) -> list[str]:
    return ["Trial", "`sparse`", "MiniRocket"][: 2 if options.development else 3]


def report_shipped(options: argparse.Namespace) -> None:
    tests = trials.utkinect_for_shipped()
    rows = [
        *_shipped_rows("Event F1 on UTKinect", tests, f1, without_walks, options),
        *_shipped_rows("False events a minute", trials.quiet_life(), false_rate, _same, options),
    ]
    table("The shipped model", _headings(options), rows)
    result = without_walks(evaluate(shipped(0), odd(tests) if options.development else tests))
    table("Its labels on UTKinect", *figure_table(result))
    table("And on the MSR sets", *figure_table(evaluate(shipped(0), trials.msr_for_shipped())))


def _same(result: Evaluation) -> Evaluation:
    return result


def report_streams(options: argparse.Namespace) -> None:
    rows = _trial_rows(trials.streams(options.development), f1, peer.on_streams, options)
    table("Streams: event F1 and delay", _headings(options), rows)


def report_clips(options: argparse.Namespace) -> None:
    rows = _trial_rows(trials.clips(options.development), percent, peer.on_clips, options)
    table("Cut clips: accuracy, %", _headings(options), rows)


def report_robustness(options: argparse.Namespace) -> None:
    folds = [trials.strangers(name, options.development)[0] for name in ("precog", "utkinect")]
    models = [(train(shown), tests) for shown, tests in folds]
    unseen = (odd if options.development else even)(trials.utkinect_for_shipped())
    rows = (
        [name]
        + [f"{evaluate(model, [*map(change, tests)]).events().f1:.3f}" for model, tests in models]
        + [f"{without_walks(evaluate(shipped(0), [*map(change, unseen)])).events().f1:.3f}"]
        for name, change in robustness.CHANGES.items()
    )
    table("Robustness: event F1", ["Change", "PRECOG", "UTKinect", "Shipped on UTKinect"], rows)


PARTS = {
    "shipped": report_shipped,
    "streams": report_streams,
    "clips": report_clips,
    "robustness": report_robustness,
}

if __name__ == "__main__":
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    arguments = parser.parse_args()
    for part in arguments.only:
        PARTS[part](arguments)

"""Prints the accuracy of the default method and of the shipped model. Needs `RECOGNIZER_DATA`."""

import argparse
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial

from benchmarks.accuracy import gestures, peer, repetitions, robustness, shipped, trials
from benchmarks.accuracy.shipped import without_walks
from benchmarks.accuracy.trials import Trial, even, odd
from benchmarks.common import SEEDS, data_set, table
from recognizer import load_model
from recognizer.core.model import Model
from recognizer.methods import DEFAULT_METHOD
from recognizer.training.evaluation import Evaluation, evaluate
from recognizer.training.report import figure_table
from recognizer.training.train import train

parser = argparse.ArgumentParser("python -m benchmarks.accuracy", description=__doc__)
parser.add_argument("--seeds", type=int, default=len(SEEDS), help="how many; the first is shown")
parser.add_argument("--development", action="store_true", help="no test people, and no peers")
parser.add_argument("--no-peers", action="store_true")
parser.add_argument("--method", default=DEFAULT_METHOD, help="of the taught models")
parser.add_argument(
    "--held-out",
    metavar="FILE",
    help="a build of the shipped model with --no-test-people; else one is made, which takes long",
)


@cache
def held_out(file: str | None) -> Model:
    """Taught models take their network from it, so that no figure rests on its own test people."""
    if file:
        return load_model(file)
    from scripts.everyday.build import build  # needs PyTorch

    return build(data_set(""), test_people=False)


def trainers(options: argparse.Namespace, **more: object) -> list[Callable]:
    """One for each seed."""
    given = {"method": options.method, "pretrained": held_out(options.held_out), **more}
    return [partial(train, seed=seed, **given) for seed in range(options.seeds)]


def ours(trial: Trial, trainer: Callable) -> Evaluation:
    results = [evaluate(trainer(shown), tests) for shown, tests in trial.folds]
    return Evaluation(
        [clip for result in results for clip in result.clips],
        [stream for result in results for stream in result.streams],
    )


def _spread(figures: Sequence[float], digits: int = 3) -> str:
    first, low, high = (f"{f:.{digits}f}" for f in (figures[0], min(figures), max(figures)))
    return f"{first} ({low}–{high})" if len(figures) > 1 else first


def f1(results: Sequence[Evaluation]) -> str:
    scores = [result.events() for result in results]
    return f"{_spread([score.f1 for score in scores])} at {scores[0].delay or 0:.2f} s"


def percent(results: Sequence[Evaluation]) -> str:
    return _spread([100 * result.accuracy() for result in results], 1)


def _report_trials(
    title: str, shown: list[Trial], show: Callable, peers: dict, options: argparse.Namespace
) -> None:
    peers = {} if options.development or options.no_peers else peers
    rows = (
        [trial.name]
        + [show([ours(trial, t) for t in trainers(options, either_hand=trial.either_hand)])]
        + [show([rival(trial.folds)]) for rival in peers.values()]
        for trial in shown
    )
    table(title, ["Trial", f"`{options.method}`", *peers], rows)


def _rows(model: Model, rows: Iterable[shipped.Row]) -> Iterator[list[str]]:
    return ([name, format(figure(model), form)] for name, figure, form in rows)


def report_shipped(options: argparse.Namespace) -> None:
    model, headings = load_model(), ["Trial", "Figure"]
    table("The shipped model", headings, _rows(model, shipped.other_labs(options.development)))
    if not options.development:
        rows = _rows(held_out(options.held_out), shipped.test_people())
        table("A build without the test people", headings, rows)
    of = odd if options.development else list
    result = without_walks(evaluate(model, of(trials.utkinect_for_shipped())))
    table("Its labels on UTKinect", *figure_table(result))
    table("And on the MSR sets", *figure_table(evaluate(model, of(trials.msr_for_shipped()))))


def report_streams(options: argparse.Namespace) -> None:
    shown, peers = trials.streams(options.development), {"MiniRocket": peer.on_streams}
    _report_trials("Streams: event F1 and delay", shown, f1, peers, options)


def _stgcn(folds: Sequence[trials.Fold]) -> Evaluation:
    from benchmarks.accuracy import stgcn  # needs PyTorch

    return stgcn.on_clips(folds)


def report_clips(options: argparse.Namespace) -> None:
    shown, peers = (
        trials.clips(options.development),
        {"MiniRocket": peer.on_clips, "ST-GCN": _stgcn},
    )
    _report_trials("Cut clips: accuracy, %", shown, percent, peers, options)


def report_gestures(options: argparse.Namespace) -> None:
    rates = zip(*(gestures.rates(t, options.development) for t in trainers(options)), strict=True)
    names = "The teacher's last take", "Strangers", "The teacher's other gestures"
    table(
        "One taught gesture", ["It fires on", "Share"], zip(names, map(_spread, rates), strict=True)
    )


def report_repetitions(options: argparse.Namespace) -> None:
    runs = [
        repetitions.exercises(t, options.development) for t in trainers(options, either_hand=True)
    ]
    rows = [[name, _spread([run[name] for run in runs])] for name in runs[0]]
    if not options.development:
        counts = repetitions.shipped_counts(held_out(options.held_out))
        rows += [[name, _spread([figure])] for name, figure in counts.items()]
    table("Repetitions, progress and form", ["Trial", "Figure"], rows)


def report_robustness(options: argparse.Namespace) -> None:
    folds = [trials.strangers(name, options.development)[0] for name in ("precog", "utkinect")]
    models, everyday = (
        [(trainers(options)[0](shown), tests) for shown, tests in folds],
        load_model(),
    )
    unseen = (odd if options.development else even)(trials.utkinect_for_shipped())
    rows = (
        [name]
        + [f"{evaluate(model, [*map(change, tests)]).events().f1:.3f}" for model, tests in models]
        + [f"{without_walks(evaluate(everyday, [*map(change, unseen)])).events().f1:.3f}"]
        for name, change in robustness.CHANGES.items()
    )
    table("Robustness: event F1", ["Change", "PRECOG", "UTKinect", "Shipped on UTKinect"], rows)


PARTS = {
    "shipped": report_shipped,
    "streams": report_streams,
    "clips": report_clips,
    "gestures": report_gestures,
    "repetitions": report_repetitions,
    "robustness": report_robustness,
}

if __name__ == "__main__":
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    arguments = parser.parse_args()
    for part in arguments.only:
        PARTS[part](arguments)

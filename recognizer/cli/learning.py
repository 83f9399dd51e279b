"""Commands that make and measure models."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from recognizer.cli import options
from recognizer.cli.destination import Kind, check_destination
from recognizer.cli.files import with_hints
from recognizer.cli.output import print_json, print_table, printable, progress_bar
from recognizer.methods import DEFAULT_METHOD, METHODS
from skeleton_drivers import Example, InputError
from skeleton_drivers.files import NO_HINTS, Hints, read_examples
from skeleton_models import DEFAULT

_TRAINING = "Training"

Labels = Annotated[
    Path,
    typer.Argument(
        metavar="LABELS",
        help="A labels file, a folder with a subfolder of clips for each label, or a data set.",
    ),
]
People = Annotated[
    str | None, typer.Option(metavar="A,B,...", help="Use only these people's examples.")
]
MethodName = Annotated[
    str,
    typer.Option("--method", metavar="NAME", help=", ".join(METHODS), rich_help_panel=_TRAINING),
]
EitherHand = Annotated[
    bool,
    typer.Option(
        "--either-hand", help="A mirror image has the same label.", rich_help_panel=_TRAINING
    ),
]
Seed = Annotated[
    int, typer.Option(help="The same seed gives the same model.", rich_help_panel=_TRAINING)
]
Assignments = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="NAME=VALUE", help="A parameter of the method.", rich_help_panel=_TRAINING
    ),
]


@with_hints
def train(
    labels: Labels,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="M", help="The model file to write.")
    ],
    extend: Annotated[
        str | None, typer.Option(metavar="M", help="Add the labels to this model's.")
    ] = None,
    max_false_per_hour: Annotated[
        float | None,
        typer.Option(metavar="N", help="Set thresholds from the recordings labelled 'none'."),
    ] = None,
    people: People = None,
    method: MethodName = DEFAULT_METHOD,
    either_hand: EitherHand = False,
    seed: Seed = 0,
    assignments: Assignments = None,
    json: options.Json = False,
    hints: Hints = NO_HINTS,
) -> None:
    """Make a model from cut clips or labelled streams."""
    from recognizer.storage import SUFFIX, describe, load_model, save_model
    from recognizer.storage.files import find_model
    from recognizer.training.train import train as train_model

    if output.name in ("", ".."):
        raise InputError(f"{output} is a folder; give the model a name, as in {output / 'mine'}")
    if output.suffix != SUFFIX:
        output = Path(f"{output}{SUFFIX}")
    base = None if extend is None else find_model(extend)
    check_destination(output, Kind.MODEL, [labels, base])
    output.parent.mkdir(parents=True, exist_ok=True)
    with progress_bar() as progress:
        progress("Reading", 0)
        model = train_model(
            _examples(labels, people, hints),
            name=output.stem,
            method=method,
            seed=seed,
            either_hand=either_hand,
            extend=None if base is None else load_model(base),
            max_false_per_hour=max_false_per_hour,
            settings=_settings(assignments),
            progress=progress,
        )
    save_model(model, output)
    if json:
        print_json({"output": str(output), **describe(model)})
        return
    counts = model.about["examples"]
    rows = zip(model.labels, model.thresholds, strict=True)
    print_table(
        ("Label", "Examples", "Threshold"),
        [(label, counts.get(label, "–"), f"{threshold:.2f}") for label, threshold in rows],
    )
    for warning in model.about["warnings"]:
        print(printable(f"warning: {warning}"), file=sys.stderr)
    print(printable(f"Wrote {output}"))


@with_hints
def evaluate(
    labels: Labels,
    model: Annotated[
        str | None, typer.Option(metavar="M", help=f"The model to test; by default {DEFAULT}.")
    ] = None,
    by_person: Annotated[
        bool, typer.Option("--by-person", help="Train and test, with each person held out.")
    ] = False,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Write figures, confusions and timelines."),
    ] = None,
    people: People = None,
    sensitivity: options.Sensitivity = 0.5,
    method: MethodName = DEFAULT_METHOD,
    either_hand: EitherHand = False,
    seed: Seed = 0,
    assignments: Assignments = None,
    jobs: options.Jobs = 1,
    cluster: options.Cluster = None,
    json: options.Json = False,
    hints: Hints = NO_HINTS,
) -> None:
    """Measure accuracy on cut clips, and event F1, delay and false events on streams."""
    from recognizer.archive import Workers
    from recognizer.storage import load_model, write_whole
    from recognizer.training import evaluation
    from recognizer.training.report import figure_table, report_page
    from recognizer.training.train import train as train_model

    if by_person and model is not None:
        raise InputError("give either --model or --by-person, which trains models of its own")
    if not by_person and (method != DEFAULT_METHOD or either_hand or seed or assignments):
        raise InputError("--method, --either-hand, --seed and --set apply only with --by-person")
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{report}: the report's name must end in .html")
    if report:
        check_destination(report, Kind.PAGE, [labels])
        report.parent.mkdir(parents=True, exist_ok=True)
    if by_person:
        settings = _settings(assignments)
        trainer = partial(
            train_model, method=method, seed=seed, either_hand=either_hand, settings=settings
        )
        measure = partial(evaluation.evaluate_by_person, trainer)
    else:
        measure = partial(evaluation.evaluate, load_model(model or DEFAULT))
    with progress_bar() as progress:
        progress("Reading", 0)
        examples, workers = _examples(labels, people, hints), Workers(jobs, cluster)
        result = measure(examples, sensitivity=sensitivity, workers=workers, progress=progress)

    if result.unknown:
        unknown = ", ".join(result.unknown)
        print(f"warning: not in the model, so counted as background: {unknown}", file=sys.stderr)
    if json:
        by_label = {label: result.figures(label) for label in result.labels}
        print_json({**result.figures(), "labels": by_label})
    else:
        print_table(*figure_table(result))
    if report:
        title = f"{'Each person held out' if by_person else model or DEFAULT} on {labels}"
        write_whole(report, report_page(result, title).encode(errors="replace"))


def _examples(labels: Path, people: str | None, hints: Hints) -> list[Example]:
    examples = read_examples(labels, hints)
    if people is None:
        return examples
    wanted = {person.strip().casefold() for person in people.split(",")}
    known = {example.person for example in examples if example.person is not None}
    if missing := sorted(wanted - {person.casefold() for person in known}):
        listed = ", ".join(sorted(known)) or "no people"
        raise InputError(f"{labels} has no person {missing[0]!r}; it names {listed}")
    return [example for example in examples if (example.person or "").casefold() in wanted]


def _settings(assignments: list[str] | None) -> dict[str, str]:
    settings = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not {assignment!r}")
        settings[name.strip()] = value.strip()
    return settings

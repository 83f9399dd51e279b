"""Commands that recognise stored recordings, with no sockets."""

import csv
import sys
from collections.abc import Iterable
from typing import Annotated

import typer

from recognizer.cli import options
from recognizer.cli.files import with_hints
from recognizer.cli.output import print_json, print_message, printable, progress_bar
from recognizer.core.events import ActionEnd, Event
from recognizer.service.messages import Stamper
from skeleton_drivers import InputError
from skeleton_drivers.files import NO_HINTS, Hints
from skeleton_models import DEFAULT

Files = Annotated[list[str], typer.Argument(metavar="FILE...", help="Recordings in any format.")]

_COLUMNS = "source", "body", "label", "start", "end", "duration", "confidence", "reason"


@with_hints
def label(
    files: Files,
    model: options.ModelName = DEFAULT,
    json: options.Json = False,
    as_csv: Annotated[
        bool, typer.Option("--csv", help="Print a row for each action, for a spreadsheet.")
    ] = False,
    sensitivity: options.Sensitivity = 0.5,
    zone: options.ZoneText = None,
    single_person: options.SinglePerson = False,
    mirror: options.Mirror = False,
    jobs: options.Jobs = 1,
    cluster: options.Cluster = None,
    hints: Hints = NO_HINTS,
) -> None:
    """Print the actions in recordings, as fast as possible."""
    from recognizer.archive import Workers, label_files
    from recognizer.storage import load_model

    if json and as_csv:
        raise InputError("give either --json or --csv, not both")
    labelled = label_files(
        files,
        load_model(model),
        sensitivity=sensitivity,
        following=options.following(zone, single_person, mirror),
        hints=hints,
        workers=Workers(jobs, cluster),
    )
    stamper = Stamper()
    if as_csv:
        print(",".join(_COLUMNS))
    with progress_bar(shown=not sys.stdout.isatty()) as progress:
        for done, events in enumerate(labelled, 1):
            progress("Labelling", done / len(files))
            if as_csv:
                _print_rows(events)
                continue
            for event in events:
                print_message(stamper.message(event).fields, json)


def _print_rows(events: Iterable[Event]) -> None:
    csv.writer(sys.stdout, lineterminator="\n").writerows(
        (
            _as_text(end.source),
            end.body,
            _as_text(end.label),
            *(f"{seconds:.3f}" for seconds in (end.start, end.end, end.end - end.start)),
            end.confidence,
            end.reason,
        )
        for end in events
        if isinstance(end, ActionEnd)
    )


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


@with_hints
def classify(
    files: Files,
    model: options.ModelName = DEFAULT,
    json: options.Json = False,
    jobs: options.Jobs = 1,
    cluster: options.Cluster = None,
    hints: Hints = NO_HINTS,
) -> None:
    """Print one label for each whole clip."""
    from recognizer.archive import Workers, classify_files
    from recognizer.storage import load_model

    found = classify_files(files, load_model(model), hints=hints, workers=Workers(jobs, cluster))
    with progress_bar(shown=not sys.stdout.isatty()) as progress:
        for done, (file, (name, confidence)) in enumerate(zip(files, found, strict=True), 1):
            progress("Classifying", done / len(files))
            if json:
                print_json({"source": file, "label": name, "confidence": round(confidence, 4)})
            else:
                print(printable(f"{file}  {name}  {confidence:.0%}"))

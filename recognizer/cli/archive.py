"""Commands that recognise stored recordings, with no sockets."""

import csv
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from recognizer.cli import options
from recognizer.cli.compiling import compiling_ahead
from recognizer.cli.destination import Kind, check_destination
from recognizer.cli.files import with_hints
from recognizer.cli.output import print_json, print_messages, printable, progress_bar
from recognizer.core.events import ActionEnd, ActionStart, PostureChange
from recognizer.service.messages import Stamper
from skeleton_drivers import InputError, Span
from skeleton_drivers.files import NO_HINTS, Hints, elan
from skeleton_drivers.files.clock import local_time
from skeleton_drivers.files.spreadsheets import id_cell, text_cell
from skeleton_models import DEFAULT

if TYPE_CHECKING:
    from recognizer.archive import Labelled

Files = Annotated[list[str], typer.Argument(metavar="FILE...", help="Recordings in any format.")]


def _clock(end: ActionEnd, found: "Labelled") -> str:
    return "" if found.started is None else local_time(found.started + end.start)


# The columns of `--csv`. Those that a labels file has keep their meaning there.
_COLUMNS: dict[str, Callable[[ActionEnd, "Labelled"], object]] = {
    "source": lambda end, _: text_cell(end.source),
    "body": lambda end, _: end.body,
    "label": lambda end, _: text_cell(end.label),
    "start": lambda end, _: f"{end.start:.3f}",
    "end": lambda end, _: f"{end.end:.3f}",
    "duration": lambda end, _: f"{end.end - end.start:.3f}",
    "confidence": lambda end, _: end.confidence,
    "reason": lambda end, _: end.reason,
    "clock": _clock,
    "body_id": lambda end, found: id_cell(found.ids[end.body]),
    "count": lambda end, _: end.count,
    "match": lambda end, _: end.match,
    "extent": lambda end, _: end.extent,
}


@with_hints
def label(
    files: Files,
    model: options.ModelName = DEFAULT,
    json: options.Json = False,
    as_csv: Annotated[
        bool, typer.Option("--csv", help="Print a row for each action, for a spreadsheet.")
    ] = False,
    eaf: Annotated[
        Path | None, typer.Option(metavar="OUT.eaf", help="Also write an ELAN file of the actions.")
    ] = None,
    overwrite: options.Overwrite = False,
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
    if eaf:
        if len(files) > 1 or eaf.suffix.lower() != elan.SUFFIX:
            raise InputError("--eaf takes a name that ends in .eaf, and one recording at a time")
        check_destination(eaf, Kind.ELAN, files, overwrite=overwrite)
    labelled = label_files(
        files,
        load_model(model),
        sensitivity=sensitivity,
        following=options.following(zone, single_person, mirror),
        hints=hints,
        workers=Workers(jobs, cluster),
    )
    stamper, table = Stamper(), csv.writer(sys.stdout, lineterminator="\n")
    printed = (ActionStart, ActionEnd, PostureChange) if json else (ActionStart, ActionEnd)
    if as_csv:
        table.writerow(_COLUMNS)
    with compiling_ahead(), progress_bar(shown=not sys.stdout.isatty()) as progress:
        for done, found in enumerate(labelled, 1):
            progress("Labelling", done / len(files))
            ends = [event for event in found.events if isinstance(event, ActionEnd)]
            if eaf:
                spans = [(found.ids[e.body], Span(e.label, e.start, e.end)) for e in ends]
                elan.write_elan(eaf, Path(files[0]), spans)
            if as_csv:
                table.writerows([cell(end, found) for cell in _COLUMNS.values()] for end in ends)
                continue
            messages = []
            for event in (event for event in found.events if isinstance(event, printed)):
                message, own = stamper.message(event).fields, found.ids[event.body]
                if not json and own != event.body:
                    message = {**message, "body": f"{event.body} (id {own})"}
                messages.append(message)
            print_messages(messages, json)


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

"""The command that adds up a study's event logs and recordings."""

import csv
import sys
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import typer

from recognizer.cli import options
from recognizer.cli.destination import Kind, check_destination
from recognizer.cli.files import with_hints
from recognizer.cli.output import print_table, printable, progress_bar
from skeleton_drivers import InputError
from skeleton_drivers.files import NO_HINTS, Hints
from skeleton_models import DEFAULT


def _time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"--timezone takes a name such as Europe/Berlin, not {name!r}") from None


@with_hints
def summary(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help="Recordings, or event logs, whose rotated files are read too."
        ),
    ],
    by: Annotated[
        Literal["day", "hour"] | None, typer.Option(help="A row for each day, or for each hour.")
    ] = None,
    as_csv: Annotated[
        bool, typer.Option("--csv", help="Print rows for a spreadsheet, by default for each hour.")
    ] = False,
    report: Annotated[
        Path | None,
        typer.Option("--report", "--html", metavar="OUT.html", help="Also write a page of plots."),
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Such as Europe/Berlin. By default this computer's."),
    ] = None,
    model: options.ModelName = DEFAULT,
    sensitivity: options.Sensitivity = 0.5,
    zone: options.ZoneText = None,
    single_person: options.SinglePerson = False,
    mirror: options.Mirror = False,
    jobs: options.Jobs = 1,
    hints: Hints = NO_HINTS,
) -> None:
    """Count actions and the time in each posture, by day and hour."""
    from recognizer.summary import history, tables
    from recognizer.summary.totals import totals_of

    clock = _time_zone(timezone) if timezone else None
    logs = history.with_rotated(filter(history.is_log, files))
    recordings = [*{path.resolve(): path for path in files if not history.is_log(path)}.values()]
    if report:
        check_destination(report, Kind.PAGE, [*logs, *recordings, model])
    read = list(map(history.read_log, logs))
    if recordings:
        from recognizer.archive import Workers, label_files
        from recognizer.storage import load_model

        labelled = label_files(
            [*map(str, recordings)],
            load_model(model),
            sensitivity=sensitivity,
            following=options.following(zone, single_person, mirror),
            hints=hints,
            workers=Workers(jobs),
        )
        with progress_bar() as progress:
            for done, found in enumerate(labelled, 1):
                read.append(history.table_of(found.events, found.started))
                progress("Labelling", done / len(recordings))
    totals = totals_of(history.joined(read), clock)

    if report:
        from recognizer.summary.report import summary_page
        from skeleton_drivers.drafts import replacing

        title = "Summary of " + printable(files[0].name) + " and more" * (len(files) > 1)
        with replacing(report) as draft:
            draft.write_text(summary_page(totals, title, timezone or "local time"), "utf-8")
    keys = tables.BY_DAY if by == "day" else tables.BY_HOUR
    if as_csv:
        csv.writer(sys.stdout, lineterminator="\n").writerows(tables.spreadsheet(totals, keys))
        return
    for each in [keys] if by else [tables.BY_DAY, tables.BY_HOUR_OF_DAY]:
        headings, rows = tables.readable(totals, each)
        print_table([*map(printable, headings)], rows)

"""Totals as rows of text, for a terminal, a web page or a spreadsheet."""

from collections.abc import Iterator

from recognizer.summary.totals import HOUR, POSTURES, Totals
from skeleton_drivers.files.spreadsheets import text_cell

BY_DAY, BY_HOUR, BY_HOUR_OF_DAY = ("day",), HOUR, ("hour",)


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _name(keys: tuple[str, ...], group: tuple[object, ...]) -> str:
    if group[0] is None:
        return "no date"
    return " ".join(
        f"{x:02}:00" if key == "hour" else str(x) for key, x in zip(keys, group, strict=True)
    )


def readable(totals: Totals, keys: tuple[str, ...]) -> tuple[list[str], list[list[str]]]:
    """Headings and rows, with times as hours, minutes and seconds."""
    rows = [
        [_name(keys, group), *map(duration, seconds), *map(str, counts)]
        for group, seconds, counts in totals.by(*keys)
    ]
    return ["Day" if keys == BY_DAY else "Hour", *POSTURES, *totals.labels], rows


def spreadsheet(totals: Totals, keys: tuple[str, ...]) -> Iterator[list[object]]:
    """A header, and a row for each source and period."""
    counted = [text_cell(f"{label}_count") for label in totals.labels]
    yield [*keys, "source", *(f"{posture}_seconds" for posture in POSTURES), *counted]
    for (*period, source), seconds, counts in totals.by(*keys, "source"):
        yield [*period, text_cell(str(source)), *(f"{each:.1f}" for each in seconds), *counts]

"""Labels files: `file,label,start,end,person,body`, as people type or spreadsheets save them."""

import csv
import io
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from skeleton_drivers.errors import InputError
from skeleton_drivers.examples import BACKGROUND, Example, Span, check_label
from skeleton_drivers.files import elan
from skeleton_drivers.files.cells import UNITS_ROW, opening_lines, split
from skeleton_drivers.files.formats import read_recording
from skeleton_drivers.files.hints import Hints
from skeleton_drivers.files.names import squashed
from skeleton_drivers.files.spreadsheets import cell_id, cell_text
from skeleton_drivers.files.text import read_text
from skeleton_drivers.recording import Recording

_SECONDS = r"(time)?(in)?(s|secs?|seconds)?"
_HEADINGS = {
    "file": r"file(name|path)?|path|recording|clip|source",
    "label": r"label|action|activity|gesture|class",
    "start": rf"(start|begin|from|onset){_SECONDS}",
    "end": rf"(end|stop|to|offset){_SECONDS}",
    "person": r"(person|subject|participant|actor)(id)?",
    "body": r"body(number|no)?",
    "bodyid": r"(body|tracking|bodytracking)id",
    "confidence": r"confidence",
}
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?\+?((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(?:s|sec)?")
_HEADER_CHARACTERS = 2**16
_MOST_IDS_SHOWN = 6
_OVERRUN = 1.0  # seconds by which a span may outlast its recording, as when rounded up


@dataclass(frozen=True, slots=True)
class _Row:
    """
    Attributes:
        where: Its line or annotation, for a message.
        body: The recording's own id.
        number: In a file that `label` wrote, the number that its events gave the body.
    """

    where: str
    file: Path
    resolved: Path
    label: str
    person: str
    span: tuple[float, float] | None
    body: int | None = None
    number: int | None = None


def tidy(text: str) -> str:
    """Without stray spaces, and with each accented or full-width letter spelled one way."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("\u200b", "").split())


def one_spelling(names: Iterable[str]) -> dict[str, str]:
    """For each name, the commonest of the spellings that differ from it only by case."""
    counts = Counter(names)
    chosen = {BACKGROUND: BACKGROUND}
    for name in sorted(counts, key=lambda name: (-counts[name], not name.islower(), name)):
        chosen.setdefault(name.casefold(), name)
    return {name: chosen[name.casefold()] for name in counts}


def _header(path: Path, lines: list[str]) -> tuple[int, str, dict[str, int], int]:
    """Its index, the separator, the column of each field that it has, and its width."""
    for index, separator, cells in opening_lines(lines):
        names = [squashed(cell) for cell in cells]
        columns: dict[str, int] = {}
        for field, pattern in _HEADINGS.items():
            found = [at for at, name in enumerate(names) if name == field]
            found = found or [at for at, name in enumerate(names) if re.fullmatch(pattern, name)]
            if len(found) > 1:
                raise InputError(f"{path}, line {index + 1}: two columns give the {field}")
            columns |= {field: found[0]} if found else {}
        if not {"file", "label"} <= set(columns):
            continue
        timed = any(re.search("^start|^end|^begin|start$|duration", name) for name in names)
        if (timed or "start" in columns or "end" in columns) and not {"start", "end"} <= {*columns}:
            raise InputError(
                f"{path}, line {index + 1}: spans need the columns `start` and `end`, in seconds; "
                f"the header is {cells}"
            )
        return index, separator, columns, len(cells)
    raise InputError(f"{path} is not a labels file: it has no header file,label,start,end,person")


def _seconds(text: str, field: str, decimal_point: bool) -> float:
    """From `75.5`, `75,5` or `1:15.5`. Where a file has decimal points, `1,234` is thousands."""
    plain = tidy(text).lower().replace(" ", "")
    if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+,\d+", plain):
        plain = plain.replace(".", "")
    elif decimal_point and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?", plain):
        plain = plain.replace(",", "")
    if not (time := _TIME.fullmatch(plain.replace(",", "."))):
        raise InputError(
            f"expected the {field} in seconds from the recording's first frame, not {text[:40]!r}"
        )
    hours, minutes, seconds = (float(part or 0) for part in time.groups())
    return hours * 3600 + minutes * 60 + seconds


def _finder(folder: Path, or_here: bool) -> Callable[[str], Path]:
    """Finds a file as Windows and macOS do, whatever the slashes, letter case or accents."""

    @cache
    def listing(parent: Path) -> dict[str, Path]:
        return {tidy(path.name).casefold(): path for path in parent.glob("*")}

    @cache
    def find(name: str) -> Path:
        path = folder
        for part in Path(name.replace("\\", "/")).parts:
            exact = path / part
            path = exact if exact.exists() else listing(path).get(tidy(part).casefold(), exact)
        # `label` names files as it was given them, from the folder in which it ran.
        return Path(name) if or_here and not path.exists() and Path(name).exists() else path

    return find


def _row(
    line: int, cells: dict[str, str], find: Callable[[str], Path], point: bool, numbered: bool
) -> _Row:
    for field in ("file", "label"):
        if not cells[field]:
            raise InputError(f"the {field} is empty")
    if not cells["file"].isprintable():
        raise InputError(f"{cells['file'][:80]!r} is not the name of a file")
    span = None
    if cells["start"] or cells["end"]:
        start, end = (_seconds(cells[field], field, point) for field in ("start", "end"))
        if not start < end:
            raise InputError(f"the end, {end:g}, is not after the start, {start:g}")
        span = start, end
    person = re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", tidy(cells["person"]))
    file = find(cells["file"])
    label, body, own = (
        check_label(tidy(cells["label"])),
        cell_id(cells["body"]),
        cell_id(cells["bodyid"]),
    )
    body, number = (own, body) if numbered or body is None else (body, None)
    return _Row(
        f"line {line}", file, Path(os.path.realpath(file)), label, person, span, body, number
    )


def _rows(path: Path) -> Iterator[_Row]:
    lines = read_text(path).split("\n")
    index, separator, columns, width = _header(path, lines)
    body = "\n".join(lines[index + 1 :])
    times = [columns[field] for field in ("start", "end") if field in columns]
    split_rows = (split(line, separator) for line in lines[index + 1 :])
    decimal_point = any(
        "." in cell for row in split_rows for at in times for cell in row[at : at + 1]
    )
    numbered = "body" in columns and bool({"bodyid", "confidence"} & {*columns})
    find = _finder(path.parent, or_here=numbered)
    reader = csv.reader(io.StringIO(body), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            row = [cell_text(cell.strip()) for cell in row]
            if not any(row) or (row[0].startswith("#") and not find(row[0]).exists()):
                continue
            if reader.line_num == 1 and UNITS_ROW.fullmatch(" ".join(row)):
                continue
            if any(row[width:]):
                raise InputError(f"there are more cells than the header's {width}")
            cells = defaultdict(str, {f: row[at] for f, at in columns.items() if at < len(row)})
            yield _row(index + 1 + reader.line_num, cells, find, decimal_point, numbered)
    except (ValueError, OSError, csv.Error) as error:
        raise InputError(f"{path}, line {index + 1 + reader.line_num}: {error}") from None


def _elan_rows(path: Path) -> Iterator[_Row]:
    file, annotations = elan.read_elan(path)
    resolved = Path(os.path.realpath(file))
    for each in annotations:
        where, span = f"tier {each.tier!r} at {each.span.start:g} s", each.span
        try:
            label = check_label(tidy(span.label))
        except InputError as error:
            raise InputError(f"{path}, {where}: {error}") from None
        yield _Row(
            where, file, resolved, label, tidy(each.person), (span.start, span.end), each.body
        )
    if not annotations:
        yield _Row("which has no annotations", file, resolved, BACKGROUND, "", None)


def _span(row: _Row, recording: Recording) -> Span:
    length = float(recording.times[-1] - recording.times[0])
    start, end = row.span or (0.0, length)
    if start >= length or end > length + _OVERRUN:
        raise InputError(
            f"{start:g} to {end:g} is not within {row.file.name}, which lasts {length:.2f} s; "
            "times are seconds from its first frame"
        )
    return Span(row.label, start, min(end, length))


def is_labels_file(path: Path) -> bool:
    """Whether `path` has the header of one."""
    with suppress(InputError), path.open(encoding="utf-8-sig", errors="replace") as file:
        return bool(_header(path, file.read(_HEADER_CHARACTERS).split("\n")))
    return False


def read_labels(path: Path, hints: Hints) -> list[Example]:
    """One example for each body of each recording, in the order in which they are first named."""
    if examples := labelled_examples(path, hints, peopled_recording):
        return examples
    raise InputError(f"{path} names no recordings")


def labelled_examples(
    path: Path, hints: Hints, read: Callable[[Path, Hints], Recording]
) -> list[Example]:
    """As `read_labels`, but `read` opens each recording, and there may be none."""
    rows = list(_elan_rows(path) if path.suffix.lower() == elan.SUFFIX else _rows(path))
    labels = one_spelling(row.label for row in rows)
    people = one_spelling(row.person for row in rows)
    by_file = defaultdict(list)
    for row in rows:
        by_file[row.resolved].append(
            replace(row, label=labels[row.label], person=people[row.person])
        )
    examples = []
    for group in by_file.values():
        with _at(path, group[0]):
            recording = read(group[0].file, hints)
        for body, own in _by_body(path, group, recording).items():
            examples.append(_example(path, own, recording, body))
    return examples


@contextmanager
def _at(path: Path, row: _Row) -> Iterator[None]:
    """Adds the row's place to an error."""
    try:
        yield
    except (InputError, OSError) as error:
        cause = f"{row.file}: {error.strerror}" if isinstance(error, OSError) else error
        raise InputError(f"{path}, {row.where}: {cause}") from None


def _by_body(path: Path, rows: list[_Row], recording: Recording) -> dict[int | None, list[_Row]]:
    """The rows of one recording. One that names no body goes with the only body that any names."""
    ids = np.unique(recording.ids).tolist()
    shown = ", ".join(map(str, ids[:_MOST_IDS_SHOWN])) + "..." * (len(ids) > _MOST_IDS_SHOWN)
    named = {row.body for row in rows} - {None}
    numbered = {row.number: row for row in reversed(rows) if None not in (row.number, row.body)}
    bodies = defaultdict(list)
    for row in rows:
        body, other = row.body, numbered.get(row.number)
        with _at(path, row):
            if other and body not in (None, other.body):
                raise InputError(
                    f"body {row.number} has another body_id on {other.where}; to give a row to "
                    "another person, change both columns, or empty one"
                )
            if other:
                body = other.body
            elif body is None and len(ids) > 1 and (row.number is not None or len(named) > 1):
                column = "body" if row.number is None else "body_id"
                raise InputError(f"give the {column} too, since {row.file.name} shows {shown}")
            elif body is None and len(named) == 1:
                (body,) = named
            if body not in (None, *ids):
                raise InputError(f"{row.file.name} has no body with the id {body}, only {shown}")
        bodies[body].append(row)
    return bodies


def _example(path: Path, rows: list[_Row], recording: Recording, body: int | None) -> Example:
    first, person, spans = rows[0], "", set()
    for row in rows:
        with _at(path, row):
            if not (row.span and first.span) and (row.span, row.label) != (first.span, first.label):
                raise InputError(
                    f"{row.file.name} is on {first.where} too, so both need a start and an end"
                )
            person = person or row.person
            if row.person not in ("", person):
                raise InputError(f"{row.file.name} shows {person!r}, not {row.person!r}")
            if row.span:
                spans.add(_span(row, recording))
    in_order = tuple(sorted(spans, key=lambda span: (span.start, span.end, span.label)))
    return Example(recording, None if spans else first.label, in_order, person or None, body)


def peopled_recording(path: Path, hints: Hints) -> Recording:
    recording = read_recording(path, hints)
    if not len(recording.ids):
        raise InputError(f"{path} shows nobody: every joint is missing or zero")
    return recording

"""Labels files: `file,label,start,end,person`, as people type them or spreadsheets save them."""

import csv
import io
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from skeleton_drivers.errors import InputError
from skeleton_drivers.examples import BACKGROUND, Example, Span, check_label
from skeleton_drivers.files.cells import opening_lines
from skeleton_drivers.files.formats import read_recording
from skeleton_drivers.files.hints import Hints
from skeleton_drivers.files.names import squashed
from skeleton_drivers.files.text import read_text
from skeleton_drivers.recording import Recording

FORMULA_START = r"(?='*[=+@-])"  # where a cell gets an apostrophe, or a spreadsheet would run it
_SECONDS = r"(time)?(in)?(s|secs?|seconds)?"
_HEADINGS = {
    "file": r"file(name|path)?|path|recording|clip",
    "label": r"label|action|activity|gesture|class",
    "start": rf"(start|begin|from|onset){_SECONDS}",
    "end": rf"(end|stop|to|offset){_SECONDS}",
    "person": r"(person|subject|participant|actor)(id)?",
}
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?\+?((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(?:s|sec)?")
_HEADER_CHARACTERS = 2**16
_OVERRUN = 1.0  # seconds by which a span may outlast its recording, as when rounded up


@dataclass(frozen=True, slots=True)
class _Row:
    line: int
    file: Path
    resolved: Path
    label: str
    person: str
    span: tuple[float, float] | None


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


def _finder(folder: Path) -> Callable[[str], Path]:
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
        return path

    return find


def _row(line: int, cells: dict[str, str], find: Callable[[str], Path], point: bool) -> _Row:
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
    return _Row(
        line, file, Path(os.path.realpath(file)), check_label(tidy(cells["label"])), person, span
    )


def _rows(path: Path) -> Iterator[_Row]:
    lines = read_text(path).split("\n")
    index, separator, columns, width = _header(path, lines)
    body = "\n".join(lines[index + 1 :])
    decimal_point = bool(re.search(r"\d\.\d", body))
    find = _finder(path.parent)
    reader = csv.reader(io.StringIO(body), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            row = [re.sub(f"^'{FORMULA_START}", "", cell.strip()) for cell in row]
            if not any(row) or (row[0].startswith("#") and not find(row[0]).exists()):
                continue
            if any(row[width:]):
                raise InputError(f"there are more cells than the header's {width}")
            cells = defaultdict(str, {f: row[at] for f, at in columns.items() if at < len(row)})
            yield _row(index + 1 + reader.line_num, cells, find, decimal_point)
    except (ValueError, OSError, csv.Error) as error:
        raise InputError(f"{path}, line {index + 1 + reader.line_num}: {error}") from None


def _span(row: _Row, label: str, recording: Recording) -> Span:
    length = float(recording.times[-1] - recording.times[0])
    start, end = row.span or (0.0, length)
    if start >= length or end > length + _OVERRUN:
        raise InputError(
            f"{start:g} to {end:g} is not within {row.file.name}, which lasts {length:.2f} s; "
            "times are seconds from its first frame"
        )
    return Span(label, start, min(end, length))


def is_labels_file(path: Path) -> bool:
    """Whether `path` has the header of one."""
    with suppress(InputError), path.open(encoding="utf-8-sig", errors="replace") as file:
        return bool(_header(path, file.read(_HEADER_CHARACTERS).split("\n")))
    return False


def read_labels(path: Path, hints: Hints) -> list[Example]:
    """One example for each recording, in the order in which they are first named."""
    if examples := labelled_examples(path, hints, peopled_recording):
        return examples
    raise InputError(f"{path} names no recordings")


def labelled_examples(
    path: Path, hints: Hints, read: Callable[[Path, Hints], Recording]
) -> list[Example]:
    """As `read_labels`, but `read` opens each recording, and there may be none."""
    rows = list(_rows(path))
    labels = one_spelling(row.label for row in rows)
    people = one_spelling(row.person for row in rows)
    by_file = defaultdict(list)
    for row in rows:
        by_file[row.resolved].append(row)

    examples = []
    for group in by_file.values():
        row = first = group[0]
        person, spans = "", set()
        try:
            recording = read(first.file, hints)
            for row in group:
                if not (row.span and first.span) and (
                    row.span != first.span or labels[row.label] != labels[first.label]
                ):
                    raise InputError(
                        f"{row.file.name} is on line {first.line} too, so both need a start and "
                        "an end"
                    )
                person = person or people[row.person]
                if row.person and people[row.person] != person:
                    raise InputError(f"{row.file.name} shows {person!r}, not {row.person!r}")
                if row.span:
                    spans.add(_span(row, labels[row.label], recording))
        except (InputError, OSError) as error:
            cause = f"{row.file}: {error.strerror}" if isinstance(error, OSError) else error
            raise InputError(f"{path}, line {row.line}: {cause}") from None
        in_order = tuple(sorted(spans, key=lambda span: (span.start, span.end, span.label)))
        label = None if spans else labels[first.label]
        examples.append(Example(recording, label, in_order, person or None))
    return examples


def peopled_recording(path: Path, hints: Hints) -> Recording:
    recording = read_recording(path, hints)
    if not len(recording.ids):
        raise InputError(f"{path} shows nobody: every joint is missing or zero")
    return recording

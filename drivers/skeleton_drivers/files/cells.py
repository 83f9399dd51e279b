"""The cells of a delimited table, as spreadsheets and people's own recorders write them."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from skeleton_drivers.errors import InputError

if TYPE_CHECKING:
    import polars as pl

SEPARATORS = "\t;|, "
LINE = "line"
NUMBER = re.compile(r"[-+−]?(?:[\d.,'’]{1,32}(?:[eE][-+]?\d+)?|nan|inf)", re.IGNORECASE)
UNITS_ROW = re.compile(r"(?:\W*+(?:[mcuµn]?[ms]|sec|ticks)\b)*+\W*", re.IGNORECASE)
_MOST_TITLE_LINES = 100
_GROUPED = r"^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$"  # 1,234 or 1,234.5
_POINT_GROUPED = r"^[-+]?[1-9]\d{0,2}(\.\d{3})+$"  # 1.234, beside decimal commas
_DECIMAL_COMMA = r"^[-+]?[\d.]*,\d+([eE][-+]?\d+)?$"
_BLANKS = ["", "-", "na", "n/a", "#n/a", "null", "none", "-nan(ind)", "-1.#ind", "∞", "-∞"]


def split(line: str, separator: str) -> list[str]:
    """The cells of one line, without the spaces round them or any empty ones at the end."""
    try:
        cells = next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def opening_lines(lines: Sequence[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Each way to split each line that could be the header: its index, separator and cells."""
    for index, line in enumerate(lines[:_MOST_TITLE_LINES]):
        for separator in SEPARATORS:
            if separator in line:
                yield index, separator, split(line, separator)


def has_decimal_comma(cell: str) -> bool:
    """Whether `cell` is a number whose comma cannot be one between thousands."""
    return bool(re.match(_DECIMAL_COMMA, cell)) and not re.match(_GROUPED, cell)


@dataclass(frozen=True, slots=True)
class Cells:
    """The rows of a table below its header.

    Attributes:
        first_line: The number of the first row's line in the file.
        headings: One for each column; they name it in messages.
        sample: The first few rows, split.
    """

    path: Path
    separator: str
    first_line: int
    headings: list[str]
    sample: list[list[str]]

    def read(self, numbers: Sequence[int], words: Sequence[int]) -> "pl.DataFrame":
        """Those columns, named by their index, and `LINE`. Empty rows are left out."""
        import polars as pl

        data = self._data()
        spare = len(self.headings)
        columns = sorted({*numbers, *words, spare})
        comma = any(has_decimal_comma(cell) for row in self.sample for cell in row)

        def parse(floats: Sequence[int]) -> pl.DataFrame:
            schema = {str(at): pl.Float64 if at in floats else pl.String for at in range(spare + 1)}
            # A first line of the full width, since the parser would go by a shorter one.
            table = pl.read_csv(
                self.separator.join(schema).encode() + b"\n" + data,
                separator=self.separator,
                schema=schema,
                columns=columns,
                decimal_comma=comma and self.separator != ",",
                encoding="utf8-lossy",
                truncate_ragged_lines=True,
            )
            text = pl.col(pl.String).str.strip_chars().replace("", None)
            return table.with_columns(text).with_row_index(LINE, self.first_line)

        try:
            table = None
            if not (comma and b"." in data):
                with suppress(pl.exceptions.ComputeError):
                    table = parse(numbers)
            if table is None:
                table = self.as_numbers(parse(()), numbers)
        except pl.exceptions.PolarsError:
            odd = (n for n, line in enumerate(data.splitlines()) if line.count(b'"') % 2)
            raise InputError(
                f"{self.path}, line {self.first_line + next(odd, 0)}: a quotation mark from here "
                "on is out of place"
            ) from None
        if len(long := table.drop_nulls(str(spare))):
            raise InputError(
                f"{self.path}, line {long[LINE][0]}: there are more cells than the table's "
                f"{spare} columns"
            )
        return table.filter(pl.any_horizontal(pl.exclude(LINE).is_not_null()))

    def _data(self) -> bytes:
        data = self.path.read_bytes().removeprefix(b"\xef\xbb\xbf")
        if b"\n" not in data:
            data = data.replace(b"\r", b"\n")
        data = data.split(b"\n", self.first_line - 1)[-1] if self.sample else b""
        if self.separator == " ":
            data = re.sub(rb"  +", b" ", data).replace(b"\n ", b"\n").lstrip(b" ")
        last = data.rfind(b"\n") + 1
        before = data.rfind(b"\n", 0, max(last - 1, 0)) + 1
        separator = self.separator.encode()
        whole = min(len(self.headings) - 1, data.count(separator, before, last))
        if data.count(separator, last) < whole:
            return data[:last]  # the recorder was stopped in the middle of a row
        return data

    def as_numbers(self, table: "pl.DataFrame", numbers: Sequence[int]) -> "pl.DataFrame":
        """Converts columns that hold more than plain numbers, or names the first bad cell."""
        import polars as pl

        names = [str(at) for at in numbers]
        cell = pl.col(names)
        table = table.with_columns(cell.str.replace_all(r"[\s'’](\d{3})", "$1"))
        comma = cell.str.contains(_DECIMAL_COMMA) & ~cell.str.contains(_GROUPED)
        if any(table.select(comma.any()).row(0)):
            points = cell.str.contains(r"^[^,]*\.[^,]*$") & ~cell.str.contains(_POINT_GROUPED)
            rewritten = cell.str.contains(",") | ~points.any()  # unless a column has decimal points
            plain = cell.str.replace_all(".", "", literal=True).str.replace(",", ".")
        else:
            rewritten, plain = cell.str.contains(_GROUPED), cell.str.replace_all(",", "")
        text = pl.when(rewritten).then(plain).otherwise(cell).str.replace_all("−", "-")
        values = table.with_columns(text.cast(pl.Float64, strict=False))
        faults = [
            (bad[LINE][0], at, bad[name][0])
            for at, name in zip(numbers, names, strict=True)
            for unread in [table.select(LINE, name).filter(values[name].is_null())]
            if len(bad := unread.filter(~pl.col(name).str.to_lowercase().is_in(_BLANKS)))
        ]
        if faults:
            line, at, found = min(faults)
            raise InputError(
                f"{self.path}, line {line}: expected a number under {self.headings[at]!r}, "
                f"not {found[:40]!r}"
            )
        return values

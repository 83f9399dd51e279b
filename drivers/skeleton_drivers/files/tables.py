"""Tables with one row for each body in each frame: our own CSV, and people's recorders'."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.figure import Figure
from skeleton_drivers.files.cells import LINE, Cells, opening_lines, split
from skeleton_drivers.files.clock import clock_seconds, find_time_unit
from skeleton_drivers.files.columns import (
    STATE_WORDS,
    Columns,
    is_header,
    named_columns,
    unnamed_columns,
)
from skeleton_drivers.files.hints import PER_SECOND, Hints
from skeleton_drivers.files.rows import Rows
from skeleton_drivers.frame import TRACKED

if TYPE_CHECKING:
    import polars as pl

_SAMPLE_ROWS = 20
_FEWEST_NUMBERS = 15 * 3
_NUMBER = re.compile(r"[-+−]?[\d.,]{1,24}([eE][-+]?\d+)?|nan", re.IGNORECASE)
_UNITS_ROW = re.compile(r"(?:\W*+(?:[mcuµn]?[ms]|sec|ticks)\b)*+\W*", re.IGNORECASE)


def read_table(path: Path, head: str, hints: Hints) -> Rows:
    """`head` is the start of the file."""
    cells, columns, kind = _understand(path, head, hints)
    time = columns.time
    clocked = time is not None and any(":" in "".join(r[time : time + 1]) for r in cells.sample)
    positions = [at for joint in columns.joints for at in joint]
    numbers = [*positions, columns.frame, None if clocked else time]
    words = [*columns.states, columns.body, time if clocked else None]
    table = cells.read(*([at for at in part if at is not None] for part in (numbers, words)))
    if table.is_empty():
        raise InputError(f"{path} holds no frames")
    _check_full(cells, table, positions + columns.states)

    joints = table.select(map(str, positions)).to_numpy().reshape(len(table), -1, 3)
    rows = Rows(
        kind,
        columns.layout,
        joints,
        ids=None if columns.body is None else _ids(table, columns.body, cells),
        states=_states(table, columns.states),
        units=columns.units,
        maker="contract" if columns.contract else "sensor",
        lines=table[LINE].to_numpy().astype(np.int64),
    )
    if columns.guessed and not Figure(rows.layout, joints).is_body():
        raise InputError(
            f"{path} does not name its joints, and they make no body in the order of "
            f"{rows.layout.name}. Give --layout, or a header such as time,head_x,head_y,head_z,..."
        )
    return _timed(rows, cells, table, columns, hints)


def _understand(path: Path, head: str, hints: Hints) -> tuple[Cells, Columns, str]:
    lines = head.split("\n" if "\n" in head else "\r")
    above: dict[str, list[str]] = {}
    for index, separator, row in opening_lines(lines):
        named = is_header(row)
        if not named and sum(bool(_NUMBER.fullmatch(cell)) for cell in row) < _FEWEST_NUMBERS:
            above[separator] = row
            continue
        if not named and len(headings := above.get(separator, [])) >= _FEWEST_NUMBERS:
            raise InputError(
                f"{path}: the header names no joints that are known: {headings[1:4]}...; "
                "expected names such as head_x, HeadX, head.x or HEAD (x)"
            )
        first = index + named
        first += named and bool(_UNITS_ROW.fullmatch("".join(lines[first : first + 1])))
        sample = [split(line, separator) for line in lines[first : first + _SAMPLE_ROWS]]
        if named:
            columns = named_columns(path, row, hints.layout)
        else:
            columns = unnamed_columns(path, sample, hints.layout)
            row = [f"column {at + 1}" for at in range(max(map(len, sample)))]
        kind = "table" if named else "table without a header"
        return Cells(path, separator, first + 1, row, sample), columns, kind
    opening = next((line.strip() for line in lines if line.strip()), "")
    raise InputError(
        f"{path} is not a recording in any known format: it starts with {opening[:60]!r}, and a "
        "table needs a header such as time,head_x,head_y,head_z,..."
    )


def _check_full(cells: Cells, table: "pl.DataFrame", joint_columns: list[int]) -> None:
    """A row that ends within its last joint has lost a cell, and the others may have moved."""
    end = len(cells.headings) - 1
    if not {end - 1, end} <= set(joint_columns):
        return
    lines = table[LINE].filter(table[str(end - 1)].is_not_null() & table[str(end)].is_null())
    if len(lines):
        raise InputError(
            f"{cells.path}, line {lines[0]}: the row ends before {cells.headings[-1]!r}, so a cell "
            "is lacking"
        )


def _ids(table: "pl.DataFrame", column: int, cells: Cells) -> NDArray[np.uint64] | None:
    """Whole numbers stay exactly as they are; other ids are numbered from 1."""
    import polars as pl

    text = table[str(column)].str.replace(r"[.,]0*$", "").str.to_lowercase()
    if cells.headings[column].lower() == "id" and text.is_unique().all():
        return None  # it counts rows
    ids = text.cast(pl.UInt64, strict=False)
    if ids.null_count() > text.null_count():
        ids = text.rank("dense").cast(pl.UInt64)
    return ids.fill_null(0).to_numpy()


def _states(table: "pl.DataFrame", columns: list[int]) -> NDArray[np.uint8] | None:
    """Only if they are on Microsoft's scale: a confidence from 0 to 1 is something else."""
    import polars as pl

    if not columns:
        return None
    text = table.select(map(str, columns))
    states = text.cast(pl.UInt8, strict=False)
    if states.null_count().row(0) != text.null_count().row(0):
        word = pl.all().str.to_lowercase().str.replace(r"[ _]|[.,]0*$", "")
        known = STATE_WORDS | {"high": TRACKED} | {str(level): level for level in range(4)}
        states = text.select(word.replace_strict(known, default=None, return_dtype=pl.UInt8))
    levels = states.fill_null(0).to_numpy(order="c")
    return np.minimum(levels, TRACKED) if levels.max() in (TRACKED, TRACKED + 1) else None


def _timed(rows: Rows, cells: Cells, table: "pl.DataFrame", columns: Columns, hints: Hints) -> Rows:
    at = columns.frame if columns.time is None else columns.time
    if at is None:
        if rows.ids is None or len(np.unique(rows.ids)) == 1:
            return rows
        raise InputError(f"{cells.path} holds several people, so it needs a `time` column")
    column, heading = table[str(at)], cells.headings[at]
    numeric = column.dtype.is_numeric()
    values = column.to_numpy() if numeric else clock_seconds(column)
    if len(bad := np.flatnonzero(~(np.abs(values) < np.finfo(np.float32).max))):
        found = column[int(bad[0])]
        raise InputError(
            f"{cells.path}, line {table[LINE][int(bad[0])]}: expected a time under {heading!r}, "
            f"not {'an empty cell' if found is None else repr(found)[:40]}"
        )
    values = values - values[0]
    counts = numeric and (np.median(np.diff(np.unique(values))) == 1 if values.any() else False)
    if columns.time is None or (counts and columns.guessed and not hints.time_unit):
        return replace(rows, frames=values)
    unit = "s"
    if numeric and not hints.rate:
        unit = hints.time_unit or find_time_unit(cells.path, heading, values, columns.contract)
    return replace(rows, seconds=values / PER_SECOND[unit], clock=f"{heading!r}, in {unit}")

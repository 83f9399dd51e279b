"""Finds, among a file's other columns, when each pose was seen and whose it is."""

import re
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.files.clock import (
    clock_seconds,
    dated_time,
    find_time_unit,
    possible_units,
    time_heading,
    unix_time,
    usual_step,
)
from skeleton_drivers.files.hints import PER_SECOND, Hints
from skeleton_drivers.files.names import squashed
from skeleton_drivers.files.rows import Rows

if TYPE_CHECKING:
    import polars as pl

# Best first: a slot's index is no identity, so any id beats it.
_BODY_HEADINGS = (
    r"(body|skeleton)?track(ing)?id",
    r"(body|skeleton|person|user|player)id",
    r"body|skeleton|person|user|player",
    r"(body|skeleton|person|user|player)(index|idx|no|number)",
    r"id",
)
_FRAME_HEADING = r"frame(s|id|no|nr|num|number|index|idx|count)?"
_MOST_ROWS_A_TIME = 6  # on average, as many as a sensor tracks people
_MOST_FALLS = 0.02  # the share of rows at which a clock may fall, where one person follows another


@dataclass(frozen=True, slots=True, eq=False)
class _Count:
    """A column that may be a clock or count frames.

    Attributes:
        values: NaN where a cell is neither a number nor a time of day.
        unit: `s` if the values are known to be seconds.
    """

    cells: "pl.Series"
    values: NDArray[np.float64]
    unit: str | None = None

    @property
    def distinct(self) -> int:
        return len(np.unique(self.values))

    @property
    def rises(self) -> bool:
        falls = ~(np.diff(self.values) >= 0)
        return bool(falls.sum() <= _MOST_FALLS * len(falls)) and self.distinct > 1

    @property
    def is_fine(self) -> bool:
        """Whether it could tell one frame from the next."""
        return self.rises and self.distinct * _MOST_ROWS_A_TIME >= len(self.values)


def _count(cells: "pl.Series") -> _Count:
    import polars as pl

    if cells.dtype.is_numeric():
        return _Count(cells, cells.cast(pl.Float64).to_numpy())
    if cells.head(20).str.contains(r"\d:\d\d").any():
        return _Count(cells, clock_seconds(cells), "s")
    return _Count(cells, cells.str.replace(",", ".").cast(pl.Float64, strict=False).to_numpy())


def is_stamp_heading(heading: str) -> bool:
    """Whether it names a time, a frame's number or a body."""
    pattern = "|".join((_FRAME_HEADING, *_BODY_HEADINGS))
    return bool(time_heading(heading) or re.fullmatch(pattern, squashed(heading)))


def _named(columns: list["pl.Series"], *patterns: str) -> "pl.Series | None":
    found = (c for p in patterns for c in columns if re.fullmatch(p, squashed(c.name)))
    return next(found, None)


def _named_clock(columns: list["pl.Series"]) -> _Count | None:
    """The finest one. Whole seconds and their fraction, as ROS writes them, are one clock."""
    clocks = [_count(column) for column in columns if time_heading(column.name)]
    for whole, part in permutations(clocks, 2):
        unit = (found := time_heading(part.cells.name)) and found.lastgroup
        if unit in ("ms", "us", "ns") and usual_step(whole.values) in (0, 1):
            fraction = part.values / PER_SECOND[unit]
            if ((fraction >= 0) & (fraction < 1)).all() and not whole.is_fine:
                return _Count(whole.cells, whole.values + fraction, "s")
    clocks.sort(key=lambda clock: clock.cells.name.lower() != "time")
    if len(clocks) < 2 or clocks[0].is_fine:
        return next(iter(clocks), None)
    return max(clocks, key=lambda clock: clock.rises * clock.distinct)


def _unknown_clock(counts: list[_Count], hints: Hints, guessing: bool) -> _Count | None:
    """A column that rises as a clock does. One that rises by 1 counts frames or rows."""
    fine = [count for count in counts if count.is_fine]
    stepped = [count for count in fine if count.unit or usual_step(count.values) != 1]
    likely = [count for count in stepped if count.unit or possible_units(usual_step(count.values))]
    if hints.time_unit:
        return next(iter(likely + stepped + fine * guessing), None)
    coarse = [c for c in counts if c.rises and (c.unit or unix_time(c.values[0]))]
    return next(iter(likely + stepped * guessing + coarse), None)


def _unknown_body(counts: list[_Count], times: _Count | None) -> "pl.Series | None":
    """Among columns with no heading, the one that tells apart the rows which share a time."""
    import polars as pl

    few = [c for c in counts if not c.is_fine and not c.unit and not (c.values % 1 > 0).any()]
    if times is None:  # clips in a row, each with its number
        return few[0].cells if len(few) > 1 and few[0].rises else None
    if times.distinct == len(times.values):
        alone = len(counts) == 1 and not np.isnan(counts[0].values).all()
        return few[0].cells if few and alone else None
    for count in few:
        if pl.DataFrame({"time": times.values, "body": count.cells}).is_unique().all():
            return count.cells
    return None


def _ids(column: "pl.Series") -> NDArray[np.uint64] | None:
    """Whole numbers stay exactly as they are; other ids are numbered from 1."""
    import polars as pl

    text = column.cast(pl.String).str.replace(r"[.,]0*$", "").str.to_lowercase()
    if column.name.lower() == "id" and text.is_unique().all():
        return None  # it counts rows
    ids = text.cast(pl.UInt64, strict=False)
    if ids.null_count() > text.null_count():
        ids = text.rank("dense").cast(pl.UInt64)
    return ids.fill_null(0).to_numpy()


def stamped(
    path: Path, rows: Rows, columns: list["pl.Series"], hints: Hints, guessing: bool = False
) -> Rows:
    """`rows` with the times, frame numbers and ids that `columns` hold under their headings.

    Args:
        guessing: The file has no headings of its own, so a column's values must tell its meaning.
    """
    body, frame = _named(columns, *_BODY_HEADINGS), _named(columns, _FRAME_HEADING)
    counter = None if frame is None else _count(frame)
    unknown = [_count(column) for column in columns if not is_stamp_heading(column.name)]
    clock = _named_clock(columns) or _unknown_clock(unknown, hints, guessing)
    unknown = [count for count in unknown if count is not clock]
    if guessing and not (clock or counter):
        counter = min((c for c in unknown if c.is_fine), key=lambda c: c.distinct, default=None)
    times = clock or counter
    if guessing and body is None:
        body = _unknown_body([count for count in unknown if count is not counter], times)
    rows = replace(rows, ids=None if body is None else _ids(body))
    if times is None:
        if not guessing and rows.ids is not None and len(np.unique(rows.ids)) > 1:
            raise InputError(f"{path} holds several people, so it needs a `time` column")
        return rows
    _check_known(path, rows, times)
    values = times.values - times.values[0]
    return _clocked(path, rows, clock, values, hints) if clock else replace(rows, frames=values)


def _check_known(path: Path, rows: Rows, times: _Count) -> None:
    if len(bad := np.flatnonzero(~(np.abs(times.values) < np.finfo(np.float32).max))):
        found = times.cells[int(bad[0])]
        raise InputError(
            f"{path}, {rows.where(int(bad[0]))}: expected a time under {times.cells.name!r}, "
            f"not {'an empty cell' if found is None else repr(found)[:40]}"
        )


def _clocked(
    path: Path, rows: Rows, clock: _Count, values: NDArray[np.float64], hints: Hints
) -> Rows:
    heading, first = clock.cells.name, float(clock.values[0])
    unit = clock.unit or hints.time_unit
    if not unit and hints.rate:  # the clock now only tells which rows make a frame, and the date
        unit = next((unit for unit, n in PER_SECOND.items() if unix_time(first / n)), "s")
    unit = unit or find_time_unit(path, heading, values, rows.maker == "contract")
    started = unix_time(first / PER_SECOND[unit])
    if isinstance(text := clock.cells[0], str) and ":" in text:
        started = dated_time(text)
    return replace(
        rows,
        seconds=values / PER_SECOND[unit],
        clock=f"{heading!r}, in {unit}",
        time_unit=unit,
        started=started,
    )

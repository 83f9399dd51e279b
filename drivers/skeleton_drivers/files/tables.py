"""Tables of joints: our own CSV, and those of people's recorders and of data sets."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.files.cells import LINE, NUMBER, Cells
from skeleton_drivers.files.clock import time_heading
from skeleton_drivers.files.columns import joint_rows_columns, pose_columns
from skeleton_drivers.files.header import Header, find_header
from skeleton_drivers.files.hints import Hints
from skeleton_drivers.files.joint_rows import find_joint_column, gather
from skeleton_drivers.files.names import joint_column
from skeleton_drivers.files.orders import Candidate, choose
from skeleton_drivers.files.rows import Rows
from skeleton_drivers.files.stamps import is_stamp_heading, stamped
from skeleton_drivers.files.states import tracking_states
from skeleton_drivers.files.unnamed import FEWEST_NUMBERS, cell_doubts, identify, in_lines, in_rows

if TYPE_CHECKING:
    import polars as pl

_OUTER_COLUMNS = 12  # at either end of a row, among which a clock of unknown name is looked for
_EXACT_DIGITS = 15  # of a whole number that is read as a float


def read_table(path: Path, head: str, hints: Hints) -> Rows:
    """`head` is the start of the file."""
    header = find_header(path, head)
    read = {"pose": _named_poses, "joint": _named_joints, "unnamed": _unnamed}[header.shape]
    return read(header, hints)


def _read(cells: Cells, numbers: Sequence[int], words: Iterable[int]) -> "pl.DataFrame":
    table = cells.read(numbers, [at for at in words if at not in numbers])
    if table.is_empty():
        raise InputError(f"{cells.path} holds no frames")
    return table


def _read_with_others(
    cells: Cells, positions: list[int], words: list[int]
) -> tuple["pl.DataFrame", list[int]]:
    """Also gives the other columns that were read, in which time and bodies may be."""
    headings, taken = cells.headings, {*positions, *words}
    rest = [at for at, name in enumerate(headings) if at not in taken and not joint_column(name)]
    others = [at for at in rest if is_stamp_heading(headings[at])]
    clocks = [at for at in others if time_heading(headings[at])]
    if not clocks:
        others = sorted({*others, *rest[:_OUTER_COLUMNS], *rest[-_OUTER_COLUMNS:]})
    numeric = [at for at in clocks[:2] if _holds_numbers(cells, at)]
    return _read(cells, positions + numeric, words + others), others


def _holds_numbers(cells: Cells, column: int) -> bool:
    sample = [cell for row in cells.sample for cell in row[column : column + 1] if cell]
    numbers = [cell for cell in sample if NUMBER.fullmatch("".join(cell.split()).strip("()-"))]
    return 2 * len(numbers) >= len(sample)


def _rows(
    header: Header, found: Candidate, table: "pl.DataFrame", others: Iterable[int], hints: Hints
) -> Rows:
    """`table` has a row for each pose of `found`."""
    rows = replace(
        found.rows(header.format),
        units=header.units,
        maker=header.maker,
        lines=table[LINE].to_numpy().astype(np.int64),
    )
    columns = [table[str(at)].alias(header.cells.headings[at]) for at in others]
    return stamped(header.cells.path, rows, columns, hints, guessing=header.shape == "unnamed")


def _named_poses(header: Header, hints: Hints) -> Rows:
    cells = header.cells
    columns = pose_columns(cells.path, cells.headings)
    parts = list(columns.joints.values())
    positions = [part[axis] for part in parts for axis in "xyz"]
    states = [part["state"] for part in parts] if all("state" in part for part in parts) else []
    table, others = _read_with_others(cells, positions, states)
    _check_full(cells, table, positions + states)
    grid = table.select(map(str, positions)).to_numpy().reshape(len(table), -1, 3)
    found = identify(cells.path, list(columns.joints), grid, hints.layout)
    maker = "contract" if columns.contract and header.maker == "sensor" else header.maker
    header = replace(header, units=header.units or columns.units, maker=maker)
    rows = _rows(header, found, table, others, hints)
    levels = tracking_states(table.select(map(str, states)))
    return replace(rows, states=None if levels is None else levels[:, found.places()])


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


def _check_numbers(cells: Cells, table: "pl.DataFrame", positions: list[int]) -> None:
    """A word among the joints is a fault to name, and not a missing joint."""
    if words := [at for at in positions if not table[str(at)].dtype.is_numeric()]:
        cells.as_numbers(table, words)


def _named_joints(header: Header, hints: Hints) -> Rows:
    cells = header.cells
    columns = joint_rows_columns(cells.headings) or {}
    positions = [columns[axis] for axis in "xyz"]
    words = [columns[part] for part in ("joint", "state") if part in columns]
    table, others = _read_with_others(cells, positions, words)
    joint = columns.get("joint")
    if joint is None:
        joint = find_joint_column(table, others)
    return _joint_rows(header, table, positions, joint, columns.get("state"), others, hints)


def _matrix(table: "pl.DataFrame", columns: Iterable[int]) -> NDArray[np.float64]:
    """(rows, columns), with NaN for words."""
    import polars as pl

    return table.select(map(str, columns)).cast(pl.Float64, strict=False).to_numpy(order="c")


def _joint_rows(
    header: Header,
    table: "pl.DataFrame",
    numbers: list[int],
    joint: int | None,
    state: int | None,
    others: list[int],
    hints: Hints,
) -> Rows:
    """A row for each joint. Three neighbours among the columns `numbers` are its position."""
    path, matrix = header.cells.path, _matrix(table, numbers)
    if joint is None:
        found = choose(path, f"rows of {len(numbers)} numbers", in_lines(matrix), hints.layout)
        poses, count, _ = found.values.shape
        if left := len(matrix) - poses * count:
            raise InputError(
                f"{path}: a frame has {count} rows, but {left} are left over after {poses} "
                "frames; the file is cut off or has lost a line"
            )
        lines = np.arange(len(matrix)).reshape(poses, count)
    else:
        stamps = [table[str(at)].alias(header.cells.headings[at]) for at in others if at != joint]
        names, lines = gather(path, table[str(joint)], stamps)
        grid = np.where(lines[..., None] < 0, np.nan, matrix[lines])
        found = identify(
            path, names, grid, hints.layout, cell_doubts(matrix) if len(numbers) > 3 else ()
        )
    position = [numbers[at] for at in found.index[1][0]]
    _check_numbers(header.cells, table, position)
    firsts = table[np.where(lines < 0, len(table), lines).min(axis=1)]
    rows = _rows(header, found, firsts, (a for a in others if a not in (joint, *position)), hints)
    levels = None if state is None else tracking_states(table.select(str(state)))
    if levels is None:
        return rows
    return replace(rows, states=(levels[lines, 0] * (lines >= 0))[:, found.places()])


def _unnamed(header: Header, hints: Hints) -> Rows:
    cells = header.cells
    everything = list(range(len(cells.headings)))
    long_ids = {
        at
        for row in cells.sample
        for at, cell in enumerate(row)
        if len(cell) > _EXACT_DIGITS and cell.isdecimal()
    }
    numbers = [at for at in everything if at not in long_ids and _holds_numbers(cells, at)]
    table = _read(cells, numbers, everything)
    if len(everything) < FEWEST_NUMBERS:
        joint = find_joint_column(table, everything)
        return _joint_rows(header, table, everything, joint, None, everything, hints)
    holds = f"rows of {len(everything)} cells"
    found = choose(cells.path, holds, in_rows(_matrix(table, everything)), hints.layout)
    (index,) = found.index
    _check_full(cells, table, index.ravel().tolist())
    _check_numbers(cells, table, index[found.order.placed[1]].ravel().tolist())
    stride, end = index[1, 0] - index[0, 0], index.max() + 1
    # The cells between one joint and the next follow the last joint too.
    after = max(stride - 3, 0) if end + stride - 3 <= len(everything) else 0
    others = everything[: index.min()] + everything[end + after :]
    rows = _rows(header, found, table, others, hints)
    for state in dict.fromkeys((3, stride - 1) if after else ()):
        columns = index[found.order.placed[1], 0] + state
        if (states := tracking_states(table.select(map(str, columns)))) is not None:
            return replace(rows, states=states)
    return rows

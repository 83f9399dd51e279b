"""Finds where a table starts, and the heading of each column, which may span several rows."""

import re
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Literal

from skeleton_drivers.errors import InputError
from skeleton_drivers.figure import METRES
from skeleton_drivers.files.cells import NUMBER, UNITS_ROW, Cells, opening_lines, split
from skeleton_drivers.files.columns import joint_rows_columns
from skeleton_drivers.files.names import is_joint, joint_column
from skeleton_drivers.files.orders import FEWEST_JOINTS
from skeleton_drivers.files.rows import Maker
from skeleton_drivers.files.unnamed import FEWEST_NUMBERS, MOST_CELLS_A_JOINT

_SAMPLE_ROWS = 40
_AXIS = re.compile(r"([xyz])\d*(?:\.\d+)?", re.IGNORECASE)
_NEARLY_ALL = 0.9
_TRC_LINES = 10  # within which its header starts
_FEWEST_AXES = 4 * 3  # for shoulders and wrists
_MOST_STEMS = 14  # different words in a header that only numbers its columns, as f1, f2 does


@dataclass(frozen=True, slots=True)
class Header:
    """
    Attributes:
        shape: A row is a `pose` whose columns name the joints, or one `joint`, or `unnamed`.
        units, maker: As in `Rows`.
    """

    cells: Cells
    format: str
    shape: Literal["pose", "joint", "unnamed"]
    units: str | None = None
    maker: Maker = "sensor"


def _names_joints(cells: list[str]) -> bool:
    return sum(column[1] != "state" for cell in cells if (column := joint_column(cell))) >= 3


def _count_numbers(cells: list[str]) -> int:
    return sum(bool(NUMBER.fullmatch(cell)) for cell in cells)


def _below(path: Path, lines: list[str], first: int, separator: str, headings: list[str]) -> Cells:
    """The table whose rows start at the index `first`, or after a row of units there."""
    first += bool(headings and UNITS_ROW.fullmatch("".join(lines[first : first + 1])))
    sample = [split(line, separator) for line in lines[first : first + _SAMPLE_ROWS]]
    return Cells(path, separator, first + 1, headings, sample)


def _trc(path: Path, lines: list[str]) -> Header:
    """OpenSim's marker file: names and values of its settings, the markers, then X1, Y1, Z1..."""
    separator = next((each for each in "\t;," if each in "".join(lines[:_TRC_LINES])), " ")
    rows = [[cell for cell in split(line, separator) if cell] for line in lines[: 2 * _TRC_LINES]]
    at = next((at for at, row in enumerate(rows) if row and row[0].lower() == "frame#"), None)
    if at is None:
        raise InputError(f"{path}: a TRC file needs a row of Frame#, Time and the markers' names")
    markers = [name for cell in rows[at][2:] for name in re.split(r"\s{2,}", cell)]
    if not _names_joints(markers):
        markers = [f"{marker}.{axis}" for marker in markers for axis in "xyz"]
    units = next(
        (cell.lower() for row in rows[1:at] for cell in row if cell.lower() in METRES), None
    )
    first = at + 1 + any(_AXIS.fullmatch(cell) for row in rows[at + 1 : at + 2] for cell in row)
    cells = _below(path, lines, first, separator, ["Frame#", "Time", *markers])
    return Header(cells, "TRC", "pose", units, "studio")


def _joined(above: list[list[str]], axes: list[str]) -> list[str] | None:
    """Headings from a row of x, y and z, and the row above it that names the most joints."""
    if sum(bool(_AXIS.fullmatch(cell)) for cell in axes) < _FEWEST_AXES:
        return None
    names = max(reversed(above), key=lambda row: sum(map(is_joint, row)), default=[])
    if sum(map(is_joint, names)) < _FEWEST_AXES // 3:
        return None
    rotations = {at for row in above for at, cell in enumerate(row) if cell.lower() == "rotation"}
    headings, name = [], ""
    for at, (upper, lower) in enumerate(zip_longest(names, axes, fillvalue="")):
        name = upper or name  # a name may stand only above the first of its columns
        axis = _AXIS.fullmatch(lower)
        heading = f"{name}.{axis[1]}" if axis else f"{name if is_joint(name) else upper} {lower}"
        repeated = heading in headings or at in rotations
        headings.append(f"column {at + 1}" if repeated else heading.strip())
    return headings


def _unnamed(path: Path, lines: list[str], index: int, separator: str, above: list[str]) -> Header:
    """`above` is the row before the first one of numbers."""
    row = split(lines[index], separator)
    counted = [float(cell) for cell in row if re.fullmatch(r"\d+(\.\d*)?(e\+\d+)?", cell, re.I)]
    steps = sum(after - before == 1 for before, after in pairwise(counted))
    if steps >= _NEARLY_ALL * len(row) >= FEWEST_JOINTS:
        index, above = index + 1, row  # pandas and R number the columns
    if len(above) >= FEWEST_NUMBERS and len({re.sub(r"\d", "", c) for c in above}) > _MOST_STEMS:
        raise InputError(
            f"{path}: the header names no joints that are known: {above[1:4]}...; "
            "expected names such as head_x, HeadX, head.x or HEAD (x)"
        )
    cells = _below(path, lines, index, separator, [])
    width = max(map(len, cells.sample), default=0)
    given = above if len(above) == width else [""] * width
    cells.headings.extend(
        name if re.search(r"[^\W\d]", name) and given.count(name) == 1 else f"column {at + 1}"
        for at, name in enumerate(given)
    )
    return Header(cells, "table without joints' names", "unnamed")


def _lists_joints(lines: list[str], separator: str) -> bool:
    """Whether there are enough short rows of numbers for a body."""
    rows = [row for line in lines if (row := split(line, separator))][:FEWEST_JOINTS]
    is_joint_row = [_count_numbers(row) >= 3 and len(row) <= MOST_CELLS_A_JOINT for row in rows]
    return sum(is_joint_row) == FEWEST_JOINTS


def find_header(path: Path, head: str) -> Header:
    """`head` is the start of the file."""
    lines = head.split("\n" if "\n" in head else "\r")
    if any("pathfiletype" in line[:20].lower() for line in lines[:_TRC_LINES]):
        return _trc(path, lines)
    above: dict[str, list[list[str]]] = {}
    for index, separator, row in opening_lines(lines):
        earlier, numbers = above.setdefault(separator, [[]]), _count_numbers(row)
        if numbers >= FEWEST_NUMBERS or (
            numbers >= 3 and _lists_joints(lines[index : index + _SAMPLE_ROWS], separator)
        ):
            return _unnamed(path, lines, index, separator, earlier[-1])
        headings = _joined(earlier, row) or row
        if _names_joints(headings):
            return Header(_below(path, lines, index + 1, separator, headings), "table", "pose")
        if joint_rows_columns(row):
            cells = _below(path, lines, index + 1, separator, row)
            return Header(cells, "table with a row for each joint", "joint")
        earlier.append(row)
    opening = next((line.strip() for line in lines if line.strip()), "")
    raise InputError(
        f"{path} is not a recording in any known format: it starts with {opening[:60]!r}, and a "
        "table needs a header such as time,head_x,head_y,head_z,..."
    )

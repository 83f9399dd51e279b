"""Finds the joints among numbers that have no names, or only numbers for names."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.files.names import ESSENTIAL, body_names
from skeleton_drivers.files.orders import (
    FEWEST_JOINTS,
    ORDERS,
    UNUSED,
    Candidate,
    Order,
    choose,
    in_cells,
    in_grid,
)

FEWEST_NUMBERS = FEWEST_JOINTS * 3
MOST_CELLS_A_JOINT = 20  # a position, a rotation matrix, screen positions and states

_MOST_OTHER_CELLS = 12  # in a row, before and after the joints
_BOOKKEEPING = 0.4  # the doubt in a reading that takes a clock, an id or a state for a coordinate
_ODD_START = 0.25  # the doubt in one that finds what may be a coordinate before the joints
_LEFT_OVER = 0.01  # the doubt for each cell that a reading does not explain
_PARTIAL = 0.2  # the doubt in an order of which the file has only some joints
_FACE_POINTS = 468  # which MediaPipe's holistic model lists after the body


def _is_bookkeeping(matrix: NDArray[np.floating]) -> NDArray[np.bool_]:
    """For each column: it is words, only ever rises, or holds few values, as no coordinate does."""
    sample = matrix[:: len(matrix) // 200 + 1]
    rises = ~(np.diff(sample, axis=0) < 0).any(axis=0)
    whole = (np.nan_to_num(sample) % 1 == 0).all(axis=0)
    few: NDArray[np.bool_] = whole & ~(np.abs(sample) > 3).any(axis=0)
    return rises | few


def in_rows(matrix: NDArray[np.floating]) -> Iterator[Candidate]:
    """The ways to read (poses, cells): some other cells, then the same cells for each joint."""
    width, bookkeeping = matrix.shape[1], _is_bookkeeping(matrix)
    found = []
    for order in ORDERS:
        count = len(order.joints)
        for stride in range(3, MOST_CELLS_A_JOINT + 1):
            if not 0 <= (others := width - stride * count) <= _MOST_OTHER_CELLS:
                continue
            block = stride * np.arange(count)[:, None] + np.arange(3)
            found += [(order, block + first, others) for first in range(others + stride - 2)]
            if stride == 3:  # or every x, then every y, then every z
                planes = np.arange(3 * count).reshape(3, count).T
                found += [(order, planes + first, others + 1) for first in range(others + 1)]
    taken = [bookkeeping[index[order.placed[1]]].sum() for order, index, _ in found]
    least: dict[Order, int] = {}
    for (order, _, _), count in zip(found, taken, strict=True):
        least[order] = min(count, least.get(order, count))
    for (order, index, others), count in zip(found, taken, strict=True):
        doubt = _BOOKKEEPING * (count > least[order]) + _LEFT_OVER * (others + index[0, 0])
        doubt += _ODD_START * (not bookkeeping[: index[0, 0]].all())
        yield Candidate(order, matrix, (index,), doubt)


def cell_doubts(matrix: NDArray[np.floating]) -> list[float]:
    """For (lines, cells) with a line for each joint, the doubt that each cell is a coordinate."""
    return [_BOOKKEEPING * flag for flag in _is_bookkeeping(matrix[:200]).tolist()]


def in_lines(matrix: NDArray[np.floating]) -> Iterator[Candidate]:
    """The ways to read (lines, cells) as a line for each joint, and one pose after another."""
    doubts = cell_doubts(matrix)
    for count in sorted({len(order.joints) for order in ORDERS}):
        whole = len(matrix) - len(matrix) % count
        yield from in_grid(matrix[:whole].reshape(-1, count, matrix.shape[1]), doubts)


def identify(
    path: Path,
    names: Sequence[str],
    grid: NDArray[np.floating],
    layout: str | None,
    doubts: Sequence[float] = (),
) -> Candidate:
    """The joints in (poses, joints, cells), which `names` gives either names or numbers."""
    doubts = doubts or [0.0] * grid.shape[2]
    places = np.arange(len(names))
    if not all(name.isdecimal() for name in names):
        order = Order("custom", tuple(body_names(path, names)))
        found = list(in_cells(order, grid, places, doubts))
        return found[0] if len(found) == 1 else choose(path, "positions", found, None)
    found = [
        candidate
        for order, joints, doubt in _numbered([int(name) for name in names])
        for candidate in in_cells(order, grid, joints, [each + doubt for each in doubts])
    ]
    return choose(path, f"{len(names)} joints", found, layout)


def _numbered(numbers: list[int]) -> Iterator[tuple[Order, NDArray[np.intp], float]]:
    """Each order that the numbers could count, the place of each of its joints, and the doubt."""
    places = {number: place for place, number in enumerate(numbers)}
    for order in ORDERS:
        if len(order.joints) == len(numbers):
            yield order, np.argsort(numbers), 0.0
            continue
        for first in 0, 1:
            counted = range(first, first + len(order.joints))
            with_face = order.name == "mediapipe" and len(numbers) > _FACE_POINTS
            joints = [j if n in places else UNUSED for n, j in enumerate(order.joints, first)]
            if (with_face or places.keys() <= set(counted)) and set(ESSENTIAL) <= set(joints):
                some = Order(order.name, tuple(joints), order.rate)
                yield some, np.array([places.get(number, 0) for number in counted]), _PARTIAL

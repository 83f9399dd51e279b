"""Arrays of joints in NumPy's and MATLAB's files, with their axes in any order."""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.files.hints import Hints
from skeleton_drivers.files.names import ESSENTIAL, IN_SPACE, is_joint, squashed
from skeleton_drivers.files.orders import FEWEST_JOINTS, ORDERS, Candidate, choose, in_grid
from skeleton_drivers.files.rows import RATE_NAME, Rows
from skeleton_drivers.files.stamps import is_stamp_heading, stamped
from skeleton_drivers.files.unnamed import (
    FEWEST_NUMBERS,
    MOST_CELLS_A_JOINT,
    identify,
    in_lines,
    in_rows,
)

Array = NDArray[Any]

NUMPY, ZIP, MATLAB = b"\x93NUMPY", b"PK\x03\x04", b"MATLAB "
_MOST_PEOPLE = 6  # on an axis of their own; a longer one holds clips
_DAMAGE = ValueError, TypeError, LookupError, EOFError, OSError, SyntaxError, TokenError


def _numpy_variables(path: Path) -> dict[str, Array]:
    try:
        with path.open("rb") as file:
            loaded = np.load(file, allow_pickle=False)
            found = {"array": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    except (*_DAMAGE, BadZipFile, zlib.error, MemoryError, NotImplementedError) as error:
        cause = "it holds Python objects, which could run code" if "pickle" in str(error) else error
        raise InputError(f"{path} cannot be read as NumPy's arrays of numbers: {cause}") from None
    if not any(isinstance(array, np.ndarray) for array in found.values()):
        raise InputError(f"{path} is an archive or a workbook; unpack it, or save it as CSV")
    return {name: array for name, array in found.items() if isinstance(array, np.ndarray)}


def _fields(name: str, value: object) -> Iterator[tuple[str, Array]]:
    """A struct gives its fields, and a cell for each frame is one array."""
    if isinstance(value, dict):
        for key, field in value.items():
            yield from _fields(key, field)
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for key in value[0]:
            yield from _fields(key, [each.get(key) for each in value if isinstance(each, dict)])
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
        cells = [cell for cell in value] if np.iterable(value) else []  # noqa: C416
        if all(isinstance(cell, np.ndarray | str | int | float) for cell in cells):
            same = len({np.shape(cell) for cell in cells}) == 1
            yield from [(name, np.array(cells))] if same else []
    else:
        yield name, np.asarray(value)


def matlab_variables(path: Path) -> dict[str, Array]:
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    try:
        loaded = loadmat(path, appendmat=False, simplify_cells=True)
    except NotImplementedError:
        raise InputError(f"{path} is in MATLAB's format 7.3; save it again with -v7") from None
    except (*_DAMAGE, MatReadError, zlib.error, MemoryError) as error:
        raise InputError(f"{path} cannot be read as a MATLAB file: {error}") from None
    return dict(_fields("", {name: value for name, value in loaded.items() if name[0] != "_"}))


def _grids(array: Array, counts: set[int]) -> Iterator[Array]:
    """Each way to see 3 or 4 axes as (frames, people, joints, cells)."""
    whole = array if array.ndim == 4 else array[..., None]
    for axes in permutations(range(4)) if whole.ndim == 4 else ():
        frames, people, joints, cells = (whole.shape[axis] for axis in axes)
        fits = joints in counts and 3 <= cells <= MOST_CELLS_A_JOINT
        if fits and people <= min(_MOST_PEOPLE, frames):
            yield whole.transpose(axes)


def _find(path: Path, array: Array, names: list[str], hints: Hints) -> tuple[Candidate, int]:
    """The joints, with a pose for each person in each frame, and the number of people."""
    holds = f"an array of {' × '.join(map(str, array.shape))}"
    array = np.squeeze(array).astype(np.float64)
    if array.ndim == 2 and names and 3 * len(names) in array.shape:
        array = (array if array.shape[1] == 3 * len(names) else array.T).reshape(-1, len(names), 3)
    if array.ndim == 2:
        wide = (in_rows(each) for each in (array, array.T) if each.shape[1] >= FEWEST_NUMBERS)
        long = (in_lines(each) for each in (array, array.T) if each.shape[1] <= MOST_CELLS_A_JOINT)
        found = [candidate for each in (*wide, *long) for candidate in each]
        return choose(path, holds, found, hints.layout), 1
    if len(names) in array.shape and (views := list(_grids(array, {len(names)}))):
        view = min(views, key=lambda view: view.shape[3])
        return identify(path, names, view.reshape(-1, *view.shape[2:])[..., :3], None), view.shape[
            1
        ]
    views = list(_grids(array, {len(order.joints) for order in ORDERS}))
    people = {
        candidate: view.shape[1]
        for view in views
        for candidate in in_grid(view.reshape(-1, *view.shape[2:]))
    }
    holds += ", perhaps of several clips that each need a file," * (array.ndim > 3)
    return (best := choose(path, holds, people, hints.layout)), people[best]


def _the_joints(path: Path, variables: dict[str, Array], hints: Hints) -> tuple[Candidate, int]:
    """Of the variables that make a body, the only one, or else the one in world coordinates."""
    texts = ([str(t).strip() for t in a.ravel()] for a in variables.values() if a.dtype.kind == "U")
    names = next((text for text in texts if sum(map(is_joint, text)) >= len(ESSENTIAL)), [])
    found, faults = {}, []
    for name, array in sorted(variables.items(), key=lambda item: -item[1].size):
        if array.dtype.kind in "fiu" and array.ndim > 1 and array.size >= FEWEST_JOINTS * 2:
            try:
                found[name] = _find(path, array, names, hints)
            except InputError as error:
                faults.append(error)
    if not found:
        raise faults[0] if faults else InputError(f"{path} holds no array of joints")
    chosen = [name for name in found if IN_SPACE.search(name)] or list(found)
    if len(chosen) > 1:
        raise InputError(
            f"{path} holds several recordings ({', '.join(chosen[:5])}); save just one"
        )
    return found[chosen[0]]


def read_arrays(path: Path, opening: bytes, hints: Hints) -> Rows:
    """Other variables may give the joints' names, each frame's time, or the rate."""
    import polars as pl

    is_matlab = opening.startswith(MATLAB)
    variables = matlab_variables(path) if is_matlab else _numpy_variables(path)
    found, people = _the_joints(path, variables, hints)
    rows, poses = found.rows("MATLAB array" if is_matlab else "NumPy array"), len(found.values)
    numbers = {name: array for name, array in variables.items() if array.dtype.kind in "fiu"}
    columns = [
        pl.Series(name, array.astype(np.float64).repeat(people))
        for name, array in numbers.items()
        if array.size * people == poses and is_stamp_heading(name)
    ]
    if guessing := not columns and len(found.index) == 1:  # a table, which may start with a clock
        before = found.values[:, : found.index[0].min()].T
        columns = [pl.Series(f"column {at}", column) for at, column in enumerate(before, 1)]
    rows = stamped(path, rows, columns, hints, guessing)
    if people > 1:
        frames, slots = np.divmod(np.arange(poses), people)
        rows = replace(rows, frames=frames.astype(np.float64), ids=slots.astype(np.uint64) + 1)
    rates = (
        a.item() for n, a in numbers.items() if a.size == 1 and RATE_NAME.fullmatch(squashed(n))
    )
    return rows.at_stated_rate(next(rates, None))

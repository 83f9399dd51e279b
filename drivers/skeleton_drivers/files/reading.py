"""Turns the rows of a file into a recording: metres, our axes, rising time, one row a body."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.figure import METRES, Figure, turned
from skeleton_drivers.files.hints import Hints
from skeleton_drivers.files.rows import Rows
from skeleton_drivers.files.space import find_axes, find_units, is_picture
from skeleton_drivers.frame import MAX_BODIES
from skeleton_drivers.layouts import standard_sources
from skeleton_drivers.recording import Recording

_FARTHEST = 1e9  # in any unit; beyond it a number is a recorder's mark for "missing"
_STUDIO_DISTANCE = 3.0  # metres in front of the sensor that motion capture does not have
_MOST_CLASHES = 0.25  # the share of rows that may repeat a time with another pose


@dataclass(frozen=True, slots=True)
class Reading:
    """A recording, and how its file was understood."""

    recording: Recording
    format: str
    units: str
    axes: str
    clock: str


def assemble(source: str, rows: Rows, hints: Hints) -> Reading:
    path = Path(source)
    if not len(rows.joints):
        raise InputError(f"{path} holds no frames")
    joints, present = _without_missing(rows)
    figure = Figure(rows.layout, joints if present.all() else joints[present])
    if rows.maker != "studio" and not (rows.axes or (hints.units and hints.axes)):
        _check_is_in_space(path, figure)
    units, metres = (
        (hints.units, METRES[hints.units]) if hints.units else find_units(path, rows, figure)
    )
    axes = hints.axes or rows.axes or find_axes(path, rows, figure, metres)
    ids = np.ones(len(joints), np.uint64) if rows.ids is None else rows.ids
    seconds, clock = _seconds(rows, hints)
    _check_times(path, rows, seconds, ids, present)
    times, frames = np.unique(seconds, return_inverse=True)
    kept = _one_row_a_body(path, joints, frames, ids, present)
    offsets = np.searchsorted(frames[kept], np.arange(len(times) + 1)).astype(np.int64)
    if (crowd := np.diff(offsets).max()) > MAX_BODIES:
        raise InputError(f"{path}: a frame holds at most {MAX_BODIES} bodies, not {crowd}")

    joints = joints[kept] if axes == "x,y,z" else turned(joints[kept], axes)
    joints *= metres
    if rows.maker == "studio":
        x, _, z = turned(figure.place(), axes) * metres
        joints += np.nan_to_num([-x, 0, _STUDIO_DISTANCE - z])
    states = None if rows.states is None else rows.states[kept]
    recording = Recording(source, rows.layout, times - times[0], offsets, ids[kept], joints, states)
    return Reading(recording, rows.format, units, axes, clock)


def _check_is_in_space(path: Path, figure: Figure) -> None:
    if is_picture(figure):
        raise InputError(
            f"{path} holds places in a picture, as fractions of it or pixels, which have no true "
            "size or depth. Save positions in metres, such as MediaPipe's pose_world_landmarks"
        )


def _without_missing(rows: Rows) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """The joints with NaN for every kind of missing one, and which rows hold somebody."""
    with np.errstate(over="ignore"):
        joints = rows.joints.astype(np.float32, order="C")
        size = np.abs(joints[..., 0]) + np.abs(joints[..., 1]) + np.abs(joints[..., 2])
    known = size < _FARTHEST
    if rows.maker != "studio":
        known &= size > 0
    joints[~known] = np.nan
    needed = standard_sources(rows.layout)
    return joints, known[:, np.unique(needed[needed >= 0])].any(axis=1)


def _seconds(rows: Rows, hints: Hints) -> tuple[NDArray[np.float64], str]:
    if rows.seconds is not None and not hints.rate:
        return rows.seconds, rows.clock
    rate = hints.rate or rows.rate
    frames = np.arange(len(rows.joints)) if rows.frames is None else rows.frames
    if rows.frames is None and rows.seconds is not None and rows.ids is not None:
        frames = np.unique(rows.seconds, return_inverse=True)[1]  # people who share a frame
    how = "as given" if hints.rate else "assumed; --rate sets another"
    return frames / rate, f"{rate:g} Hz, {how}"


def _check_times(
    path: Path,
    rows: Rows,
    seconds: NDArray[np.float64],
    ids: NDArray[np.uint64],
    present: NDArray[np.bool_],
) -> None:
    """Time may fall only where a file lists one person after another."""
    if not np.isfinite(seconds).all():
        raise InputError(f"{path}: frame {np.isfinite(seconds).argmin() + 1} has no proper time")
    order = np.flatnonzero(present)
    order = order[np.argsort(ids[order], kind="stable")]
    falls = (np.diff(seconds[order]) < 0) & (ids[order[1:]] == ids[order[:-1]])
    if falls.any():
        row, before = min(zip(order[1:][falls], order[:-1][falls], strict=True))
        where = f"frame {row + 1}" if rows.lines is None else f"line {rows.lines[row]}"
        raise InputError(
            f"{path}, {where}: time runs backwards, by {seconds[before] - seconds[row]:.6g} s"
        )


def _one_row_a_body(
    path: Path,
    joints: NDArray[np.float32],
    frames: NDArray[np.intp],
    ids: NDArray[np.uint64],
    present: NDArray[np.bool_],
) -> NDArray[np.intp]:
    """The rows to keep, in order of time. Of rows that repeat a body and a time, the first."""
    order = np.flatnonzero(present)
    order = order[np.lexsort((ids[order], frames[order]))]
    repeats = 1 + np.flatnonzero((np.diff(frames[order]) == 0) & (np.diff(ids[order]) == 0))
    moved = np.abs(joints[order[repeats]] - joints[order[repeats - 1]]) > 0
    if (clashes := moved.any(axis=(1, 2)).sum()) > max(1, _MOST_CLASHES * len(order)):
        raise InputError(
            f"{path}: {clashes} of {len(order)} rows repeat a time with another pose. If they are "
            "other people, add a `body` column with an id for each; if the clock is too coarse, "
            "give --rate"
        )
    return np.delete(order, repeats)

"""Turns the rows of a file into a recording: metres, our axes, rising time, one row a body."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.figure import METRES, Figure, turned
from skeleton_drivers.files.hints import Hints
from skeleton_drivers.files.people import are_apart, follow
from skeleton_drivers.files.rows import Rows
from skeleton_drivers.files.space import find_axes, find_units, is_picture
from skeleton_drivers.frame import MAX_BODIES
from skeleton_drivers.layouts import standard_sources
from skeleton_drivers.recording import Recording

_FARTHEST = 1e9  # in any unit; beyond it a number is a recorder's mark for "missing"
_STUDIO_DISTANCE = 3.0  # metres in front of the sensor that motion capture does not have
_MOST_WITHOUT_IDS = 12  # people in a frame; more rows at one time mean a coarse clock
_CLOCK_SLACK = 2.0  # seconds, over a whole recording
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
    _check_hints(path, rows, hints)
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
    ids = _ids(path, rows, joints, present, metres) if rows.ids is None else rows.ids
    seconds, clock = _seconds(rows, ids, hints)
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
    started, times = _started(rows, times), times - times[0]
    recording = Recording(source, rows.layout, times, offsets, ids[kept], joints, states, started)
    return Reading(recording, rows.format, units, axes, clock)


def _check_hints(path: Path, rows: Rows, hints: Hints) -> None:
    if hints.layout not in (rows.order, rows.layout.name):
        hints.decline(path, "whose format or header already says which joint is which", "layout")
    if hints.time_unit != rows.time_unit:
        hints.decline(path, "which has no clock whose unit is open", "time_unit")
    if rows.layout.name != "asf":
        hints.decline(path, "which is no AMC file", "skeleton")
    hints.decline(path, "which is no video", "field_of_view")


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


def _ids(
    path: Path, rows: Rows, joints: NDArray[np.float32], present: NDArray[np.bool_], metres: float
) -> NDArray[np.uint64]:
    """For a file with none: one person, unless rows that share a time are in different places."""
    ids = np.ones(len(joints), np.uint64)
    stamps = rows.frames if rows.seconds is None else rows.seconds
    if stamps is None or (np.diff(stamps[present]) != 0).all():
        return ids
    frames = np.cumsum(np.diff(stamps[present], prepend=np.nan) != 0)
    shoulders = [rows.layout.joints.index(f"{side}_shoulder") for side in ("left", "right")]
    centres = np.nan_to_num(joints[:, shoulders][present].mean(axis=1) * metres)
    if are_apart(centres, frames):
        if np.bincount(frames).max() > _MOST_WITHOUT_IDS:
            raise InputError(
                f"{path} shows several people, and its clock is too coarse to tell them apart; "
                "add a `body` column with an id for each"
            )
        ids[present] = follow(centres, frames)
    return ids


def _seconds(rows: Rows, ids: NDArray[np.uint64], hints: Hints) -> tuple[NDArray[np.float64], str]:
    if rows.seconds is not None and not hints.rate:
        return rows.seconds, rows.clock
    rate = hints.rate or rows.rate
    frames = np.arange(len(ids)) if rows.frames is None else rows.frames
    if rows.seconds is not None and rows.frames is None and len(np.unique(ids)) > 1:
        frames = _shared_frames(rows.seconds, ids)
    how = "as given" if hints.rate else "assumed; --rate sets another"
    return frames / rate, f"{rate:g} Hz, {how}"


def _started(rows: Rows, times: NDArray[np.float64]) -> float | None:
    """The Unix time of the first frame, unless a given rate disagrees with the file's clock."""
    if rows.started is None or rows.seconds is None:
        return None
    agrees = abs(np.ptp(rows.seconds) - (times[-1] - times[0])) < _CLOCK_SLACK
    return rows.started + float(rows.seconds.min()) if agrees else None


def _shared_frames(seconds: NDArray[np.float64], ids: NDArray[np.uint64]) -> NDArray[np.intp]:
    """People who share a time share a frame, and one who comes again within it starts the next."""
    import polars as pl

    turn = pl.int_range(pl.len()).over("time", "body")
    table = pl.DataFrame({"time": seconds, "body": ids}).with_columns(turn=turn)
    return (
        table.select(pl.struct("time", "turn").rank("dense")).to_series().to_numpy().astype(np.intp)
    )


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
        fall = seconds[before] - seconds[row]
        raise InputError(f"{path}, {rows.where(row)}: time runs backwards, by {fall:.6g} s")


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
    if moved.any(axis=(1, 2)).sum() > max(1, _MOST_CLASHES * len(order)):
        usual = np.median(np.unique(frames[order], return_counts=True)[1]) / len(set(ids[order]))
        raise InputError(
            f"{path}: its clock is too coarse, with {usual:.3g} poses of a person at most times. "
            "Give --rate with the frames a second"
        )
    return np.delete(order, repeats)

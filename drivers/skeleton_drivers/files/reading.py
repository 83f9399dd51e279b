"""What a reader finds in a file, and how that becomes a recording."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.files.hints import METRES, Hints
from skeleton_drivers.layouts import Layout
from skeleton_drivers.recording import Recording

USUAL_RATE = 30.0


@dataclass(frozen=True, slots=True, eq=False)
class Rows:
    """Bodies in the file's own units and axes, one a row. A row with no joint is an empty room.

    Attributes:
        joints: (rows, joints, 3); NaN or three zeros where a joint is missing.
        seconds: (rows,) never falling. Without it, the rows are frames at `rate`.
        ids: (rows,) without it, there is one person.
        units: A key of `METRES`, if the format says.
        axes: As in `Hints`, if the format says.
    """

    format: str
    layout: Layout
    joints: NDArray[np.floating]
    seconds: NDArray[np.float64] | None = None
    rate: float = USUAL_RATE
    ids: NDArray[np.uint64] | None = None
    states: NDArray[np.uint8] | None = None
    units: str = "m"
    axes: str = "x,y,z"


def assemble(path: Path, rows: Rows, hints: Hints) -> Recording:
    if not len(rows.joints):
        raise InputError(f"{path} holds no frames")
    joints = rows.joints.astype(np.float32)
    joints[~joints.any(axis=2)] = np.nan
    joints *= np.array([-1 if "-" in a else 1 for a in rows.axes.split(",")], np.float32)
    joints *= METRES[rows.units]
    seconds = np.arange(len(joints)) / rows.rate if rows.seconds is None else rows.seconds
    ids = np.ones(len(joints), np.uint64) if rows.ids is None else rows.ids
    times, frame = np.unique(seconds, return_inverse=True)
    keep = ~np.isnan(joints).all(axis=(1, 2))
    keep[1:] &= (frame[1:] != frame[:-1]) | (ids[1:] != ids[:-1])
    offsets = np.searchsorted(frame[keep], np.arange(len(times) + 1)).astype(np.int64)
    return Recording(str(path), rows.layout, times - times[0], offsets, ids[keep], joints[keep])

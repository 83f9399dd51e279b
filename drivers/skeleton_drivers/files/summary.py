"""What was understood of a recording, for `recognizer inspect`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.figure import Figure, to_standard
from skeleton_drivers.files.clock import local_time
from skeleton_drivers.files.reading import Reading
from skeleton_drivers.layouts import STANDARD
from skeleton_drivers.recording import Recording

_GAP_FRAMES = 2.5  # a step this many times the usual one has lost two frames or more
_HEAD_TOP, _SOLE = 0.11, 0.07  # metres beyond the joints of the head and the ankle


@dataclass(frozen=True, slots=True)
class Presence:
    """One body.

    Attributes:
        body: The file's id, as text, since JSON readers round numbers above 2^53.
        height: Metres, roughly, from the lengths of the bones.
        upright: The share of its frames in which the trunk or whole body is within 45° of vertical.
    """

    body: str
    frames: int
    first: float
    last: float
    height: float | None
    upright: float


@dataclass(frozen=True, slots=True)
class Summary:
    """Times are in seconds from the first frame.

    Attributes:
        started: The date and time of the first frame, if the file tells it.
        rate: Frames a second, from the usual step between them.
        lacking: The standard joints that no frame has.
        missing: The share of the standard joints' positions that are unknown.
        empty_frames: How many frames show nobody.
    """

    source: str
    format: str
    layout: str
    joints: tuple[str, ...]
    units: str
    axes: str
    clock: str
    started: str | None
    frames: int
    seconds: float
    rate: float | None
    gaps: int
    longest_gap: float
    empty_frames: int
    lacking: tuple[str, ...]
    missing: float
    people: tuple[Presence, ...]


def _presences(recording: Recording, standard: NDArray[np.float32]) -> tuple[Presence, ...]:
    order = np.argsort(recording.ids, kind="stable")
    ids, starts = np.unique(recording.ids[order], return_index=True)
    times = recording.row_times
    people = []
    for body, rows in zip(ids, np.split(order, starts)[1:], strict=True):
        figure = Figure(STANDARD, standard[rows])
        first, last = times[rows[[0, -1]]].round(3).tolist()
        height = figure.ankle_to_head() + _HEAD_TOP + _SOLE
        tall = round(height, 2) if np.isfinite(height) else None
        upright = round(figure.shares_upright()["y"], 2)
        people.append(Presence(str(body), len(rows), first, last, tall, upright))
    return tuple(sorted(people, key=lambda person: person.first))


def summarise(reading: Reading) -> Summary:
    recording = reading.recording
    steps = np.diff(np.unique(recording.times))
    step = float(np.median(steps)) if len(steps) else np.inf
    gaps = steps[steps > _GAP_FRAMES * step]
    standard = to_standard(recording.layout, recording.joints)
    unknown = np.isnan(standard[..., 0])
    return Summary(
        recording.source,
        reading.format,
        recording.layout.name,
        recording.layout.joints,
        reading.units,
        reading.axes,
        reading.clock,
        None if recording.started is None else local_time(recording.started),
        frames=len(recording),
        seconds=round(float(recording.times[-1]), 3),
        rate=round(1 / step, 1) or None,
        gaps=len(gaps),
        longest_gap=round(float(gaps.max(initial=0)), 3),
        empty_frames=int((np.diff(recording.offsets) == 0).sum()),
        lacking=tuple(np.array(STANDARD.joints)[unknown.all(axis=0)].tolist()),
        missing=round(float(unknown.mean()), 4) if len(unknown) else 1.0,
        people=_presences(recording, standard),
    )

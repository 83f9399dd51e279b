"""The tracklets of a whole recording, made by the same steps as in a live run."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recognizer.core.body import JOINT_COUNT
from recognizer.core.compiled import Doubles, Floats, Ints, Records, kernel
from recognizer.core.track import LOST_AFTER, UNUSABLE, Track, update
from skeleton_drivers import InputError, Recording
from skeleton_drivers.layouts import standard_sources


@dataclass(frozen=True, slots=True, eq=False)
class Tracklet:
    """One body's poses between two gaps, (n, 15, 3), from `start` seconds into a recording."""

    body: int
    start: float
    poses: Floats


@kernel
def _track_rows(
    times: Doubles,
    joints: Floats,
    rows: NDArray[np.intp],
    joint_map: Ints,
    rate: float,
    state: Records,
    poses: Floats,
) -> tuple[int, int]:
    """Goes through `rows` until the person is lost. Returns the rows used and poses made."""
    made, seen = 0, times[rows[0]]
    for used, row in enumerate(rows):
        if times[row] - seen > LOST_AFTER:
            return used, made
        count = update(times[row], joints[row], joint_map, rate, state, poses[made:])
        if count != UNUSABLE:
            made, seen = made + count, times[row]
    return len(rows), made


def tracklets(recording: Recording, rate: float) -> list[Tracklet]:
    """Every tracklet of a recording, with the poses that a live run would see."""
    times = recording.row_times - recording.times[:1].sum()
    joints = np.require(recording.joints, np.float32, ["C", "W"])
    joint_map = standard_sources(recording.layout)
    order = np.argsort(recording.ids, kind="stable")
    ids, firsts = np.unique(recording.ids[order], return_index=True)
    found = []
    for body, rows in zip(ids.tolist(), np.split(order, firsts)[1:], strict=True):
        seconds = np.clip(np.diff(times[rows]), 0, LOST_AFTER).sum()
        poses = np.empty((int(seconds * rate) + len(rows) + 1, JOINT_COUNT, 3), np.float32)
        while len(rows):
            track = Track(rate)
            used, made = _track_rows(
                times, joints, rows, joint_map, float(rate), track.state, poses
            )
            if made:
                found.append(Tracklet(body, track.start, poses[:made].copy()))
            rows = rows[used:]
    return sorted(found, key=lambda tracklet: tracklet.start)


def performer(recording: Recording, rate: float) -> list[Tracklet]:
    """The tracklets of the person whom a recording is about.

    Of people in view together, that is the one seen longest. A new id that takes over after a
    gap counts as the same person.
    """
    kept: list[Tracklet] = []
    for tracklet in sorted(tracklets(recording, rate), key=lambda found: -len(found.poses)):
        end = tracklet.start + (len(tracklet.poses) - 1) / rate
        if all(
            end < other.start or other.start + (len(other.poses) - 1) / rate < tracklet.start
            for other in kept
        ):
            kept.append(tracklet)
    return sorted(kept, key=lambda tracklet: tracklet.start)


def whole_clip(clip: Recording, rate: float) -> Floats:
    """The performer's poses, (n, 15, 3), with any long gaps closed up."""
    found = performer(clip, rate)
    if not found:
        raise InputError(f"{clip.source or 'the clip'}: no frame holds a usable body")
    return np.concatenate([tracklet.poses for tracklet in found])

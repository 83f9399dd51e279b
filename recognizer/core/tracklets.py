"""The tracklets of a whole recording, made by the same steps as in a live run."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from recognizer.core.body import JOINT_COUNT
from recognizer.core.compiled import Doubles, Floats, Ints, Records, kernel
from recognizer.core.conduct import Conduct, ranked
from recognizer.core.track import LOST_AFTER, UNUSABLE, Track, update
from recognizer.core.vertical import Vertical, turned
from skeleton_drivers import InputError, Recording, Span
from skeleton_drivers.layouts import standard_sources

# A body that is seen for less than both is a tracker's ghost, or passes the edge of the view.
_GLIMPSE_SHARE, _GLIMPSE_SECONDS = 0.3, 2.0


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
        count = update(rate, state, poses[made:], times[row], joints[row], joint_map)
        if count != UNUSABLE:
            made, seen = made + count, times[row]
    return len(rows), made


def turns(recording: Recording) -> list[tuple[int, Floats | None]]:
    """Each `Vertical.turn` of a live run, and the row from which it holds.

    The first vertical to be found holds from the start, which a live run cannot know.
    """
    vertical, joint_map = Vertical(), standard_sources(recording.layout)
    joints = np.require(recording.joints, np.float32, ["C", "W"])
    times = (recording.times - recording.times[:1].sum()).round(6).tolist()
    offsets, ids, floors = recording.offsets.tolist(), recording.ids.tolist(), recording.floors
    found = []
    for frame, time in enumerate(times):
        if time >= vertical.due:
            rows, known = slice(offsets[frame], offsets[frame + 1]), vertical.known
            floor = floors is not None and not np.isnan(floors[frame])
            if vertical.see(time, tuple(ids[rows]), joints[rows], joint_map, floor):
                found.append((rows.start if known else 0, vertical.turn))
    return found


def _upright_joints(recording: Recording) -> Floats:
    joints = np.array(recording.joints, np.float32, order="C")
    for (first, turn), (last, _) in pairwise([*turns(recording), (len(joints), None)]):
        if turn is not None:
            joints[first:last] = turned(joints[first:last], turn)
    return joints


def tracklets(recording: Recording, rate: float) -> list[Tracklet]:
    """Every tracklet of a recording, with the poses that a live run would see."""
    times = recording.row_times - recording.times[:1].sum()
    joints = _upright_joints(recording)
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


def only_body(recording: Recording, body: int | None) -> Recording:
    """With nobody in it but `body`, if one is named."""
    if body is None:
        return recording
    own = recording.ids == body
    if not own.any():
        raise InputError(f"{recording.source or 'the recording'} shows no body {body}")
    return replace(
        recording,
        offsets=np.append(0, own.cumsum())[recording.offsets],
        ids=recording.ids[own],
        joints=recording.joints[own],
        states=None if recording.states is None else recording.states[own],
    )


def performer(recording: Recording, rate: float, spans: Sequence[Span] = ()) -> list[Tracklet]:
    """The tracklets of the person whom a recording is about.

    Of people in view together, that is the one who performs, during the `spans` if there are any.
    A new id that takes over after a gap counts as the same person.
    """
    found = tracklets(recording, rate)
    ends = {each: each.start + (len(each.poses) - 1) / rate for each in found}
    if all(ends[one] < other.start for one, other in pairwise(found)):
        return found
    order = _by_conduct(found, rate, spans or [Span("", 0, recording.seconds)])
    kept: list[Tracklet] = []
    for each in sorted(found, key=lambda each: order.get(each.body, len(order))):
        if all(ends[each] < other.start or ends[other] < each.start for other in kept):
            kept.append(each)
    return sorted(kept, key=lambda tracklet: tracklet.start)


def _by_conduct(found: Sequence[Tracklet], rate: float, spans: Sequence[Span]) -> dict[int, int]:
    """Each body's rank, from 0, without those that are only glimpsed."""
    parts: defaultdict[int, list[Floats]] = defaultdict(list)
    for each, span in product(found, spans):
        first, last = (round((time - each.start) * rate) for time in (span.start, span.end))
        if len(part := each.poses[max(first, 0) : max(last + 1, 0)]):
            parts[each.body].append(part)
    seen = {body: sum(map(len, own)) for body, own in parts.items()}
    enough = min(_GLIMPSE_SHARE * max(seen.values(), default=0), _GLIMPSE_SECONDS * rate)
    people = {body: Conduct.of(own) for body, own in parts.items() if seen[body] >= enough}
    return {body: rank for rank, body in enumerate(ranked(people))}


def whole_clip(clip: Recording, rate: float) -> Floats:
    """The performer's poses, (n, 15, 3), with any long gaps closed up."""
    found = performer(clip, rate)
    if not found:
        raise InputError(f"{clip.source or 'the clip'}: no frame holds a usable body")
    return np.concatenate([tracklet.poses for tracklet in found])

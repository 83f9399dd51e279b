"""Tells people apart in a file that gives them no ids."""

from itertools import pairwise
from math import dist

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.figure import median
from skeleton_drivers.frame import MAX_BODIES

_APART = 0.25  # metres between two people's centres; one person moves less from frame to frame
_FARTHEST_STEP = 0.7  # metres that somebody's centre moves until they are seen again


def are_apart(centres: NDArray[np.floating], frames: NDArray[np.intp]) -> bool:
    """Whether rows that share a frame show different people, and not one at finer times."""
    shared = np.flatnonzero(np.diff(frames) == 0)
    return median(np.linalg.norm(centres[shared + 1] - centres[shared], axis=1)) > _APART


def follow(centres: NDArray[np.floating], frames: NDArray[np.intp]) -> NDArray[np.uint64]:
    """An id for each of (rows, 3), in rising `frames`: that of whoever was last seen nearest.

    A person's place in a list is no id, since trackers change it from frame to frame.
    """
    ids, places = np.zeros(len(frames), np.uint64), centres.tolist()
    last: dict[int, list[float]] = {}
    starts = np.flatnonzero(np.diff(frames, prepend=-1)).tolist()
    for first, end in pairwise([*starts, len(frames)]):
        pairs = [
            (dist(places[r], at), r, body) for r in range(first, end) for body, at in last.items()
        ]
        matched: dict[int, int] = {}
        for distance, row, body in sorted(pairs):
            near = distance < _FARTHEST_STEP or len(last) >= MAX_BODIES
            if near and row not in matched and body not in matched.values():
                matched[row] = body
        for row in range(first, end):
            ids[row] = body = matched.get(row, len(last) + 1)
            last[body] = places[row]
    return ids

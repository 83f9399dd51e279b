"""Sparse codes of the last moments, and their histograms over sliding windows.

A *view* is a patch of recent canonical poses: some channels at some lags. It is whitened to
`WIDTH` numbers and compared with that view's atoms, and its code is shared among the few nearest.
Counts are whole numbers, so a window that adds the newest code and drops the oldest never drifts.
"""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Bytes, Doubles, Floats, Ints, finite_kernel
from recognizer.methods.sparse.posture import CHANNELS, MEMORY, describe

WIDTH = 32
GROUP = 4
"""Rows that are multiplied together; each view has a multiple of this many taps."""

LAGS = 11
ROW = 2 * CHANNELS
"""One lag of the history: a pose's channels, then their mean with the pose before."""
ONE = LAGS * ROW
"""The place in the history that always holds 1."""

FULL = 255
"""What one view's code sums to, and the largest feature."""

_NEAR = np.float32(0.2)  # an atom counts within this share of the way from the best to the mean
_ROOT_FULL = np.float32(math.sqrt(FULL))


class Encoder(NamedTuple):
    """
    Attributes:
        taps: (taps,) places in the history, view after view.
        bounds: (views + 1,) where each view's taps begin.
        projection: (taps, WIDTH) whitens a view; its taps on `ONE` carry the offset.
        atoms: (views, WIDTH, atoms) of unit length.
        edges: (windows + 1,) window `w` holds the codes from `edges[w]` up to `edges[w + 1]` poses
            ago.
    """

    taps: Ints
    bounds: Ints
    projection: Floats
    atoms: Floats
    edges: Ints

    @property
    def words(self) -> int:
        """The length of one code."""
        return int(self.atoms.shape[0] * self.atoms.shape[2])

    @property
    def features(self) -> int:
        return self.words * (len(self.edges) - 1)


class State(NamedTuple):
    """One person's past. `codes` is a ring; `steps` is (1,) and counts the poses seen."""

    steps: NDArray[np.int64]
    memory: Doubles
    history: Floats
    scratch: Floats
    codes: Bytes
    counts: NDArray[np.int16]


def fresh_state(encoder: Encoder) -> State:
    longest_view = int(np.diff(encoder.bounds).max())
    return State(
        np.zeros(1, np.int64),
        np.zeros(MEMORY),
        np.ones(ONE + 1, np.float32),
        np.zeros((3, max(longest_view, encoder.atoms.shape[2], WIDTH)), np.float32),
        np.zeros((encoder.edges[-1] + 1, encoder.words), np.uint8),
        np.zeros((len(encoder.edges) - 1, encoder.words), np.int16),
    )


@finite_kernel
def remember(pose: Floats, first: bool, memory: Doubles, history: Floats) -> None:
    """Moves the history on by one pose. Before the first, the person held still."""
    older, newer = history[ROW:ONE], history[: ONE - ROW]
    for lag in range(LAGS - 2, -1, -1):
        target, source = older[lag * ROW :], newer[lag * ROW :]
        for index in range(ROW):
            target[index] = source[index]
    describe(pose, memory, history)
    before = 0 if first else ROW
    for channel in range(CHANNELS):
        history[CHANNELS + channel] = (history[channel] + history[before + channel]) / 2
    if first:
        for index in range(ONE - ROW):
            older[index] = newer[index]


@finite_kernel
def _product(vector: Floats, matrix: Floats, out: Floats) -> None:
    """`out = vector @ matrix`, for a multiple of `GROUP` rows. Both vectors may be longer."""
    for column in range(matrix.shape[1]):
        out[column] = 0
    for group in range(len(matrix) // GROUP):
        row = GROUP * group
        a, b, c, d = vector[row], vector[row + 1], vector[row + 2], vector[row + 3]
        for column in range(matrix.shape[1]):
            out[column] += (a * matrix[row, column] + b * matrix[row + 1, column]) + (
                c * matrix[row + 2, column] + d * matrix[row + 3, column]
            )


@finite_kernel
def _share_out(likeness: Floats, code: Bytes) -> None:
    """Keeps the atoms nearest to the best, each by how much it clears the cut."""
    best, total = likeness[0], np.float32(0)
    for atom in range(len(code)):
        best = best if best > likeness[atom] else likeness[atom]
        total += likeness[atom]
    cut = best - _NEAR * (best - total / np.float32(len(code)))
    total = np.float32(1e-12)
    for atom in range(len(code)):
        likeness[atom] = likeness[atom] - cut if likeness[atom] > cut else np.float32(0)
        total += likeness[atom]
    scale = np.float32(FULL) / total
    for atom in range(len(code)):
        code[atom] = np.int32(likeness[atom] * scale + np.float32(0.5))


@finite_kernel
def advance(pose: Floats, encoder: Encoder, state: State) -> int:
    """Encodes the next pose and slides the windows. Returns its code's row in `state.codes`."""
    taps, bounds, projection, atoms, edges = encoder
    steps, memory, history, scratch, codes, counts = state
    step = steps[0]
    steps[0] += 1
    remember(pose, step == 0, memory, history)
    newest = step % len(codes)
    patch, whitened, likeness, code = scratch[0], scratch[1], scratch[2], codes[newest]
    size = atoms.shape[2]
    for view in range(len(atoms)):
        own = taps[bounds[view] : bounds[view + 1]]
        for tap in range(len(own)):
            patch[tap] = history[np.uint32(own[tap])]
        _product(patch, projection[bounds[view] : bounds[view + 1]], whitened)
        _product(whitened, atoms[view], likeness)
        _share_out(likeness, code[view * size : (view + 1) * size])

    for window in range(len(counts)):
        count = counts[window]
        if step == 0:
            for word in range(len(count)):
                count[word] = code[word] * (edges[window + 1] - edges[window])
        entering = codes[max(step - edges[window], 0) % len(codes)]
        leaving = codes[max(step - edges[window + 1], 0) % len(codes)]
        for word in range(len(count)):
            count[word] += np.int16(entering[word]) - np.int16(leaving[word])
    return int(newest)


@finite_kernel
def histograms(encoder: Encoder, state: State, features: Bytes) -> None:
    """The square root of each window's histogram, end to end, from 0 to `FULL`."""
    for window in range(len(state.counts)):
        count = state.counts[window]
        out = features[window * len(count) : (window + 1) * len(count)]
        scale = _ROOT_FULL / np.sqrt(np.float32(encoder.edges[window + 1] - encoder.edges[window]))
        for word in range(len(count)):
            out[word] = np.int32(np.sqrt(np.float32(count[word])) * scale)


@finite_kernel
def _features_at(
    poses: Floats, wanted: NDArray[np.bool_], encoder: Encoder, state: State, out: Bytes
) -> None:
    row = 0
    for index in range(len(poses)):
        advance(poses[index], encoder, state)
        if wanted[index]:
            histograms(encoder, state, out[row])
            row += 1


def features_at(
    encoder: Encoder, runs: Sequence[Floats], wanted: Sequence[NDArray[np.bool_]]
) -> Bytes:
    """(wanted poses, features): what a stream sees at those poses of each run, on all cores."""
    firsts = np.cumsum([0, *(mask.sum() for mask in wanted)])
    out = np.empty((firsts[-1], encoder.features), np.uint8)

    def encode(run: int) -> None:
        _features_at(runs[run], wanted[run], encoder, fresh_state(encoder), out[firsts[run] :])

    with ThreadPoolExecutor() as pool:
        list(pool.map(encode, range(len(runs))))
    return out

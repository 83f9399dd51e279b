"""Sparse codes of the last moments, and their histograms over sliding windows.

A *patch* is some channels of the recent descriptors, at some lags. Each kind of patch has its own
dictionary: it is whitened to `WHITENED` numbers, and its code is shared among the nearest atoms.
Counts are whole numbers, so a window that adds the newest code and drops the oldest never drifts.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Bytes, Floats, Ints, Mask, finite_kernel
from recognizer.core.model import Arrays
from recognizer.methods.checks import checked
from recognizer.methods.descriptor import CHANNELS, RATE
from skeleton_drivers import InputError

WHITENED = 32
GROUP = 4
"""Rows that are multiplied together; each patch has a multiple of this many taps."""

LAGS = 11
ROW = 2 * CHANNELS
"""One lag of the history: a pose's channels, then their mean with the pose before."""
ONE = LAGS * ROW
"""The place in the history that always holds 1."""

FULL = 255
"""What one patch's code sums to, and the largest feature."""

_NEAR = np.float32(0.2)  # an atom counts within this share of the way from the best to the mean
_MOST_LAG = 120  # a window's counts must fit 16 bits
_ROOT_FULL = np.float32(math.sqrt(FULL))


class State(NamedTuple):
    """One person's past. `codes` is a ring; `steps` is (1,) and counts the poses seen."""

    steps: NDArray[np.int64]
    history: Floats
    scratch: Floats
    codes: Bytes
    counts: NDArray[np.int16]


class SparseCodes(NamedTuple):
    """An `Encoder`. Its features are the square root of each window's histogram, end to end.

    Attributes:
        taps: (taps,) places in the history, patch after patch.
        bounds: (patches + 1,) where each patch's taps begin.
        projection: (taps, WHITENED) whitens a patch; its taps on `ONE` carry the offset.
        atoms: (patches, WHITENED, atoms) of unit length.
        edges: (windows + 1,) window `w` holds the codes from `edges[w]` up to `edges[w + 1]` poses
            ago.
    """

    taps: Ints
    bounds: Ints
    projection: Floats
    atoms: Floats
    edges: Ints

    @classmethod
    def restore(cls, arrays: Arrays) -> "SparseCodes":
        taps = checked(arrays, "taps", np.int32, (None,), (0, ONE))
        atoms = checked(arrays, "atoms", np.float32, (None, WHITENED, None))
        bounds = checked(arrays, "bounds", np.int32, (len(atoms) + 1,), (0, len(taps)))
        if (np.diff(bounds) <= 0).any() or (bounds % GROUP).any():
            raise InputError(f"the array 'bounds' must rise in multiples of {GROUP}")
        edges = checked(arrays, "edges", np.int32, (None,), (0, _MOST_LAG))
        if len(edges) < 2 or (np.diff(edges) <= 0).any():
            raise InputError("the array 'edges' must rise, and hold at least one window")
        projection = checked(arrays, "projection", np.float32, (len(taps), WHITENED))
        return cls(taps, bounds, projection, atoms, edges)

    def stored(self) -> Arrays:
        return self._asdict()

    @property
    def code_length(self) -> int:
        return int(self.atoms.shape[0] * self.atoms.shape[2])

    @property
    def width(self) -> int:
        return self.code_length * (len(self.edges) - 1)

    @property
    def delay(self) -> float:
        """The length of the newest window."""
        return int(self.edges[1]) / RATE

    def initial_state(self) -> State:
        longest_patch = int(np.diff(self.bounds).max())
        return State(
            np.zeros(1, np.int64),
            np.ones(ONE + 1, np.float32),
            np.zeros((3, max(longest_patch, self.atoms.shape[2], WHITENED)), np.float32),
            np.zeros((self.edges[-1] + 1, self.code_length), np.uint8),
            np.zeros((len(self.edges) - 1, self.code_length), np.int16),
        )

    def step(self, descriptor: Floats, state: State, features: Bytes) -> None:
        _step(descriptor, self, state, features)

    def encode(self, descriptors: Floats, wanted: Mask, features: Bytes) -> None:
        _encode(descriptors, wanted, self, self.initial_state(), features)


@finite_kernel
def push_history(descriptor: Floats, first: bool, history: Floats) -> None:
    """Moves the history on by one pose. Before the first, the person held still."""
    older, newer = history[ROW:ONE], history[: ONE - ROW]
    for lag in range(LAGS - 2, -1, -1):
        target, source = older[lag * ROW :], newer[lag * ROW :]
        for index in range(ROW):
            target[index] = source[index]
    before = 0 if first else ROW
    for channel in range(CHANNELS):
        history[channel] = descriptor[channel]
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
def _soft_assign(similarity: Floats, code: Bytes) -> None:
    """Keeps the atoms nearest to the best, each by how much it clears the cut."""
    best, total = similarity[0], np.float32(0)
    for atom in range(len(code)):
        best = best if best > similarity[atom] else similarity[atom]
        total += similarity[atom]
    cut = best - _NEAR * (best - total / np.float32(len(code)))
    total = np.float32(1e-12)
    for atom in range(len(code)):
        similarity[atom] = similarity[atom] - cut if similarity[atom] > cut else np.float32(0)
        total += similarity[atom]
    scale = np.float32(FULL) / total
    for atom in range(len(code)):
        code[atom] = np.int32(similarity[atom] * scale + np.float32(0.5))


@finite_kernel
def add_code(descriptor: Floats, encoder: SparseCodes, state: State) -> int:
    """Encodes the next pose and slides the windows. Returns its code's row in `state.codes`."""
    taps, bounds, projection, atoms, edges = encoder
    steps, history, scratch, codes, counts = state
    step = steps[0]
    steps[0] += 1
    push_history(descriptor, step == 0, history)
    newest = step % len(codes)
    values, whitened, similarity, code = scratch[0], scratch[1], scratch[2], codes[newest]
    size = atoms.shape[2]
    for patch in range(len(atoms)):
        own = taps[bounds[patch] : bounds[patch + 1]]
        for tap in range(len(own)):
            values[tap] = history[np.uint32(own[tap])]
        _product(values, projection[bounds[patch] : bounds[patch + 1]], whitened)
        _product(whitened, atoms[patch], similarity)
        _soft_assign(similarity, code[patch * size : (patch + 1) * size])

    for window in range(len(counts)):
        count = counts[window]
        if step == 0:
            for atom in range(len(count)):
                count[atom] = code[atom] * (edges[window + 1] - edges[window])
        entering = codes[max(step - edges[window], 0) % len(codes)]
        leaving = codes[max(step - edges[window + 1], 0) % len(codes)]
        for atom in range(len(count)):
            count[atom] += np.int16(entering[atom]) - np.int16(leaving[atom])
    return int(newest)


@finite_kernel
def _histograms(encoder: SparseCodes, state: State, features: Bytes) -> None:
    for window in range(len(state.counts)):
        count = state.counts[window]
        out = features[window * len(count) : (window + 1) * len(count)]
        scale = _ROOT_FULL / np.sqrt(np.float32(encoder.edges[window + 1] - encoder.edges[window]))
        for atom in range(len(count)):
            out[atom] = np.int32(np.sqrt(np.float32(count[atom])) * scale)


@finite_kernel
def _step(descriptor: Floats, encoder: SparseCodes, state: State, features: Bytes) -> None:
    add_code(descriptor, encoder, state)
    _histograms(encoder, state, features)


@finite_kernel
def _encode(
    descriptors: Floats, wanted: Mask, encoder: SparseCodes, state: State, features: Bytes
) -> None:
    row = 0
    for index in range(len(descriptors)):
        add_code(descriptors[index], encoder, state)
        if wanted[index]:
            _histograms(encoder, state, features[row])
            row += 1

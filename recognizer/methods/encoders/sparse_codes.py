"""Sparse codes of the last moments, and their histograms over sliding windows.

A *patch* is some channels of the recent descriptors, at some lags. Each kind of patch has its own
dictionary: it is whitened to `WHITENED` numbers, and its code is shared among the nearest atoms.
Counts are whole numbers, so a window that adds the newest code and drops the oldest never drifts.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import (
    Bytes,
    Floats,
    Ints,
    Mask,
    Records,
    Step,
    bound,
    finite_helper,
    finite_lean_kernel,
)
from recognizer.core.model import Arrays
from recognizer.methods import simd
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
_MOST_ATOMS = 512  # of a patch, whose similarities are one vector
_MOST_LAG = 120  # a window's counts must fit 16 bits
_ROOT_FULL = np.float32(math.sqrt(FULL))


@cache
def _patch_type(atoms: int) -> np.dtype[np.void]:
    return np.dtype([("whitened", "f4", (WHITENED,)), ("atoms", "u1", (0, atoms))])


class State(NamedTuple):
    """One person's past. `codes` is a ring; `steps` is (1,) and counts the poses seen.

    `patches` is scratch. Its type tells the compiler how many atoms a patch has.
    """

    steps: NDArray[np.int64]
    history: Floats
    patches: Records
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
        if atoms.shape[2] > _MOST_ATOMS:
            raise InputError(f"a patch has {atoms.shape[2]} atoms; the limit is {_MOST_ATOMS}")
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
        return State(
            np.zeros(1, np.int64),
            np.ones(ONE + 1, np.float32),
            np.zeros(len(self.atoms), _patch_type(self.atoms.shape[2])),
            np.zeros((self.edges[-1] + 1, self.code_length), np.uint8),
            np.zeros((len(self.edges) - 1, self.code_length), np.int16),
        )

    def bind(self, descriptor: Floats, state: State, features: Bytes, skim: bool = False) -> Step:
        return bound(add_code, descriptor, features, self, state, skim)

    def encode(self, descriptors: Floats, wanted: Mask, features: Bytes) -> None:
        _encode(descriptors, wanted, features, self, self.initial_state())


@finite_helper
def push_history(descriptor: Floats, first: bool, history: Floats) -> None:
    """Moves the history on by one pose. Before the first, the person held still."""
    now = simd.load(descriptor, 0, CHANNELS)
    before = now if first else simd.load(history, 0, CHANNELS)
    for _ in range(LAGS if first else 1):
        for at in range(ONE - ROW, 0, -ROW):
            simd.store(history, at, simd.load(history, at - ROW, ROW))
        simd.store(history, 0, now)
        simd.store(history, CHANNELS, (now + before) * 0.5)


@finite_helper
def _whiten(
    history: Floats, taps: Ints, projection: Floats, first: int, last: int, out: Floats
) -> None:
    """Of the patch whose taps run from `first` up to `last`."""
    a = b = c = d = simd.filled(0.0, WHITENED)
    for tap in range(first, last, GROUP):
        a += simd.load(projection, (tap, 0), WHITENED) * history[np.uint32(taps[np.uint32(tap)])]
        b += (
            simd.load(projection, (tap + 1, 0), WHITENED)
            * history[np.uint32(taps[np.uint32(tap + 1)])]
        )
        c += (
            simd.load(projection, (tap + 2, 0), WHITENED)
            * history[np.uint32(taps[np.uint32(tap + 2)])]
        )
        d += (
            simd.load(projection, (tap + 3, 0), WHITENED)
            * history[np.uint32(taps[np.uint32(tap + 3)])]
        )
    simd.store(out, 0, (a + b) + (c + d))


@finite_helper
def _soft_assign(patches: Records, patch: int, atoms: Floats, code: Bytes) -> None:
    """Keeps the atoms nearest to the best, each by how much it clears the cut."""
    whitened, size = patches[patch].whitened, patches[patch].atoms
    similarity = simd.filled(0.0, size)
    for row in range(WHITENED):
        if whitened[row]:  # a short patch fills only some rows
            similarity += simd.load(atoms, (patch, row, 0), size) * whitened[row]
    best, mean = simd.largest(similarity), simd.total(similarity) / np.float32(size.shape[1])
    kept = simd.positive(similarity - (best - _NEAR * (best - mean)))
    scale = np.float32(FULL) / (simd.total(kept) + np.float32(1e-12))
    simd.store(code, patch * size.shape[1], kept * scale + 0.5)


@finite_lean_kernel
def add_code(
    descriptor: Floats, features: Bytes, encoder: SparseCodes, state: State, skim: bool | np.bool_
) -> int:
    """Encodes the next pose, slides the windows, and writes `features` unless that is empty.

    To `skim` is to repeat the last pose's code. Returns the code's row in `state.codes`.
    """
    taps, bounds, projection, atoms, edges = encoder
    steps, history, patches, codes, counts = state
    step = steps[0]
    steps[0] += 1
    push_history(descriptor, step == 0, history)
    newest = step % len(codes)
    code = codes[newest]
    if skim and step:
        last = codes[(step - 1) % len(codes)]
        for atom in range(len(code)):
            code[atom] = last[atom]
    else:
        for patch in range(len(atoms)):
            first, end = bounds[patch], bounds[patch + 1]
            _whiten(history, taps, projection, first, end, patches[patch].whitened)
        for patch in range(len(atoms)):
            _soft_assign(patches, patch, atoms, code)

    for window in range(len(counts)):
        count, length = counts[window], edges[window + 1] - edges[window]
        if step == 0:
            for atom in range(len(count)):
                count[atom] = code[atom] * length
        entering = codes[max(step - edges[window], 0) % len(codes)]
        leaving = codes[max(step - edges[window + 1], 0) % len(codes)]
        for atom in range(len(count)):
            count[atom] += np.int16(entering[atom]) - np.int16(leaving[atom])
        out = features[window * len(count) : (window + 1) * len(count)]
        scale = _ROOT_FULL / np.sqrt(np.float32(length))
        for atom in range(0 if skim else len(out)):
            out[atom] = np.int32(np.sqrt(np.float32(count[atom])) * scale)
    return int(newest)


@finite_lean_kernel
def _encode(
    descriptors: Floats, wanted: Mask, features: Bytes, encoder: SparseCodes, state: State
) -> None:
    row = 0
    for index in range(len(descriptors)):
        own = features[row, : features.shape[1] * wanted[index]]
        add_code(descriptors[index], own, encoder, state, np.bool_(False))
        row += wanted[index]

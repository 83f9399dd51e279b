"""Edit distances, with unit costs, from one string to many at once.

An editing path between strings of n and m symbols that pairs up `paired` symbols, `matched` of
them equal, has n + m - paired steps, of which all but `matched` cost 1. The normalised edit
distance (Marzal and Vidal, 1993) is the least cost a step, so it is 1 less the greatest ratio
matched / steps. That ratio is found exactly by fractional programming: take the path that does
best against the ratio so far, and repeat until the ratio stops rising, mostly at the second pass.
The table holds whole numbers, and `_LANES` strings go through it side by side in vector registers.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Doubles, Ints, kernel

Symbols = NDArray[np.uint8]

LONGEST = 2**16
"""Symbols in a stored string, which keeps the table small and its entries within 64 bits."""

_LANES = 32
_FIRST_GUESS = 3  # one step in so many is a match


@kernel
def _fill(query: Symbols, table: NDArray[Any], cells: int) -> NDArray[Any]:
    """The last row of the table. Its other rows hold each cell's symbol and two gains."""
    whole = table.dtype.type
    symbols, unequal, equal, above, row = table[0], table[1], table[2], table[3], table[4]
    above[: cells + _LANES] = 0
    row[:_LANES] = 0
    for symbol in query:
        wanted = whole(symbol)
        for cell in range(cells):
            miss, match = unequal[cell], equal[cell]
            across = whole(above[cell] + (match if symbols[cell] == wanted else miss))
            row[cell + _LANES] = max(across, above[cell + _LANES], row[cell])
        above, row = row, above
    last: NDArray[Any] = above
    return last


@kernel
def _add_distances(
    query: Symbols,
    symbols: Symbols,
    starts: Ints,
    by_length: Ints,
    exact: bool,
    table: NDArray[Any],
    totals: Doubles,
) -> None:
    # A path gains `steps` for a match and `matches` for a pair; the low digits count its matches.
    matches = np.ones(len(by_length), np.int64)
    steps = matches * (_FIRST_GUESS if exact else 1)
    pending, count = by_length.copy(), len(by_length)
    while count:
        kept = 0
        for first in range(0, count, _LANES):
            batch = pending[first : min(first + _LANES, count)].copy()
            longest = starts[batch[-1] + 1] - starts[batch[-1]]
            radix = min(longest, len(query)) + 1
            for lane, string in enumerate(batch):
                for place in range(starts[string + 1] - starts[string]):
                    cell = place * _LANES + lane
                    table[0, cell] = symbols[starts[string] + place]
                    table[1, cell] = matches[string] * radix
                    table[2, cell] = (matches[string] + steps[string]) * radix + 1
            last = _fill(query, table, longest * _LANES)
            for lane, string in enumerate(batch):
                length = starts[string + 1] - starts[string]
                gain, matched = divmod(last[length * _LANES + lane], radix)
                paired = (gain - matched * steps[string]) // matches[string]
                taken = len(query) + length - paired
                if exact and matched and matched * steps[string] != matches[string] * taken:
                    matches[string], steps[string] = matched, taken
                    pending[kept] = string
                    kept += 1
                elif exact and not matched and steps[string] <= len(query) + length:
                    matches[string], steps[string] = 1, len(query) + length + 1
                    pending[kept] = string
                    kept += 1
                else:
                    totals[string] += 1 - matched / taken
        count = kept


def edit_distances(query: Symbols, symbols: Symbols, starts: Ints, exact: bool = True) -> Doubles:
    """The distance from `query` to each string, summed over the ranks.

    Args:
        query: (ranks, length), with at least one symbol.
        symbols: (ranks, total) the strings end to end, none of them empty.
        starts: (strings + 1,) where each begins.
        exact: If false, the Levenshtein distance divided by the length of its path (the longest,
            where several cost the same), which is never below the normalised edit distance.
    """
    lengths = np.diff(starts)
    by_length = np.argsort(lengths, kind="stable").astype(np.int32)
    longest = int(lengths[by_length[-1]])
    shorter = min(longest, query.shape[1]) + 1
    largest = (longest + query.shape[1] + shorter + _FIRST_GUESS) * shorter**2
    table = np.zeros((5, (longest + 1) * _LANES), np.int32 if largest < 2**31 else np.int64)
    totals = np.zeros(len(lengths))
    for asked, known in zip(query, symbols, strict=True):
        _add_distances(asked, known, starts, by_length, exact, table, totals)
    return totals

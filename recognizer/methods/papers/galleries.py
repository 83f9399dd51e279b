"""Remembered codes, and the distance from a new code to each of them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from recognizer.core.compiled import Doubles, Floats, Ints, kernel
from recognizer.core.model import Arrays
from recognizer.methods.checks import checked
from recognizer.methods.papers import settings as kinds
from recognizer.methods.papers.angles import ANGLES
from recognizer.methods.papers.dynamics import identify, martin_distances
from recognizer.methods.papers.edit_distance import LONGEST, Symbols, edit_distances
from recognizer.methods.papers.encoder import Code
from skeleton_drivers import InputError

_STABLE = 0.99  # the largest pole of a fitted system
_TINY = np.float32(1e-20)


class Gallery(ABC):
    """In a Gaussian kernel its distances are raised to `power`: 1 where they are squares."""

    power: ClassVar[int] = 2

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def distances(self, code: Code) -> Doubles: ...

    @abstractmethod
    def stored(self, prefix: str) -> Arrays: ...


class Strings(Gallery):
    """Sequences of ranked symbols, (ranks, total) end to end, under an edit distance."""

    def __init__(self, symbols: Symbols, lengths: Ints, exact: bool) -> None:
        self._symbols, self._lengths, self._exact = symbols, lengths, exact
        self._starts = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)

    def __len__(self) -> int:
        return len(self._lengths)

    def distances(self, code: Code) -> Doubles:
        return edit_distances(
            np.ascontiguousarray(code.T), self._symbols, self._starts, self._exact
        )

    def stored(self, prefix: str) -> Arrays:
        return {f"{prefix}.symbols": self._symbols, f"{prefix}.lengths": self._lengths}


@kernel
def _chi_squared(histogram: Floats, others: Floats) -> Doubles:
    distances = np.empty(len(others))
    for row in range(len(others)):
        total = np.float32(0)
        for column in range(len(histogram)):
            one, other = histogram[column], others[row, column]
            total += (one - other) * (one - other) / (one + other + _TINY)
        distances[row] = total / 2
    return distances


def _histogram(counts: Code, parts: int) -> Floats:
    histogram: Floats = (counts * parts / counts.sum()).astype(np.float32)
    return histogram


class Histograms(Gallery):
    """Counts under the χ² distance. A row is `parts` histograms side by side, each of sum 1."""

    power = 1

    def __init__(self, rows: Floats, parts: int) -> None:
        self._rows, self._parts = rows, parts

    def __len__(self) -> int:
        return len(self._rows)

    def distances(self, code: Code) -> Doubles:
        return _chi_squared(_histogram(code, self._parts), self._rows)

    def stored(self, prefix: str) -> Arrays:
        return {f"{prefix}.histograms": self._rows}


class Systems(Gallery):
    """Series, as linear dynamical systems (n, order + outputs, order), under Martin's distance."""

    def __init__(self, systems: Doubles) -> None:
        self._systems = systems

    def __len__(self) -> int:
        return len(self._systems)

    def distances(self, code: Code) -> Doubles:
        return martin_distances(identify(code, self._systems.shape[2], _STABLE), self._systems)

    def stored(self, prefix: str) -> Arrays:
        return {f"{prefix}.systems": self._systems}


def gallery_of(settings: kinds.DistanceSettings, codes: Sequence[Code]) -> Gallery:
    match settings:
        case kinds.SmijSettings() | kinds.SmijPaperSettings():
            lengths = np.array([len(code) for code in codes], np.int32)
            if lengths.max() > LONGEST:
                raise InputError(f"a clip has {lengths.max()} segments; the most is {LONGEST}")
            symbols = np.ascontiguousarray(np.concatenate(codes).T)
            return Strings(symbols, lengths, settings.distance == "normalised")
        case kinds.LdspSettings():
            return Systems(np.array([identify(code, settings.order, _STABLE) for code in codes]))
        case _:
            parts = settings.top if isinstance(settings, kinds.HmijSettings) else 1
            return Histograms(np.array([_histogram(code, parts) for code in codes]), parts)


def restore_gallery(settings: kinds.DistanceSettings, arrays: Arrays, prefix: str) -> Gallery:
    match settings:
        case kinds.SmijSettings() | kinds.SmijPaperSettings():
            lengths = checked(arrays, f"{prefix}.lengths", np.int32, (None,), (1, LONGEST))
            shape = settings.top, int(lengths.sum())
            symbols = checked(arrays, f"{prefix}.symbols", np.uint8, shape)
            return Strings(symbols, lengths, settings.distance == "normalised")
        case kinds.LdspSettings(order=order):
            each = order + len(ANGLES), order
            return Systems(checked(arrays, f"{prefix}.systems", np.float64, (None, *each)))
        case kinds.HmijSettings(top=parts):
            bins = parts * len(ANGLES)
        case kinds.HmwSettings(words=bins):
            parts = 1
    rows = checked(arrays, f"{prefix}.histograms", np.float32, (None, bins), (0, 1))
    return Histograms(rows, parts)

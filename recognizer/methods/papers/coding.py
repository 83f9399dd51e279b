"""The encoders of Qi, Wang, Lin and Li (2018): which atoms appear in short runs of poses."""

from abc import abstractmethod

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from recognizer.core.body import JOINT_COUNT
from recognizer.core.compiled import Floats, Ints, kernel
from recognizer.core.model import Arrays
from recognizer.methods.papers.encoder import Code, Encoder
from recognizer.methods.papers.product import inner_products
from recognizer.methods.papers.pursuit import NO_ATOM, pursue
from recognizer.methods.papers.settings import (
    CodingSettings,
    SparseOmpSettings,
    SparsePaperSettings,
)

COORDINATES = JOINT_COUNT * 3

_BATCH = 32  # sub-volumes coded at once, so that a long clip needs no more memory than a short one
_VECTOR = 8  # numbers that a processor multiplies at once
_TINY = 1e-12


def sub_volumes(poses: Floats, span: int) -> Floats:
    """Each run of `span` poses as one row, (runs, span × 45), with every pose about its centre."""
    centred = (poses - poses.mean(1, keepdims=True)).ravel()
    return sliding_window_view(centred, span * COORDINATES)[::COORDINATES].copy()


def unit_rows(rows: Floats) -> Floats:
    unit: Floats = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), _TINY)
    return unit


class AtomCounts(Encoder):
    """(labels × atoms,): in how many sub-volumes each atom appears.

    Args:
        whitening: (..., components, span × 45).
        atoms: (labels, atoms, components).
    """

    counts = True
    hop = 1

    def __init__(self, settings: CodingSettings, whitening: Floats, atoms: Floats) -> None:
        self.span, self.width = settings.poses(settings.patch), atoms.shape[0] * atoms.shape[1]
        self._whitening, self._atoms = whitening, atoms

    def encode(self, poses: Floats) -> Code:
        total = np.zeros(self.width, np.int32)
        for first in range(0, len(poses) - self.span + 1, _BATCH):
            self._count(
                sub_volumes(poses[first : first + _BATCH + self.span - 1], self.span), total
            )
        return total

    @abstractmethod
    def _count(self, volumes: Floats, total: Ints) -> None: ...

    def stored(self) -> Arrays:
        return {"whitening": self._whitening, "atoms": self._atoms}


class PursuitCounts(AtomCounts):
    """As printed: one whitening about `mean`, then matching pursuit over every label's atoms."""

    def __init__(
        self, settings: SparseOmpSettings, mean: Floats, whitening: Floats, atoms: Floats
    ) -> None:
        super().__init__(settings, whitening, atoms)
        self._mean, self._nonzero = mean, settings.nonzero

    def _count(self, volumes: Floats, total: Ints) -> None:
        white = inner_products(volumes - self._mean, self._whitening)
        chosen = pursue(white, self._atoms.reshape(self.width, -1), self._nonzero)
        np.add.at(total, chosen[chosen != NO_ATOM], 1)

    def stored(self) -> Arrays:
        return {**super().stored(), "mean": self._mean}


@kernel
def _count_correlated(
    volumes: Floats, whitening: Floats, atoms: Floats, threshold: np.float32, total: Ints
) -> None:
    correlations = inner_products(inner_products(volumes, whitening), atoms)
    for volume in range(len(volumes)):
        for atom in range(len(atoms)):
            total[atom] += abs(correlations[volume, atom]) >= threshold


class ProjectionCounts(AtomCounts):
    """As the authors ran it: an atom appears where its correlation reaches a threshold.

    They fold each label's whitening into its atoms. Here the two stay apart, which gives the same
    correlations for a fraction of the arithmetic: `atoms[label] @ whitening[label]` has unit rows.
    """

    def __init__(self, settings: SparsePaperSettings, whitening: Floats, atoms: Floats) -> None:
        super().__init__(settings, whitening, atoms)
        self._threshold = np.float32(settings.threshold)
        # A label with fewer components than the most is padded with zeros, which need no work.
        used = -(-whitening.any(2).sum(1) // _VECTOR) * _VECTOR
        self._labels = [
            (whitening[label, :count], atoms[label, :, :count].copy())
            for label, count in enumerate(used)
        ]

    def _count(self, volumes: Floats, total: Ints) -> None:
        unit = unit_rows(volumes)
        for label, own in zip(self._labels, total.reshape(len(self._labels), -1), strict=True):
            _count_correlated(unit, *label, self._threshold, own)

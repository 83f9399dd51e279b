"""One measured figure."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_PER_SECOND = {"s": 1, "ms": 1e3, "µs": 1e6}


class Row(NamedTuple):
    """`value` is the median where there is a `p99`."""

    work: str
    unit: str
    value: float
    p99: float | None = None

    def cells(self) -> list[str]:
        return [
            self.work,
            self._shown(self.value),
            "" if self.p99 is None else self._shown(self.p99),
        ]

    def _shown(self, number: float) -> str:
        return f"{number:.{0 if number >= 100 or number % 1 == 0 else 2}f} {self.unit}".rstrip()


def spread(work: str, seconds: Sequence[float], unit: str = "ms") -> Row:
    median, p99 = _PER_SECOND[unit] * np.percentile(seconds or [math.nan], [50, 99])
    return Row(f"{work} (n = {len(seconds)})", unit, float(median), float(p99))

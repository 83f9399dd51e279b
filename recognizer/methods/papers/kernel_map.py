"""The explicit map of the γ-homogeneous χ² kernel (Vedaldi and Zisserman, 2012).

The kernel is k(x, y) = (xy)^(γ/2) sech((log y - log x) / 2), which is 2xy / (x + y) at γ = 1.
"""

import numpy as np

from recognizer.core.compiled import Doubles, Floats
from recognizer.methods.papers.encoder import Code

TERMS = 3
"""Features for each value: the spectrum's constant term, and one cosine and sine."""

_STEP = 0.6  # between the samples of the spectrum
_CONSTANT = np.sqrt(_STEP)
_WAVE = np.sqrt(2 * _STEP / np.cosh(np.pi * _STEP))


def kernel_map(values: Doubles, gamma: float) -> Floats:
    """(n,) values from 0 up as (n, `TERMS`) features whose inner products approach the kernel."""
    phase = _STEP * np.log(np.where(values > 0, values, 1))
    terms = [np.full(len(values), _CONSTANT), _WAVE * np.cos(phase), _WAVE * np.sin(phase)]
    return np.asarray(np.stack(terms, 1) * values[:, None] ** (gamma / 2), np.float32)


class MappedHistogram:
    """The features of counts: the kernel map of their histogram in percent."""

    def __init__(self, bins: int, gamma: float) -> None:
        self.width, self._gamma = bins * TERMS, gamma

    def __call__(self, counts: Code, /) -> Floats:
        # Thousands of bins share a few different counts, so each count is mapped once.
        percent = np.arange(counts.max() + 1) * (100 / max(counts.sum(), 1))
        return kernel_map(percent, self._gamma).take(counts, axis=0).ravel()

    def stored(self, prefix: str) -> dict[str, Floats]:
        return {}

"""Orthogonal matching pursuit."""

import numpy as np

from recognizer.core.compiled import Floats, Ints, kernel
from recognizer.methods.papers.product import inner_products

NO_ATOM = -1

_EXPLAINED = 1e-5  # of a sample's length: a smaller correlation is rounding error


@kernel
def _strongest(correlations: Floats) -> int:
    """The place of the largest magnitude. As whole numbers, magnitudes compare in vectors."""
    bits = correlations.view(np.int32)
    magnitude = np.int32(0x7FFFFFFF)
    largest = np.int32(0)
    for place in range(len(bits)):
        largest = max(largest, np.int32(bits[place] & magnitude))
    place = 0
    while bits[place] & magnitude != largest:
        place += 1
    return place


@kernel
def pursue(samples: Floats, atoms: Floats, nonzero: int) -> Ints:
    """The atoms that code each sample, (samples, nonzero), in the order chosen.

    `samples` and the unit `atoms` are rows. A sample that needs fewer ends in `NO_ATOM`.
    """
    chosen = np.full((len(samples), nonzero), NO_ATOM, np.int32)
    residuals = samples.copy()
    bases = np.zeros((len(samples), nonzero, samples.shape[1]), np.float32)
    least = _EXPLAINED * np.sqrt((samples**2).sum(1))
    for step in range(nonzero):
        correlations = inner_products(residuals, atoms)
        for sample in range(len(samples)):
            best = _strongest(correlations[sample])
            if not abs(correlations[sample, best]) > least[sample]:
                continue
            chosen[sample, step] = best
            direction = bases[sample, step]
            direction[:] = atoms[best]
            for earlier in bases[sample, :step]:
                direction -= (direction * earlier).sum() * earlier
            direction /= np.sqrt((direction**2).sum())
            residuals[sample] -= (residuals[sample] * direction).sum() * direction
    return chosen

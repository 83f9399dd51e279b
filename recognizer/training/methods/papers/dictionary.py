"""Whitening, and dictionaries under an L0 penalty. Samples and atoms are rows."""

from collections.abc import Iterator

import numpy as np

from recognizer.core.compiled import Floats, kernel

_LEAST_VARIANCE = 1e-8  # m²: below this a component is rounding error
_PROXIMITY = np.float32(1e-3)  # holds an atom near its last value, and an unused one in place


def whitening(samples: Floats, share: float) -> Floats:
    """(components, size): the fewest that hold `share` of the samples' energy, each scaled to 1."""
    energies, directions = np.linalg.eigh((samples.T @ samples).astype(np.float64) / len(samples))
    energies, directions = energies[::-1].clip(0), directions.T[::-1]
    count = np.searchsorted(energies.cumsum(), share * energies.sum()) + 1
    scales = np.sqrt(energies[:count, None].clip(_LEAST_VARIANCE))
    return np.ascontiguousarray(directions[:count] / scales, np.float32)


@kernel
def _sweep(residuals: Floats, atoms: Floats, codes: Floats, threshold: float) -> None:
    """One proximal step on each atom's codes and then on the atom, keeping `residuals` true."""
    size = atoms.shape[1]
    for atom, code in zip(atoms, codes):  # noqa: B905
        pull = _PROXIMITY * atom
        for sample in range(len(residuals)):
            old = new = code[sample]
            for axis in range(size):
                new += residuals[sample, axis] * atom[axis]
            code[sample] = new = new if abs(new) > threshold else np.float32(0)
            if old or new:
                for axis in range(size):
                    residuals[sample, axis] += old * atom[axis]
                    pull[axis] += new * residuals[sample, axis]
        atom[:] = pull / np.sqrt((pull**2).sum())
        for user in np.flatnonzero(code):
            for axis in range(size):
                residuals[user, axis] -= code[user] * atom[axis]


def descend(samples: Floats, atoms: Floats, penalty: float) -> Iterator[Floats]:
    """Lowers ½‖samples - codesᵀ atoms‖² + penalty ‖codes‖₀ by proximal steps (Bao et al., 2014).

    Each atom and its codes are a block. A unit atom makes the step size 1, at which the proximal
    step on the codes is a hard threshold at √(2 penalty). Changes the unit `atoms` in place and
    yields the codes, (atoms, samples), after each sweep. Ends if all codes are zero.
    """
    residuals, codes = samples.copy(), np.zeros((len(atoms), len(samples)), np.float32)
    while True:
        _sweep(residuals, atoms, codes, np.sqrt(2 * penalty))
        if not codes.any():
            return
        yield codes

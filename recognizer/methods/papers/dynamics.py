"""Linear dynamical systems, x' = A x and y = C x, and the Martin distance between them.

A system is one array, (order + outputs, order): A above C.
"""

import numpy as np

from recognizer.core.compiled import Doubles, Floats, kernel

_DOUBLINGS = 16  # sums 65,536 steps at most
_NEGLIGIBLE = 1e-12
_RIDGE = 1e-9  # keeps the fit defined where nothing moves
_LEAST_OVERLAP = 1e-30


@kernel
def _multiply(left: Doubles, right: Doubles, out: Doubles) -> None:
    for row in range(left.shape[0]):
        for column in range(right.shape[1]):
            total = 0.0
            for inner in range(left.shape[1]):
                total += left[row, inner] * right[inner, column]
            out[row, column] = total


@kernel
def _powers(system: Doubles) -> Doubles:
    """A, A², A⁴ and so on, until they vanish."""
    order = system.shape[1]
    powers = np.empty((_DOUBLINGS, order, order))
    powers[0] = system[:order]
    for step in range(1, _DOUBLINGS):
        _multiply(powers[step - 1], powers[step - 1], powers[step])
        if (powers[step] ** 2).sum() < _NEGLIGIBLE:
            return powers[:step]
    return powers


@kernel
def _overlaps(system: Doubles, others: Doubles) -> Doubles:
    """The product of two endless observability matrices, for each of `others`, by doubling."""
    order = system.shape[1]
    powers = _powers(system)
    overlaps = np.empty((len(others), order, order))
    half, term, power = np.empty((order, order)), np.empty((order, order)), np.empty((order, order))
    for other, overlap in zip(others, overlaps):  # noqa: B905
        _multiply(system[order:].T, other[order:], overlap)
        power[:] = other[:order]
        for own in powers:
            _multiply(overlap, power, half)
            _multiply(own.T, half, term)
            _multiply(power, power, half)
            for row in range(order):
                for column in range(order):
                    overlap[row, column] += term[row, column]
                    power[row, column] = half[row, column]
    return overlaps


def normal_form(system: Doubles) -> Doubles:
    """The same stable system, in states that make its observability matrix orthonormal."""
    order = system.shape[1]
    root = np.linalg.cholesky(_overlaps(system, system[None])[0]).T
    normal: Doubles = np.vstack([root @ system[:order], system[order:]]) @ np.linalg.inv(root)
    return normal


def identify(series: Floats, order: int, radius: float) -> Doubles:
    """Fits (n, outputs) values as Doretto et al. (2003) do, and gives the `normal_form`.

    The Martin distance needs stable systems, so A is shrunk until no pole lies beyond `radius`.
    """
    centred = series - series.mean(0, dtype=np.float64)
    observation = np.linalg.eigh(centred.T @ centred)[1][:, -order:]
    states = centred @ observation
    before, after = states[:-1], states[1:]
    dynamics = np.linalg.solve(before.T @ before + _RIDGE * np.eye(order), before.T @ after).T
    dynamics *= radius / max(np.abs(np.linalg.eigvals(dynamics)).max(), radius)
    return normal_form(np.vstack([dynamics, observation]))


def martin_distances(system: Doubles, others: Doubles) -> Doubles:
    """The root of -log ∏ cos² θ over the subspace angles θ. All systems are in `normal_form`."""
    cosines = np.abs(np.linalg.det(np.nan_to_num(_overlaps(system, others)).clip(-1, 1)))
    distances: Doubles = np.sqrt(-2 * np.log(cosines.clip(_LEAST_OVERLAP, 1)))
    return distances

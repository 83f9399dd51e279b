import numpy as np
import pytest
from scipy.linalg import subspace_angles

from recognizer.methods.papers.dynamics import identify, martin_distances, normal_form


def distance(one, other):
    return martin_distances(normal_form(one), normal_form(other)[None]).item()


def random_system(rng, order=3, outputs=6):
    dynamics = rng.normal(size=(order, order))
    dynamics *= 0.9 / np.abs(np.linalg.eigvals(dynamics)).max()
    return np.vstack([dynamics, rng.normal(size=(outputs, order))])


@pytest.mark.parametrize(("a", "b"), [(0.5, 0.9), (-0.3, 0.99), (0, 0.7)])
def test_first_order_systems_are_as_far_apart_as_their_cepstra(a, b):
    terms = np.arange(1, 5000)
    martin = np.sqrt(((a**terms - b**terms) ** 2 / terms).sum())
    assert distance(np.array([[a], [1.0]]), np.array([[b], [1.0]])) == pytest.approx(martin)


@pytest.mark.parametrize("seed", range(5))
def test_it_follows_the_angles_between_observability_subspaces(seed):
    rng = np.random.default_rng(seed)
    systems = random_system(rng), random_system(rng)
    spaces = [
        np.vstack([system[3:] @ np.linalg.matrix_power(system[:3], step) for step in range(400)])
        for system in systems
    ]
    expected = np.sqrt(-np.log(np.cos(subspace_angles(*spaces)) ** 2).sum())
    assert distance(*systems) == pytest.approx(expected, rel=1e-5)


def test_the_state_basis_does_not_matter():
    rng = np.random.default_rng(0)
    system, basis = random_system(rng), rng.normal(size=(3, 3))
    same = np.vstack([np.linalg.solve(basis, system[:3]), system[3:]]) @ basis
    assert distance(system, same) == pytest.approx(0, abs=1e-5)


def test_a_known_system_is_identified_from_its_output():
    rng = np.random.default_rng(1)
    system, states = random_system(rng), [np.zeros(3)]
    for noise in rng.normal(size=(20_000, 3)):
        states.append(system[:3] @ states[-1] + noise)
    found = identify(np.float32(states @ system[3:].T + 5), 3, 0.99)
    assert distance(found, system) < 0.1 < 1 < distance(found, random_system(rng))


@pytest.mark.parametrize(
    "series", [np.ones((1, 4)), np.ones((9, 4)), np.outer(2.0 ** np.r_[:9], [1, 2, 3, 4])]
)
def test_still_and_growing_series_give_stable_systems(series):
    found = identify(np.float32(series), 3, 0.99)
    assert np.abs(np.linalg.eigvals(found[:3])).max() < 0.9901
    assert martin_distances(found, found[None]) == pytest.approx([0], abs=1e-4)

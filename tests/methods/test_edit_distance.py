from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognizer.methods.papers.edit_distance import edit_distances


def every_path(one, other):
    """The cost and length of each way to edit one string into the other."""
    if not one or not other:
        yield (len(one) + len(other),) * 2
        return
    steps = (one[1:], other, 1), (one, other[1:], 1), (one[1:], other[1:], one[0] != other[0])
    for rest, other_rest, cost in steps:
        for total, length in every_path(rest, other_rest):
            yield total + cost, length + 1


def cubic_table(one, other):
    """Marzal and Vidal's own algorithm: the least cost of a path of each length."""
    most = len(one) + len(other)
    costs = np.full((len(one) + 1, len(other) + 1), np.inf)
    costs[0, 0], best = 0, 1
    for length in range(1, most + 1):
        longer = np.full_like(costs, np.inf)
        longer[1:, 1:] = costs[:-1, :-1] + np.not_equal.outer(one, other)
        longer[1:] = np.minimum(longer[1:], costs[:-1] + 1)
        longer[:, 1:] = np.minimum(longer[:, 1:], costs[:, :-1] + 1)
        costs, best = longer, min(best, longer[-1, -1] / length)
    return best


def distances(query, strings, exact=True):
    starts = np.cumsum([0, *map(len, strings)], dtype=np.int32)
    symbols = np.concatenate(strings).astype(np.uint8)
    return edit_distances(np.uint8([query]), symbols[None], starts, exact)


short = st.lists(st.integers(0, 3), min_size=1, max_size=5)


@given(short, st.lists(short, min_size=1, max_size=5))
def test_both_distances_equal_brute_force_over_all_paths(query, strings):
    paths = [set(every_path(query, string)) for string in strings]
    least_ratio = [min(Fraction(*path) for path in each) for each in paths]
    cheapest = [Fraction(*min(each, key=lambda path: (path[0], -path[1]))) for each in paths]
    assert distances(query, strings) == pytest.approx(least_ratio)
    assert distances(query, strings, exact=False) == pytest.approx(cheapest)


@pytest.mark.parametrize("alphabet", [2, 11, 243])
def test_many_strings_of_any_length_equal_the_cubic_table(alphabet):
    rng = np.random.default_rng(alphabet)
    query, *strings = (rng.integers(alphabet, size=n) for n in [30, *rng.integers(1, 60, 70)])
    expected = [cubic_table(query, string) for string in strings]
    assert distances(query, strings) == pytest.approx(expected)


def test_normalising_afterwards_is_not_the_same():
    assert distances([0, 1], [[1, 2, 2]]) == pytest.approx([3 / 4])
    assert distances([0, 0, 1], [[1, 2, 2]]) == pytest.approx([4 / 5])
    assert distances([0, 0, 1], [[1, 2, 2]], exact=False) == pytest.approx([1])


@pytest.mark.parametrize("length", [880, 900, 2000])
def test_long_strings_do_not_overflow(length):
    query = np.arange(length) % 200
    changed = np.where(np.arange(length) % 10, query, 255)
    assert distances(query, [query, changed]) == pytest.approx([0, 0.1])


def test_ranks_add_up():
    query, symbols = np.uint8([[1, 2], [3, 4]]), np.uint8([[1, 9], [9, 9]])
    assert edit_distances(query, symbols, np.int32([0, 2])) == pytest.approx([0.5 + 1])

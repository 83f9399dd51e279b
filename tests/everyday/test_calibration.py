"""Who is left out of the shipped model's folds, and the thresholds that follow from them."""

from types import SimpleNamespace

import numpy as np

from scripts.corpus import SETS
from scripts.everyday import splits
from scripts.everyday.labels import LABELS
from scripts.everyday.thresholds import CANDIDATES, Tally, thresholds_of


def people(corpus):
    return {(name, example.person) for name, some in corpus.items() for example in some}


def test_no_fold_sees_a_test_person_or_is_tried_on_somebody_it_saw():
    corpus = {name: [SimpleNamespace(person=str(n)) for n in range(1, 30)] for name in SETS}
    tests = {each for each in people(corpus) if splits.is_test_person(*each)}
    folds = [(people(shown), people(tried)) for shown, tried in splits.folds(corpus)]
    for shown, tried in folds:
        assert not shown & tried
        assert shown | tried == people(corpus) - tests
    assert set().union(*(tried for _, tried in folds)) == people(corpus) - tests


def test_a_label_that_fires_falsely_gets_a_higher_threshold_than_one_that_is_missed():
    rising = np.tile(np.linspace(0, 1, len(CANDIDATES))[:, None], len(LABELS))
    missed, false = 20 * rising**3, 3 * (1 - rising) ** 3
    missed[:, 0] *= 4
    false[:, 1] *= 10
    missed_most, false_most, usual, *_ = thresholds_of([Tally(1, 100 - missed, missed, false)])
    assert CANDIDATES[0] < missed_most < usual < false_most < CANDIDATES[-1]

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold

from recognizer.storage import model_to_bytes
from recognizer.training.estimators import ActionClassifier
from skeleton_drivers import InputError
from tests.methods.clips import LABELS, clip, examples


def test_by_default_it_makes_the_model_that_train_does(trained):
    shown = examples()
    fitted = ActionClassifier().fit([e.recording for e in shown], [e.label for e in shown])
    assert model_to_bytes(fitted.model_) == model_to_bytes(trained("hybrid"))
    assert tuple(fitted.predict([clip(label, 9) for label in LABELS])) == LABELS


def test_a_grid_search_over_arrays_with_numbers_for_labels():
    shown = examples(people=2)
    clips, people = [e.recording.joints for e in shown], [e.person for e in shown]
    numbers = [{"kick": 10, "wave": 9}[e.label] for e in shown]  # as text they sort the other way
    search = GridSearchCV(ActionClassifier(), {"method": ["hmij", "smij"]}, cv=GroupKFold(2))
    search.fit(clips, numbers, groups=people)
    assert search.best_score_ == 1
    assert search.classes_.tolist() == [9, 10]
    assert search.predict_proba(clips).round().tolist() == [[0, 1], [0, 1], [1, 0], [1, 0]]


@pytest.mark.parametrize(
    ("shape", "labels", "rate", "message"),
    [
        ((5, 20, 3), ["a"], 30, r"shape \(5, 20, 3\); expected \(5, 15, 3\)"),
        ((5, 15, 3), ["a", "b"], 30, r"y has the shape \(2,\)"),
        ((5, 15, 3), ["none"], 30, "'none' marks no action"),
        ((5, 15, 3), ["a"], 0, "rate must be a positive number"),
    ],
)
def test_mistakes_are_named(shape, labels, rate, message):
    with pytest.raises(InputError, match=message):
        ActionClassifier(rate=rate).fit([np.ones(shape)], labels)


def test_it_must_be_fitted_first():
    with pytest.raises(NotFittedError):
        ActionClassifier().predict([np.ones((5, 15, 3))])

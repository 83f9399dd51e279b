"""What a taught model does not fire on: gestures like its own, and recordings labelled `none`."""

from dataclasses import replace

import numpy as np
import pytest

from recognizer.core.body import mirror
from recognizer.training.mirroring import Mirror
from recognizer.training.train import train
from skeleton_drivers import Example, Recording
from skeleton_drivers.files import read_examples
from skeleton_drivers.simulator import perform
from tests.core.scenes import labels, score


def take(movement, label=None, seed=11, **how):
    recording = perform([movement], seed=seed, rest=0.5, **how).recording
    return Example(replace(recording, source=f"{movement}.csv"), label or movement)


def backwards(recording):
    return Recording.of_one_body(recording.joints[::-1], recording.times)


@pytest.fixture(scope="module")
def circle():
    return train([take("circle", speed=speed) for speed in (0.9, 1, 1.1)])


def test_a_circle_fires_but_not_backwards_nor_on_other_shapes(circle):
    again = perform(["circle"], seed=11, speed=0.95, heading=10).recording
    assert labels(circle, again) == ["circle"]
    assert labels(circle, backwards(again)) == []
    assert labels(circle, perform(["draw"] * 8, seed=11, varied=True).recording) == []


def test_a_real_circle_does_not_fire_backwards(data):
    clips = read_examples(data / "msr-action3d")
    *takes, last = (e for e in clips if (e.label, e.person) == ("draw_circle", "5"))
    model, recording = train(takes), last.recording
    assert labels(model, recording) == ["draw_circle"]
    assert labels(model, replace(recording, joints=recording.joints[::-1].copy())) == []


@pytest.mark.parametrize(
    ("label", "twin"),
    [("swipe_left", "swipe_right"), ("Right Kick", "Left kick"), ("left_only",) * 2, ("wave",) * 2],
)
def test_labels_that_differ_only_by_side_mirror_each_other(label, twin):
    known = "swipe_left", "swipe_right", "Right Kick", "Left kick", "left_only", "wave"
    assert Mirror(known).label(label) == twin


def test_with_either_hand_a_swipe_keeps_its_direction():
    swipes = ["swipe_left", "swipe_right"]
    model = train([take(name) for name in swipes], either_hand=True)
    for hand in "left", "right":
        assert score(model, [perform(swipes, seed=s, hand=hand) for s in (11, 12)]).f1 == 1
    recording = take("swipe_left").recording
    assert model.classify(replace(recording, joints=mirror(recording.joints)))[0] == "swipe_right"


@pytest.mark.parametrize("others", [[], ["circle"]], ids=["alone", "with a gesture"])
def test_none_quietens_the_base_and_its_other_actions_are_kept(everyday, others):
    unwanted = take("throw", "none", seed=5)
    assert labels(everyday, unwanted.recording) == ["throw"]
    model = train([unwanted, *map(take, others)], extend=everyday)
    assert labels(model, unwanted.recording) == []
    assert (model.labels, model.exclusive) == ((*everyday.labels, *others), everyday.exclusive)
    kept = [name for name in everyday.labels if name != "throw"]
    visits = [perform(kept, seed=seed) for seed in (101, 102)]
    assert score(model, visits).f1 >= score(everyday, visits).f1 - 0.03


def test_none_quietens_real_brushing_of_teeth_and_real_drinks_are_kept(everyday, data):
    cad = read_examples(data / "cad60")
    idle = [replace(e, label="none") for e in cad if e.label.startswith(("brush", "rins"))][:3]
    drinks = [e.recording for e in read_examples(data / "kard") if e.label == "drink"]
    assert sum(len(labels(everyday, example.recording)) for example in idle) > 3
    model = train(idle, extend=everyday)
    assert [labels(model, example.recording) for example in idle] == [[]] * 3
    assert np.mean([labels(model, clip) == ["drink"] for clip in drinks]) >= 0.85


def test_a_missed_action_is_taught_further_and_other_people_are_still_found(everyday, data):
    waves = [e for e in read_examples(data / "msr-action3d") if e.label.endswith("arm_wave")]
    missed = [e.recording for e in waves if "wave" not in labels(everyday, e.recording)]
    model = train([Example(missed[0], "wave")], extend=everyday, either_hand=True)
    assert model.thresholds == everyday.thresholds
    assert labels(model, missed[0]) == ["wave"]
    assert sum("wave" not in labels(model, e.recording) for e in waves) < len(missed) / 2


def test_train_says_when_none_takes_a_gesture_away(circle):
    same = take("circle", "none")
    for model in train([same], extend=circle), train([take("circle"), same, same, same]):
        warnings = model.about["warnings"]
        assert any("'none'" in each and "'circle'" in each for each in warnings), warnings

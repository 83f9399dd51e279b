"""A simulated person teaches gestures, and then does them again at other speeds and places."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks.accuracy.robustness import thinned
from recognizer import Recognizer
from recognizer.storage import model_from_bytes, model_to_bytes
from recognizer.training.train import train
from skeleton_drivers import Example, InputError, Recording, Span
from skeleton_drivers.files import read_examples
from skeleton_drivers.simulator import GESTURES, background, perform
from tests.core.scenes import between, labels, only, score

TEACHER = 11
QUICK = {"effort": 0.1}
MOST_FALSE_A_MINUTE = 0.5


def take(movement, label=None, seed=TEACHER, **how):
    """A cut clip, with a little rest at both ends."""
    recording = perform([movement], seed=seed, rest=0.5, **how).recording
    return Example(replace(recording, source=f"{movement}-{seed}.csv"), label or movement)


def idle(seconds, seed=1):
    return Example(background(seconds, seed=seed).recording, "none")


def again(script, **how):
    ways = {"speed": 0.85, "position": (0.6, 3)}, {"speed": 1.2, "heading": 15}, {"rest": 3}
    return [perform(script, seed=TEACHER, **way | how) for way in ways]


@cache
def taught(*gestures, idle_seconds=0, either_hand=False):
    examples = [*map(take, gestures), *([idle(idle_seconds)] if idle_seconds else [])]
    return train(examples, either_hand=either_hand)


@pytest.fixture(scope="module", params=[0, 60], ids=["no idle", "idle"])
def circle(request):
    return taught("circle", idle_seconds=request.param)


@pytest.fixture(scope="module")
def extended(everyday):
    return train([take("circle"), take("salute")], name="more", extend=everyday)


def test_one_take_of_one_gesture_is_enough(circle):
    for example in again(["circle"] * 3):
        assert labels(circle, example.recording) == ["circle"] * 3
    assert circle.about["warnings"] == []


@pytest.mark.parametrize("script", [[], ["walk"] * 4, ["sit_down", "stand_up"]], ids=str)
def test_it_is_silent_on_rest_and_walking(circle, script):
    for example in again(script, rest=5):
        assert labels(circle, example.recording) == []


def test_it_is_silent_on_other_movement(circle):
    others = ["clap", "kick", "bend", "drink", "punch", "t_pose", "squat", "wave_both", "phone"]
    false = [label for each in again(others) for label in labels(circle, each.recording)]
    assert len(false) <= 1, false
    assert len(labels(circle, background(600, seed=102).recording)) <= 10 * MOST_FALSE_A_MINUTE


def test_two_performances_back_to_back_give_two(circle):
    for example in again(["circle"] * 2, rest=0.3):
        assert labels(circle, example.recording) == ["circle"] * 2


def test_a_gesture_fires_in_the_first_second_and_at_the_end_of_a_file(circle):
    for example in again(["circle"] * 2):
        cut = between(example.recording, example.spans[0].start, example.spans[1].end)
        assert labels(circle, cut) == ["circle"] * 2


@pytest.mark.parametrize("how", [{}, {"speed": 0.5}, {"speed": 2}], ids=str)
def test_every_gesture_fires_under_its_own_name(how):
    assert score(taught(*GESTURES), again(GESTURES, **how)).f1 >= 0.9


def test_strangers_are_understood_too():
    strangers = [perform(GESTURES, seed=seed) for seed in range(101, 106)]
    assert score(taught(*GESTURES), strangers).f1 >= 0.85


def test_the_other_hand_counts_only_with_either_hand():
    for example in again(["circle"], hand="left"):
        assert labels(taught("circle", idle_seconds=0), example.recording) == []
        assert labels(taught("circle", either_hand=True), example.recording) == ["circle"]


def test_left_and_right_variants_stay_apart():
    model = train([take("raise_hand", side, hand=side) for side in ("left", "right")])
    for side in "left", "right":
        for example in again(["raise_hand"], hand=side):
            assert labels(model, example.recording) == [side]
        assert model.classify(take("raise_hand", hand=side, seed=5).recording)[0] == side


def test_extending_adds_gestures_and_keeps_the_labels_of_the_base(everyday, extended):
    assert extended.labels == (*everyday.labels, "circle", "salute")
    assert extended.about["extends"] == "everyday"
    assert score(extended, again(["circle", "salute"])).f1 >= 0.9
    visits = [perform(everyday.labels, seed=seed) for seed in range(101, 106)]
    assert score(extended, visits).f1 >= score(everyday, visits).f1 - 0.05
    for name in "wave", "kick", "bend", "circle", "salute":
        assert extended.classify(take(name, speed=1.1).recording)[0] == name


def test_an_extended_model_can_be_saved_and_extended_again(extended):
    twice = train([take("flap")], extend=model_from_bytes(model_to_bytes(extended), "more"))
    assert score(twice, again(["flap", "circle", "kick", "salute", "wave_both"])).f1 >= 0.9


def test_after_a_swap_to_more_or_reordered_labels_each_fires_under_its_name(everyday, extended):
    recognizer, script = Recognizer(everyday), ["salute", "circle"]
    for turn, model in enumerate([extended, taught(*GESTURES)]):
        recognizer.push(replace(next(iter(take("wave").recording)), time=100 * turn))
        recognizer.swap(model)
        told = []
        for frame in perform(script, seed=TEACHER).recording:
            told += recognizer.push(replace(frame, time=100 * turn + 0.1 + frame.time))
        assert [event.label for event in only("action.start", told)] == script


def test_a_false_rate_is_kept_on_the_idle_recording():
    doubtful = Example(perform(["circle", "talk"] * 4, seed=5, speed=1.4).recording, "none")
    examples = [take("circle"), doubtful, idle(30)]
    strict = train(examples, max_false_per_hour=0, settings=QUICK)
    lax = train(examples, max_false_per_hour=3600, settings=QUICK)
    assert [labels(strict, example.recording) for example in examples[1:]] == [[], []]
    assert strict.thresholds >= lax.thresholds
    assert any("too few to prove" in warning for warning in strict.about["warnings"])


def test_odd_takes_are_named():
    examples = [take("circle", seed=seed) for seed in range(4)]
    examples += [take("kick", "circle"), take("circle", seed=9, speed=0.2)]
    warnings = train(examples, settings=QUICK).about["warnings"]
    assert any("kick-11.csv is unlike" in warning for warning in warnings), warnings
    assert any("circle-9.csv lasts" in warning for warning in warnings), warnings
    assert not any(f"circle-{at}.csv" in warning for at in range(4) for warning in warnings)


def test_two_bad_takes_that_are_alike_are_named_and_no_good_one():
    examples = [take("circle", speed=speed) for speed in (0.9, 1, 1.1)] + [take("circle", seed=3)]
    examples += [take("kick", "circle", speed=speed) for speed in (1, 1.1)]
    warnings = train(examples, settings=QUICK).about["warnings"]
    unlike = [warning for warning in warnings if "is unlike" in warning]
    assert ["kick-11.csv" in warning for warning in unlike] == [True, True], warnings


def test_takes_that_all_differ_are_named():
    examples = [take(movement, "mine") for movement in ("t_pose", "squat", "raise_hand")]
    warnings = train(examples, settings=QUICK).about["warnings"]
    assert sum("is unlike" in warning for warning in warnings) == len(examples), warnings


def test_gestures_that_are_confused_are_named():
    examples = [take("circle", "one"), take("circle", "two", speed=1.05), take("squat")]
    warnings = train(examples).about["warnings"]
    confusions = [warning for warning in warnings if "confused" in warning]
    assert confusions
    assert all("'one'" in each and "'two'" in each for each in confusions)


def test_a_model_holds_no_folder_of_its_teacher():
    takes = [take("circle", seed=seed) for seed in range(3)] + [take("kick", "circle")]
    source = "/home/ada/patients/caf\udce9.csv"  # a name that is not UTF-8
    examples = [replace(each, recording=replace(each.recording, source=source)) for each in takes]
    data = model_to_bytes(train(examples, settings=QUICK))
    assert b"patients" not in data
    assert "in caf?.csv" in model_from_bytes(data, "saved").about["warnings"][-1]


def test_the_same_seed_gives_the_same_bytes_and_progress_only_rises():
    examples, fractions = [take("circle"), perform(["swipe"], seed=2)], []
    first, second, other = (
        model_to_bytes(train(examples, seed=seed, settings=QUICK, **more))
        for seed, more in [
            (3, {"progress": lambda _, done: fractions.append(done)}),
            (3, {}),
            (4, {}),
        ]
    )
    assert first == second != other
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def nobody():
    return Recording.of_one_body(np.zeros((30, 15, 3)), np.arange(30) / 30, source="empty.csv")


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        (list, "no example of any action"),
        (lambda: [idle(5)], "no example of any action"),
        (lambda: [Example(nobody(), "wave")], "empty.csv: no frame holds a usable body"),
        (lambda: [Example(nobody(), spans=(Span("wave", 0, 1),))], "'wave' has no example"),
        (lambda: [take("wave", "a/b")], "'a/b'"),
        (lambda: [Example(nobody(), str(at)) for at in range(257)], "at most 256 labels"),
    ],
)
def test_examples_that_teach_nothing_are_refused(examples, message):
    with pytest.raises(InputError, match=message):
        train(examples(), settings=QUICK)


@pytest.mark.parametrize("frames", [1, 2, 8])
def test_a_very_short_take_gives_a_model_or_a_message(frames):
    clip = Example(take("wave").recording.part(30, 30 + frames), "blink")
    try:
        told = model_from_bytes(model_to_bytes(train([clip], settings=QUICK)), "m").labels[0]
    except InputError as error:
        told = str(error)
    assert "blink" in told


def test_real_streams_of_unseen_people_survive_the_loss_of_half_their_frames(data):
    examples = read_examples(data / "precog")
    model = train([example for example in examples if int(example.person) % 2])
    unseen = [example for example in examples if not int(example.person) % 2]
    whole = score(model, unseen)
    halved = score(model, [thinned(example, 0.5, seed) for seed, example in enumerate(unseen)])
    assert whole.f1 >= 0.95
    assert halved.f1 > whole.f1 - 0.04


@pytest.mark.parametrize("pose", ["t_pose", "raise_hand"])
def test_a_pose_that_is_held_far_longer_than_in_its_take_is_one_action(pose):
    example = again([pose])[0]
    joints, middle = (
        example.recording.joints,
        int(15 * (example.spans[0].start + example.spans[0].end)),
    )
    swaying = np.tile(joints[middle + np.array([0, 1, 2, 3, 2, 1])], (40, 1, 1))
    held = np.concatenate([joints[:middle], swaying, joints[middle:]])
    assert labels(
        taught("circle", "raise_hand", "t_pose", "swipe", "squat"),
        Recording.of_one_body(held, np.arange(len(held)) / 30),
    ) == [pose]


@pytest.mark.parametrize("movement", ["wave", "raise_hand", "drink"])
def test_a_movement_that_the_simulator_knows_can_be_taught_under_another_name(movement):
    model = train([take(movement, "hello")])
    for example in again([movement] * 2):
        assert labels(model, example.recording) == ["hello"] * 2


def test_a_gesture_is_not_drowned_by_a_long_idle_recording():
    model = train([take("circle"), idle(900)])
    assert score(model, again(["circle"] * 2)).f1 == 1


def test_a_label_that_may_mean_background_is_pointed_out():
    model = train([take("circle"), replace(idle(5), label="Idle")], settings=QUICK)
    assert "'Idle' is learned as an action" in model.about["warnings"][0]

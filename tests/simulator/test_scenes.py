import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skeleton_drivers import STANDARD, InputError
from skeleton_drivers.simulator import ACTIONS, GESTURES, PASTIMES, background, perform

MOVEMENTS = ACTIONS + GESTURES + PASTIMES
X, Y, Z = range(3)
MANUAL = Path(__file__).parents[2] / "docs" / "simulator.md"


def joint(example, name):
    return example.recording.joints[:, STANDARD.joints.index(name)]


def distance(example, first, second):
    return np.linalg.norm(joint(example, first) - joint(example, second), axis=1)


def labels(example):
    return [span.label for span in example.spans]


def test_a_seed_gives_one_stream():
    for make in (
        lambda seed: perform(ACTIONS, seed=seed, varied=True),
        lambda seed: background(30, seed=seed),
    ):
        first, again, other = make(1), make(1), make(2)
        assert np.array_equal(first.recording.joints, again.recording.joints)
        assert first.spans == again.spans
        assert not np.array_equal(first.recording.joints[0], other.recording.joints[0])


def test_the_frame_of_reference():
    facing = perform([], seed=0, position=(0.5, 3.0))
    assert joint(facing, "torso")[0, [X, Z]] == pytest.approx([0.5, 3.0], abs=0.05)
    assert joint(facing, "right_shoulder")[0, X] > joint(facing, "left_shoulder")[0, X] + 0.25
    assert 1.2 < (joint(facing, "head") - joint(facing, "left_ankle"))[0, Y] < 1.9
    assert joint(perform(["punch"], seed=0), "right_wrist")[:, Z].min() < 2.1
    assert joint(perform(["punch"], seed=0, heading=90), "right_wrist")[:, X].max() > 0.4


@pytest.mark.parametrize("name", MOVEMENTS)
def test_bones_keep_their_length_and_nothing_jumps(name):
    example = perform([name], seed=3)
    for bone in ("shoulder", "elbow"), ("elbow", "wrist"), ("hip", "knee"), ("knee", "ankle"):
        for side in "left", "right":
            assert distance(example, *(f"{side}_{end}" for end in bone)).std() < 0.008
    assert np.linalg.norm(np.diff(example.recording.joints, axis=0), axis=2).max() < 0.3


@pytest.mark.parametrize("name", [name for name in ACTIONS + GESTURES if name != "walk"])
def test_a_span_holds_the_movement(name):
    example = perform([name], seed=4)
    (span,) = example.spans
    times, joints = example.recording.times, example.recording.joints
    assert span.label == name
    for outside in times < span.start, times > span.end:
        assert np.ptp(joints[outside], axis=0).max() < 0.09
    assert np.ptp(joints[(times >= span.start) & (times <= span.end)], axis=0).max() > 0.3


@pytest.mark.parametrize("seed", range(5))
def test_movements_do_what_they_are_called(seed):
    def do(name):
        return perform([name], seed=seed)

    def rise(name, part):
        height = joint(do(name), part)[:, Y]
        return height - height[0]

    assert distance(do("clap"), "left_wrist", "right_wrist").min() < 0.15
    assert distance(do("phone"), "head", "right_wrist").min() < 0.3
    assert rise("wave_both", "left_wrist").max() > 0.7
    assert rise("kick", "right_ankle").max() > 0.25
    assert rise("bend", "head").min() < -0.45
    assert rise("sit_down", "torso")[-1] < -0.25
    assert min(rise("jump", f"{side}_ankle").max() for side in ("left", "right")) > 0.15
    assert rise("squat", "left_hip").min() < -0.25
    assert rise("hands_up", "left_wrist").max() > 0.9
    assert rise("stand_up", "torso")[-1] > 0.25


@pytest.mark.parametrize(("hand", "idle"), [("left", "right"), ("right", "left")])
def test_the_chosen_hand_leads(hand, idle):
    example = perform(["wave"], seed=0, hand=hand)
    assert np.ptp(joint(example, f"{hand}_wrist")[:, Y]) > 0.6
    assert np.ptp(joint(example, f"{idle}_wrist")[:, Y]) < 0.1


@pytest.mark.parametrize("hand", ["left", "right"])
@pytest.mark.parametrize(("name", "way"), [("swipe_left", -1), ("swipe_right", 1)])
def test_a_swipe_is_named_for_the_way_that_either_hand_travels(name, way, hand):
    for seed in range(5):
        wrist = joint(perform([name], seed=seed, hand=hand), f"{hand}_wrist")
        raised = wrist[wrist[:, Y] > wrist[:, Y].max() - 0.08, X]
        assert (raised[-1] - raised[0]) * way > 0.4


def test_they_lie_after_a_fall_until_they_have_something_to_do():
    example = perform(["fall", "wave"], seed=0, rest=3)
    assert labels(example) == ["fall", "?", "wave"]
    fall, getting_up, _ = example.spans
    times, head = example.recording.times, joint(example, "head")[:, Y]
    floor = joint(example, "left_ankle")[0, Y]
    assert head[(times > fall.end) & (times < getting_up.start)].max() < floor + 0.35
    assert head[-1] == pytest.approx(head[0], abs=0.05)


def test_speed_and_rest_set_the_timing():
    (usual,) = perform(["wave"], seed=0).spans
    (fast,) = perform(["wave"], seed=0, speed=2).spans
    assert fast.end - fast.start == pytest.approx((usual.end - usual.start) / 2)
    first, second = perform(["clap", "clap"], seed=0, rest=4).spans
    assert second.start - first.end == pytest.approx(4.1, abs=0.1)


def test_posture_changes_that_a_script_needs_are_labelled():
    example = perform(["wave", "kick", "talk", "stand_up"], seed=0, seated=True)
    assert labels(example) == ["wave", "stand_up", "kick", "sit_down", "stand_up"]


def test_a_walker_has_one_foot_nearly_planted():
    example = perform(["walk"], seed=0)
    (span,) = example.spans
    times = example.recording.times[1:]
    under_way = (times > span.end - 1.6) & (times < span.end - 0.6)
    torso, left, right = (
        np.abs(np.diff(joint(example, name)[:, Z]))[under_way]
        for name in ("torso", "left_ankle", "right_ankle")
    )
    assert np.minimum(left, right).mean() < 0.35 * torso.mean()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    script=st.lists(st.sampled_from(MOVEMENTS), max_size=6),
    seed=st.integers(0, 2**32),
    rate=st.floats(1, 60),
    speed=st.floats(0.5, 10),
    seated=st.booleans(),
)
def test_any_script_gives_a_whole_body_and_ordered_spans(script, **options):
    example = perform(script, hand="either", varied=True, **options)
    joints = example.recording.joints
    assert np.linalg.norm(joints - joint(example, "torso")[:, None], axis=2).max() < 2
    bounds = [0, *(time for span in example.spans for time in (span.start, span.end))]
    assert all(before < after for before, after in pairwise(bounds))
    assert bounds[-1] < example.recording.times[-1]
    assert set(script) - set(PASTIMES) <= set(labels(example))


@pytest.mark.parametrize(("seconds", "rate"), [(1, 1), (20.04, 30), (61, 15), (45, 29.97)])
def test_background_has_the_length_asked_for(seconds, rate):
    recording = background(seconds, seed=0, rate=rate).recording
    assert len(recording) == len(recording.joints) == round(seconds * rate)
    assert np.isfinite(recording.joints).all()


def test_background_people_keep_their_posture_and_walk_only_in_spans():
    example = background(1200, seed=0, rate=15)
    times, ids = example.recording.times, example.recording.ids
    assert set(labels(example)) == {"walk"}
    walking = np.any([(times >= s.start) & (times <= s.end) for s in example.spans], axis=0)
    hips = (joint(example, "left_hip") + joint(example, "right_hip")) / 2
    seconds = np.median(hips.reshape(-1, 15, 3), axis=1)
    moves = np.linalg.norm(np.diff(seconds, axis=0), axis=1)
    walks = walking.reshape(-1, 15).any(axis=1)
    walks = walks[1:] | walks[:-1]
    same_person = np.diff(ids[::15]) == 0
    assert moves[same_person & ~walks].max() < 0.4 < np.quantile(moves[same_person & walks], 0.6)

    legs = distance(example, "left_hip", "left_ankle") / (
        distance(example, "left_hip", "left_knee") + distance(example, "left_knee", "left_ankle")
    )
    seated = [np.median(legs[ids == body]) < 0.9 for body in np.unique(ids)]
    assert len(seated) == 60
    assert 0.15 < np.mean(seated) < 0.6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"script": ["dance"]}, "cannot do 'dance'; it knows wave"),
        ({"hand": "both"}, "right, left or either, not 'both'"),
        ({"speed": 0}, "speed must be 0.1 to 10, not 0"),
        ({"rate": float("nan")}, "rate must be 1 to 240, not nan"),
        ({"seed": -1}, "seed must be 0 to"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        perform(**{"script": ["wave"], "seed": 0, **options})


def test_the_manual_runs_and_names_every_movement(capsys):
    text = MANUAL.read_text(encoding="utf-8")
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, {})
    assert "circle" in capsys.readouterr().out
    assert [name for name in MOVEMENTS if f"`{name}`" not in text] == []

"""What a method is fed: whole poses at its own rate, never across a gap."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognizer import Model
from recognizer.core.body import AT_REST, LEFT_ELBOW, LEFT_WRIST, TORSO
from recognizer.core.track import LOST_AFTER
from recognizer.core.tracklets import performer, tracklets, whole_clip
from skeleton_drivers import LAYOUTS, STANDARD, Frame, InputError, Recording
from skeleton_drivers.simulator import perform
from tests.core.scenes import LEGS, events, only, together

STANDING = AT_REST + np.float32([0, 0, 2])
RATES = st.sampled_from([10.0, 15.0, 30.0, 120.0])
SHORT = st.integers(5, 700).map(lambda milliseconds: milliseconds / 1000)


class Tape:
    """A method that keeps the poses of each of its streams."""

    name = "tape"

    def __init__(self, rate):
        self.rate, self.runs = rate, []

    def stream(self):
        self.runs.append(run := [])
        return type("Stream", (), {"step": staticmethod(lambda pose: run.append(pose.copy()))})


def fed(frames, rate=15.0):
    tape = Tape(rate)
    events(Model("tape", ("any",), (0.5,), tape), frames)
    return [np.array(run) for run in tape.runs]


def gliding(times, origin=0.0):
    """Somebody whose torso's x, in metres, is a tenth of the time."""
    times = np.array(times, float)
    return Recording.of_one_body(STANDING + times[:, None, None] * [0.1, 0, 0], origin + times)


@given(st.lists(SHORT, min_size=1, max_size=40), RATES, st.sampled_from([0, -5, 1.8e9]))
def test_irregular_frames_become_evenly_spaced_poses(steps, rate, origin):
    times = np.cumsum([0, *steps])
    (poses,) = fed(gliding(times, origin), rate)
    assert abs(len(poses) - 1 - times[-1] * rate) < 1
    assert 10 * poses[:, TORSO, 0] == pytest.approx(np.arange(len(poses)) / rate, abs=0.2 / rate)


@given(st.lists(SHORT | st.floats(LOST_AFTER + 0.01, 60), max_size=20), RATES)
def test_no_stream_spans_a_long_gap(steps, rate):
    times = np.cumsum([0, *steps])
    pieces = np.split(times, 1 + np.flatnonzero(np.array(steps) > LOST_AFTER))
    runs = fed(gliding(times), rate)
    assert len(runs) == len(pieces)
    for poses, piece in zip(runs, pieces, strict=True):
        seen = 10 * poses[:, TORSO, 0]
        assert piece[0] - 1e-3 <= seen.min() <= seen.max() <= piece[-1] + 1e-3


@given(st.integers(0, 1000), RATES, st.floats(0, 0.9), st.floats(0, 0.9))
def test_training_sees_the_poses_that_a_live_run_sees(seed, rate, loss, hidden):
    rng = np.random.default_rng(seed)
    whole = perform(["wave"], seed=seed % 3, rest=0.3).recording
    joints = np.where(rng.random((len(whole), 15, 1)) < hidden, np.nan, whole.joints)
    kept = rng.random(len(whole)) >= loss
    recording = Recording.of_one_body(joints[kept], whole.times[kept] + 100)
    live, stored = fed(recording, rate), tracklets(recording, rate)
    assert [len(run) for run in live] == [len(tracklet.poses) for tracklet in stored]
    for run, tracklet in zip(live, stored, strict=True):
        np.testing.assert_allclose(run, tracklet.poses, atol=1e-3, equal_nan=False)


@pytest.mark.parametrize("missing", [np.nan, 0, np.inf, 1e30])
def test_a_hidden_joint_stays_with_its_parent(missing):
    recording = gliding(np.arange(60) / 30)
    truth = fed(recording)[0]
    recording.joints[10:, [LEFT_WRIST, *LEGS]] = missing
    np.testing.assert_allclose(fed(recording)[0], truth, atol=1e-4)


def test_a_raised_limb_that_is_hidden_sinks_to_rest():
    recording = Recording.of_one_body(np.tile(STANDING, (150, 1, 1)), np.arange(150) / 30)
    recording.joints[:, LEFT_WRIST] = STANDING[LEFT_ELBOW] + [0, 0.25, 0]
    recording.joints[30:, LEFT_WRIST] = np.nan
    heights = fed(recording)[0][:, LEFT_WRIST, 1]
    assert heights[15] == pytest.approx(heights[0], abs=0.1)
    assert heights[-1] == pytest.approx(STANDING[LEFT_WRIST, 1], abs=0.02)


@pytest.mark.parametrize("missing", [np.nan, 0])
def test_a_body_without_joints_is_nobody(everyday, missing):
    recording = Recording.of_one_body(np.full((30, 15, 3), missing), np.arange(30) / 30, source="a")
    assert events(everyday, recording, decisions=True) == []
    with pytest.raises(InputError, match="a: no frame holds a usable body"):
        everyday.classify(recording)


@pytest.mark.parametrize("rate", [15, 30])
@pytest.mark.parametrize("glitch", [lambda pose: pose * [-1, 1, 1], lambda pose: pose + 1.5])
def test_a_flip_or_jump_of_one_frame_is_passed_over(glitch, rate):
    recording = gliding(np.arange(40) / rate)
    truth = fed(recording)[0]
    recording.joints[20] = glitch(recording.joints[20])
    np.testing.assert_allclose(fed(recording)[0], truth, atol=1e-4)


def test_a_jump_that_lasts_is_believed(everyday):
    recording = gliding(np.arange(60) / 30)
    recording.joints[20:, :, 2] += 1.5
    assert fed(recording)[0][-1, TORSO, 2] == pytest.approx(3.5)
    assert len(only("body.enter", events(everyday, recording))) == 1


@pytest.mark.parametrize("name", ["kinect1", "kinect2", "azure"])
def test_joints_are_found_by_name(name):
    plain, layout = gliding(np.arange(10) / 30), LAYOUTS[name]
    joints = np.full((len(plain), len(layout.joints), 3), 9, np.float32)
    joints[:, [layout.joints.index(joint) for joint in STANDARD.joints]] = plain.joints
    np.testing.assert_array_equal(fed(replace(plain, layout=layout, joints=joints)), fed(plain))


def test_a_recording_is_about_whoever_is_seen_longest_and_whoever_takes_over():
    people = {7: gliding(np.arange(90) / 30), 2: gliding([0] * 20), 9: gliding([0] * 30)}
    recording = Recording.of_frames(together(people, entering={2: 1, 9: 5}))
    assert [(each.body, each.start) for each in performer(recording, 15)] == [(7, 0), (9, 5)]
    assert len(whole_clip(recording, 15)) == 45 + 15


@given(st.integers(0, 1000), st.integers(1, 10**7))
def test_poses_do_not_depend_on_how_long_the_source_has_run(seed, seconds):
    whole = perform(["wave"], seed=1, rest=0.3).recording
    joints, rng = whole.joints.copy(), np.random.default_rng(seed)
    joints[rng.integers(30) :][:3] += 1.5  # a jump that is about as long as any is disbelieved
    kept = rng.random(len(whole)) > 0.2
    early, late = (Recording.of_one_body(joints[kept], whole.times[kept] + t) for t in (1, seconds))
    empty = Frame(0, STANDARD, (), [])
    np.testing.assert_array_equal(fed([empty, *early]), fed([empty, *late]))

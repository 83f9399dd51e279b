"""Posture, and the vertical that it is judged by. The movement is simulated."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from recognizer import Following, Recognizer, Zone
from recognizer.core.body import AT_REST, LEFT_WRIST, TORSO
from recognizer.core.tracklets import tracklets, turns
from skeleton_drivers import STANDARD, Frame, Recording, SkelWriter
from skeleton_drivers.files import read_recording
from skeleton_drivers.frame import INFERRED, TRACKED
from skeleton_drivers.simulator import perform
from tests.core.scenes import LEGS, events, labels, only
from tests.core.test_track import fed
from tests.service.scripted import Hands, model

FLOOR, HIPS = -1.1, np.float32([0, -0.24, 0])
UPPER_BODY, KNEES, ANKLES = list(range(9)), [10, 13], [11, 14]
SIX = ["wave", "clap", "bend", "sit_down", "stand_up", "kick"]


class Blind(Hands):
    def step(self, pose):
        return super().step(AT_REST)


BLIND = replace(model(), method=Blind())


def rotation(axes, *degrees):
    return Rotation.from_euler(axes, np.squeeze(degrees), degrees=True).as_matrix().T.astype("f4")


def figure(lean=0, thighs=0, shins=0):
    """Each is degrees from the vertical, towards the sensor. The feet are on the floor."""
    pose = AT_REST - HIPS
    pose[UPPER_BODY] = pose[UPPER_BODY] @ rotation("x", -lean)
    shin = (pose[ANKLES] - pose[KNEES]) @ rotation("x", shins)
    pose[KNEES] = pose[KNEES] @ rotation("x", thighs)
    pose[ANKLES] = pose[KNEES] + shin
    return pose + np.float32([0, FLOOR + 0.08 - pose[:, 1].min(), 2.5])


STANDING, SITTING, LYING = figure(), figure(0, 90), figure(-90, 90, 90)


def held(*steps, **more):
    """Poses and their seconds, in turn."""
    poses = np.concatenate(
        [[pose] * round(30 * s) for pose, s in zip(steps[::2], steps[1::2], strict=True)]
    )
    return replace(Recording.of_one_body(poses, np.arange(len(poses)) / 30), **more)


def postures(frames, **options):
    return [event.label for event in only("posture", events(BLIND, frames, **options))]


def mounted(recording, turn):
    return replace(recording, joints=recording.joints @ turn)


@pytest.mark.parametrize(
    ("pose", "posture"),
    [
        (STANDING, "standing"),
        (figure(95), "standing"),
        (figure(80, 25, -15), "standing"),
        (SITTING, "sitting"),
        (figure(-40, 80, 40), "sitting"),
        (figure(0, 90, 90), "sitting"),
        (figure(70, 90), "sitting"),
        (LYING, "lying"),
        (figure(-90, 135, 45), "lying"),
        (figure(55, -90, -90), "lying"),
    ],
    ids="erect bent stooping chair sofa floor tying_shoes back knees_up elbows".split(),  # noqa: SIM905
)
def test_a_posture_is_told_once(pose, posture):
    assert postures(held(pose, 5)) == [posture]


def test_changes_are_told_and_decisions_and_snapshots_carry_them():
    recognizer = Recognizer(BLIND, decisions=True)
    frames = held(STANDING, 1, SITTING, 1, LYING, 1, source="bed")
    told = [event for frame in frames for event in recognizer.push(frame)]
    changes = only("posture", told)
    assert [change.label for change in changes] == ["standing", "sitting", "lying"]
    assert [change.time for change in changes] == pytest.approx([0.3, 1.3, 2.3], abs=0.3)
    assert (changes[1].source, changes[1].body) == ("bed", 1)
    assert changes[1].position == pytest.approx(SITTING[TORSO], abs=1e-3)
    assert [*dict.fromkeys(each.posture for each in only("label", told))][1:] == [
        c.label for c in changes
    ]
    recognizer.swap(BLIND)
    assert only("posture", recognizer.push(Frame(3.1, STANDARD, (1,), [LYING], "bed"))) == []
    assert recognizer.people()[0].posture == "lying"


def test_a_side_lunge_is_not_sitting():
    lunge = figure(0, 70)
    lunge[ANKLES, 0] = -0.45, 0.45
    assert postures(held(STANDING, 1, lunge, 2, STANDING, 1)) == ["standing"]


def test_glitches_and_squats_change_nothing():
    squat = figure(35, 80, -35)
    assert postures(held(*[STANDING, 0.5, SITTING, 0.2, STANDING, 0.5, squat, 2] * 3)) == [
        "standing"
    ]


@pytest.mark.parametrize("how", ["missing", "inferred"])
def test_hidden_legs_leave_it_unclear_unless_the_floor_is_known(how):
    frames = held(STANDING, 2, SITTING, 2, LYING, 2)
    states = np.full(frames.joints.shape[:2], TRACKED, np.uint8)
    states[:, LEGS] = INFERRED
    if how == "missing":
        frames.joints[:, LEGS] = np.nan
    else:
        frames = replace(frames, states=states)
    assert postures(frames) == []
    with_floor = replace(frames, floors=np.full(len(frames), FLOOR))
    assert postures(with_floor) == ["standing", "sitting", "lying"]


def test_a_posture_is_forgotten_while_the_legs_are_hidden_and_is_not_told_again():
    frames = held(STANDING, 6)
    frames.joints[30:150, LEGS] = np.nan
    decided = [each.posture for each in only("label", events(BLIND, frames, decisions=True))]
    assert (decided[20], decided[65], decided[-1]) == ("standing", None, "standing")
    assert postures(frames) == ["standing"]


def test_the_floor_is_kept_in_a_recording(tmp_path):
    floors = [None, -1.25, 0.0]
    with SkelWriter(tmp_path / "a.skel") as writer:
        for time, floor in enumerate(floors):
            writer.write(Frame(time, STANDARD, (1,), [STANDING], floor=floor))
    recording = read_recording(tmp_path / "a.skel")
    assert [frame.floor for frame in recording] == floors
    assert [frame.floor for frame in recording.part(1, 3)] == floors[1:]


@pytest.mark.parametrize(
    "turn",
    [("z", 90), ("z", -90), ("z", 180), ("x", -45), ("x", -65), ("x", 45), ("xz", -40, 90)],
    ids=str,
)
def test_any_mounting_gives_the_same_actions_postures_and_places(everyday, turn):
    level = perform(SIX, seed=3).recording
    turned = mounted(level, rotation(*turn))
    assert labels(everyday, turned) == labels(everyday, level)
    assert postures(turned) == ["standing", "sitting", "standing"]
    (live, *_), (stored,) = fed(turned)[::-1], tracklets(turned, 15)
    np.testing.assert_allclose(live[-1], stored.poses[-1], atol=0.03)
    (truth,) = tracklets(level, 15)
    np.testing.assert_allclose(
        stored.poses - stored.poses[:, [TORSO]], truth.poses - truth.poses[:, [TORSO]], atol=0.25
    )


def test_a_zone_is_on_the_floor_at_any_mounting():
    turned = mounted(held(STANDING, 2), rotation("x", -45))
    assert postures(turned, following=Following(Zone(-1, 1, 2.3, 2.7))) == ["standing"]


def test_a_walk_shows_the_vertical_after_the_sensor_is_moved():
    walk = perform(["walk"] * 4, seed=1).recording
    joints = np.concatenate([held(STANDING, 2).joints, walk.joints @ rotation("z", 90)])
    ((row, turn),) = turns(Recording.of_one_body(joints, np.arange(len(joints)) / 30))
    assert row > 60
    np.testing.assert_allclose(rotation("z", 90) @ turn, np.eye(3), atol=0.25)


@settings(max_examples=20)
@given(st.integers(-22, 22), st.sampled_from("xz"), st.integers(0, 3))
def test_a_sensor_that_is_about_level_is_left_alone(degrees, axis, seed):
    recording = perform(["walk", "bend"], seed=seed).recording
    up = np.median(recording.joints[:20, 1] - recording.joints[:20, ANKLES].mean(axis=1), axis=0)
    level = Rotation.align_vectors([0, 1, 0], up)[0].as_matrix().T
    assert turns(mounted(recording, level @ rotation(axis, degrees))) == []


@given(st.integers(0, 359), st.integers(0, 359), st.booleans(), st.booleans())
def test_lying_never_turns_a_level_sensor(heading, roll, waves, stood_first):
    """On the floor somebody may move freely; on a bed, as high as the sensor, they lie still."""
    lay = rotation("yxy", roll, 90, heading)
    waving = AT_REST.copy()
    waving[LEFT_WRIST, 1] = 0.6 if waves else waving[LEFT_WRIST, 1]
    place = np.float32([0, FLOOR + 0.2 if waves else 0, 2.5])
    steps = [STANDING, 1] * stood_first + [AT_REST @ lay + place, 2, waving @ lay + place, 2]
    assert turns(held(*steps)) == []
    assert postures(held(*steps)) == ["standing"] * stood_first + ["lying"]


def test_reclining_or_bending_never_turns_a_level_sensor():
    for pose in figure(-50, 50, 50), figure(60), figure(90):
        waving = pose.copy()
        waving[LEFT_WRIST] += 0.6
        assert turns(held(pose, 2, waving, 2, pose, 2)) == []

"""Made-up poses, seen through a made-up lens."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skeleton_drivers import InputError
from skeleton_drivers.files import Hints
from skeleton_drivers.frame import INFERRED, NOT_TRACKED, TRACKED
from skeleton_drivers.video.networks import Pose
from skeleton_drivers.video.placement import Placement

PICTURE = np.zeros((480, 640, 3), np.uint8)
BODY = np.random.default_rng(0).uniform(-1, 1, (33, 3)) * (0.3, 0.8, 0)
WRIST = 16


def seen(joints, root, field_of_view=60, visibility=1.0):
    """The pose of a body with `joints` about its `root`, both in the frame of a Kinect."""
    room = joints + root
    focal = 320 / np.tan(np.radians(field_of_view / 2))
    pixels = (320, 240) - focal * room[:, :2] / room[:, 2:]
    return Pose(pixels, joints * (-1, -1, 1), np.full(33, visibility), pixels[:2], 0.9)


@given(st.floats(-0.5, 0.5), st.floats(-0.2, 0.2), st.floats(3, 8), st.floats(55, 110))
def test_a_body_is_put_where_it_is(x, y, z, field_of_view):
    pose = seen(BODY, (x, y, z), field_of_view)
    joints, states = Placement(field_of_view).place(0, pose, PICTURE)
    np.testing.assert_allclose(joints, np.add(BODY, (x, y, z)), atol=1e-6)
    assert (states == TRACKED).all()


def test_joints_out_of_the_picture_are_missing_and_hidden_ones_inferred():
    pose = seen(BODY, (0, -0.6, 1.5), visibility=0.2)
    joints, states = Placement(60).place(0, pose, PICTURE)
    outside = pose.pixels[:, 1] >= 480
    assert 0 < outside.sum() < 33
    np.testing.assert_array_equal(np.isnan(joints).all(axis=1), outside)
    np.testing.assert_array_equal(states, np.where(outside, NOT_TRACKED, INFERRED))


def test_jitter_at_rest_is_reduced():
    placement, jitter = Placement(60), np.random.default_rng(1).normal(0, 0.005, (90, 33, 3))
    placed = [
        placement.place(i / 30, seen(BODY + jitter[i], (0, 0, 3)), PICTURE) for i in range(90)
    ]
    assert np.std([joints for joints, _ in placed[30:]], axis=0).mean() < 0.6 * jitter.std()


def test_a_wave_and_a_jump_are_delayed_by_under_a_frame():
    times, placement, placed = np.arange(90) / 30, Placement(60), []
    for time in times:
        joints = BODY.copy()
        joints[WRIST, 0] += 0.15 * np.sin(4 * np.pi * time)
        pose = seen(joints, (0, 0.15 * np.sin(4 * np.pi * time), 3))
        placed.append(placement.place(time, pose, PICTURE)[0][WRIST, :2])
    response = 2j * np.exp(-4j * np.pi * times[30:]) @ np.array(placed[30:]) / (60 * 0.15)
    assert (np.abs(response) > 0.9).all()
    assert (-np.angle(response) / (4 * np.pi) < 1 / 30).all()


def test_one_misjudged_size_does_not_throw_a_body_across_the_room():
    placement = Placement(60)
    placement.place(0, seen(BODY, (0, 0, 3)), PICTURE)
    joints, _ = placement.place(1 / 30, seen(BODY, (0, 0, 6)), PICTURE)
    assert (joints[:, 2] < 3.1).all()


@pytest.mark.parametrize("degrees", [0, 1.05, 180, float("nan")])
def test_an_impossible_field_of_view_is_refused(degrees):
    with pytest.raises(InputError, match="--field-of-view is 10 to 150 degrees"):
        Hints(field_of_view=degrees)

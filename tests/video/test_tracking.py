"""People in the public videos, and in scenes that are pasted together from them."""

import numpy as np
import pytest

from recognizer import Recognizer
from skeleton_drivers import Recording
from skeleton_drivers.video.landmarks import numbers
from skeleton_drivers.video.skeletons import SkeletonTracker
from tests.video.footage import pictures

SHOULDERS, HIPS = numbers("left_shoulder right_shoulder"), numbers("left_hip right_hip")
LEGS = numbers("left_knee right_knee left_ankle right_ankle")


def track(networks, shown, **options):
    tracker = SkeletonTracker(networks, **options)
    return [tracker.frame(index / 15, picture) for index, picture in enumerate(shown)]


def sides(frame):
    """The ids from the picture's left to its right."""
    return [frame.ids[row] for row in np.argsort(-frame.joints[:, HIPS, 0].mean(axis=1))]


@pytest.fixture(scope="module")
def squats(videos):
    return pictures(videos / "s3_adl_07.mp4", last=60, step=2)


@pytest.fixture(scope="module")
def strips(videos, squats):
    """Narrow pictures of two people who stand and face the camera."""
    return squats[0][:, 390:520], pictures(videos / "s1_fall_13.mp4", last=1)[0][:, 230:410]


def scene(*placed):
    """Strips at their left edges, each in front of those before it."""
    picture = np.full((480, 854, 3), 150, np.uint8)
    for strip, left in placed:
        picture[:, int(left) : int(left) + strip.shape[1]] = strip
    return picture


def test_a_squat_is_in_metres_in_the_room_and_not_mirrored(networks, squats):
    joints = Recording.of_frames(track(networks, squats)).joints
    (left, right), hips = joints[0, SHOULDERS], joints[:, HIPS].mean(axis=1)
    assert 0.25 < right[0] - left[0] < 0.45
    assert 0.35 < left[1] - hips[0, 1] < 0.6
    assert 2 < hips[0, 2] < 4
    assert 0.45 < np.ptp(hips[:, 1]) < 0.8
    assert np.ptp(joints[:, LEGS[2:], 1], axis=0).max() < 0.2


def test_a_wider_lens_puts_people_nearer(networks, squats):
    usual, wide = (track(networks, squats[:1], field_of_view=angle)[0] for angle in (60, 90))
    ratio = wide.joints[0, HIPS, 2].mean() / usual.joints[0, HIPS, 2].mean()
    assert ratio == pytest.approx(np.tan(np.radians(30)), rel=0.02)


@pytest.mark.parametrize(("name", "first", "last"), [("fall_16", 10, 60), ("fall_20", 25, 60)])
def test_one_id_lasts_through_a_fall_and_the_bedding_gets_none(networks, videos, name, first, last):
    recording = Recording.of_frames(
        track(networks, pictures(videos / f"s3_{name}.mp4", first, last))
    )
    heights = recording.joints[:, SHOULDERS, 1].mean(axis=1)
    assert set(recording.ids) == {1}
    assert np.diff(recording.row_times).max() < 0.5
    assert heights[0] - heights[-1] > 0.8


def test_an_empty_room_has_nobody(networks, squats):
    assert not any(frame.ids for frame in track(networks, [p[:, 540:] for p in squats[:8]]))


def test_two_videos_side_by_side_give_two_steady_ids(networks, videos, squats):
    walk = pictures(videos / "s1_adl_10.mp4", last=60, step=2)
    frames = track(networks, map(np.hstack, zip(walk, squats, strict=True)))
    assert {tuple(sides(frame)) for frame in frames[2:]} in ({(1, 2)}, {(2, 1)})


@pytest.mark.parametrize("turning_back", [False, True])
def test_ids_survive_one_person_hiding_the_other(networks, strips, turning_back):
    way = np.linspace(0, 400, 30)
    way = np.minimum(way, way[::-1]) if turning_back else way
    behind, in_front = strips
    frames = track(networks, (scene((behind, 150 + x), (in_front, 525 - x)) for x in way))
    assert min(len(frame.ids) for frame in frames[2:]) == 1
    assert {body for frame in frames for body in frame.ids} == {1, 2}
    assert sides(frames[-1]) == sides(frames[2])[:: 1 if turning_back else -1]


def test_four_of_five_people_are_followed(networks, strips):
    crowd = scene(*((strips[0], 20 + 165 * place) for place in range(5)))
    assert {frame.ids for frame in track(networks, [crowd] * 6)[2:]} == {(1, 2, 3, 4)}


def test_somebody_at_a_desk_has_no_legs_and_is_still_followed(networks, squats, everyday):
    frames = track(networks, [squats[0][20:190, 340:570].repeat(3, 0).repeat(3, 1)] * 8)
    assert np.isnan(frames[-1].joints[0, [*HIPS, *LEGS]]).all()
    assert not np.isnan(frames[-1].joints[0, SHOULDERS]).any()
    recognizer = Recognizer(everyday)
    assert "body.enter" in [event.type for frame in frames for event in recognizer.push(frame)]


def test_the_bedding_does_not_take_the_place_of_somebody_who_has_gone(networks, videos):
    right, left = (pictures(videos / f"s3_adl_{n}.mp4", 60, 105) for n in (18, 20))
    empty = [np.hstack([a[:, :330], b[:, 330:]]) for a, b in zip(right, left, strict=True)]
    frames = track(networks, right[:10] + empty[10:])
    assert frames[9].ids
    assert not any(frame.ids for frame in frames[-12:])

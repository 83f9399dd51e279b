"""Senders that do not keep to the units, the axes or the present."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import zmq

from skeleton_drivers import InputError, open_source
from skeleton_drivers.security import Endpoint
from skeleton_drivers.sensors.conventions import Conventions
from skeleton_drivers.sensors.network import NetworkSource
from skeleton_drivers.sensors.sender import Sender
from skeleton_drivers.simulator import perform
from skeleton_drivers.wire import encode_frame
from tests.drivers.support import ANY_PORT, TIMEOUT, frame_at, reading, until

FRAMES = list(perform(["wave", "bend", "kick"], seed=3).recording)


def altered(frames, scale=1, shift=0):
    return [replace(frame, joints=frame.joints * np.float32(scale) + shift) for frame in frames]


def converted(frames):
    conventions = Conventions("sender")
    changes = [conventions.convert(frame) for frame in frames]
    return np.array([frame.joints for frame in frames]), sum(changes)


@pytest.mark.parametrize("unit", [1, 100, 1000])
@pytest.mark.parametrize("signs", [(1, 1, 1), (-1, -1, 1), (1, -1, -1)], ids=str)
def test_other_units_and_y_down_are_read_rightly_from_the_first_frame(unit, signs):
    joints, changes = converted(altered(FRAMES, np.multiply(signs, unit)))
    np.testing.assert_allclose(joints, [frame.joints for frame in FRAMES], atol=1e-5)
    assert changes == 0


@pytest.mark.parametrize("first", [True, False])
def test_a_handstand_does_not_turn_the_room_over(first):
    stand = slice(0, 30) if first else slice(30, 200)
    frames = altered(FRAMES)
    frames[stand] = altered(FRAMES[stand], (-1, -1, 1))
    sent = np.array([frame.joints for frame in frames])
    joints, changes = converted(frames)
    since = 90 if first else 0
    assert np.array_equal(joints[since:], sent[since:])
    assert changes == first


def test_somebody_who_lies_down_stays_lying():
    frames = [replace(frame, joints=frame.joints[..., [1, 0, 2]]) for frame in FRAMES]
    sent = [frame.joints for frame in frames]
    assert np.array_equal(converted(frames)[0], sent)


@pytest.mark.parametrize("scale", [39.37, 0.001])
def test_a_size_that_leaves_doubt_is_refused(scale):
    with pytest.raises(InputError, match="not life size"):
        converted(altered(FRAMES, scale))


def test_y_down_is_refused_while_it_could_be_a_mirror_image():
    conventions = Conventions("sender")
    for frame in altered(FRAMES, (1, -1, 1)):
        with pytest.raises(InputError, match="y points down"):
            conventions.convert(frame)


def test_once_somebody_has_faced_a_sensor_with_y_down_they_may_turn_their_back():
    away = altered(FRAMES, (-1, 1, -1), np.float32([0, 0, 5]))
    truth = [*FRAMES[:5], *away[5:]]
    joints, _ = converted(altered(truth, (-1000, -1000, 1000)))
    np.testing.assert_allclose(joints, [frame.joints for frame in truth], atol=1e-5)


def test_joints_in_another_order_than_the_layout_says_are_refused():
    with pytest.raises(InputError, match="do not make a body"):
        converted([replace(frame, joints=np.roll(frame.joints, 2, axis=1)) for frame in FRAMES])


def test_places_in_a_picture_are_refused_with_the_cause_in_the_health():
    picture = altered(FRAMES[:5], (200, -200, 0), np.float32([320, 240, 0]))
    with (
        closing(open_source(ANY_PORT)) as source,
        reading(source) as frames,
        Sender(source.address) as sender,
    ):
        assert sender.wait(TIMEOUT)
        for frame in picture:
            sender.send(frame)
        until(lambda: source.health().bad_frames == 5)
        assert (source.health().state, frames) == ("waiting", [])
        assert "places in a picture" in source.health().detail


@pytest.mark.parametrize("bound", [False, True], ids=["not yet listening", "not yet reading"])
def test_a_backlog_is_dropped_and_the_present_is_kept(bound):
    with closing(NetworkSource(ANY_PORT)) as early, Endpoint(zmq.DEALER) as sender:
        if not bound:
            early.close()
        sender.connect(early.address)
        for number in range(480):
            sender.socket.send(encode_frame(frame_at(number / 30, (number,))))
        source = early if bound else NetworkSource(early.address)
        with reading(source) as frames:
            until(lambda: frames)
            sender.socket.send(encode_frame(frame_at(16, (480,))))
            until(lambda: len(frames) == 2)
    assert ([frame.ids[0] for frame in frames], source.health().dropped) == ([479, 480], 479)

import math
from itertools import pairwise
from textwrap import dedent

import numpy as np
import pytest

from skeleton_drivers import STANDARD, read_skel
from skeleton_drivers.simulator import perform
from tests.drivers.support import until

RECORD = "-m", "recognizer", "record", "kinect2", "-o", "take.skel"
FIRST_ID = 72057594037928001


def standard(frame):
    return frame.joints[:, [frame.layout.joints.index(name) for name in STANDARD.joints]]


def test_each_frame_comes_once_with_six_people_and_the_tilt_undone(windows):
    kinect, upright = windows.kinect, perform(["clap"], seed=2).recording.joints
    windows.show(upright)
    cos, sin = math.cos(0.3), math.sin(0.3)
    tilt = np.array([[1, 0, 0], [0, cos, sin], [0, -sin, cos]])
    kinect.joints[..., :3] = kinect.joints[..., :3] @ tilt.T
    kinect.floor = *(tilt @ [0, 1, 0]), 1.2
    kinect.joints[:, 3, 3] = 1
    kinect.polls_per_frame, kinect.slots = 10, 0b111111
    assert windows.run(*RECORD, "--seconds", 3.32) == 0
    frames = list(read_skel(windows.folder / "take.skel"))
    assert len(frames) == 100
    assert all(b.time - a.time > 0.0333 for a, b in pairwise(frames))
    for frame, pose in zip(frames, upright, strict=False):
        assert frame.ids == tuple(range(FIRST_ID, FIRST_ID + 6))
        np.testing.assert_allclose(standard(frame), [pose] * 6, atol=1e-5)
        assert frame.floor == pytest.approx(-1.2)
        assert frame.states[0, :4].tolist() == [0, 2, 2, 1]
        assert np.isnan(frame.joints[:, 0]).all()
    assert (kinect.live, kinect.misuses) == (0, 0)
    assert "edited" not in windows.log


def test_the_contract_of_every_source(windows):
    script = """
        from contextlib import closing
        from skeleton_drivers import open_source
        from tests.drivers.contract import PROMISES
        for promise in PROMISES:
            with closing(open_source("kinect2")) as source:
                promise(source)
    """
    assert windows.run("-c", dedent(script)) == 0
    assert (windows.kinect.live, windows.kinect.misuses) == (0, 0)


def test_nothing_leaks_over_100_000_frames_and_thousands_of_ids(windows):
    windows.kinect.polls_per_frame, windows.kinect.frames_per_id = 1, 30
    script = """
        import gc, itertools, sys
        from skeleton_drivers import open_source
        gc.disable()
        blocks = []
        for count, frame in enumerate(itertools.islice(open_source("kinect2"), 100_000), 1):
            if count % 20_000 == 0:
                blocks.append(sys.getallocatedblocks())
        print(blocks[-1] - blocks[0], *frame.ids)
    """
    assert windows.run("-c", dedent(script)) == 0
    growth, last_id = map(int, windows.log.split())
    assert growth < 1000
    assert last_id == FIRST_ID + 4 + 6 * 3333
    assert (windows.kinect.frame, windows.kinect.live, windows.kinect.misuses) == (100_000, 0, 0)


@pytest.mark.parametrize(
    ("fault", "value", "message"),
    [
        ("plugged", 0, "waiting: no Kinect is connected"),
        ("last_frame", 0, "waiting: the Kinect is connected but sends no frames"),
        ("open_fails", 1, "trying again)"),
        ("joints_fail", 1, "a frame could not be read: COMError"),
    ],
)
def test_a_fault_is_named_and_frames_come_once_it_is_gone(windows, fault, value, message):
    healthy = int(windows.kinect[fault])
    windows.kinect[fault] = value
    with windows.start(*RECORD, "--seconds", 0.2) as process:
        until(lambda: message in windows.log)
        assert not (windows.folder / "take.skel").exists()  # until a frame comes
        windows.kinect[fault] = healthy
        assert process.wait(60) == 0
    assert next(read_skel(windows.folder / "take.skel")).ids == (FIRST_ID + 4,)
    assert (windows.kinect.live, windows.kinect.misuses) == (0, 0)


def test_without_the_runtime_the_message_names_it(windows):
    windows.environment["PYTHONPATH"] = windows.environment["PYTHONPATH"].rpartition(";")[0]
    assert windows.run(*RECORD) == 1
    assert "install Microsoft's Kinect for Windows Runtime 2.0" in windows.log
    assert "Traceback" not in windows.log

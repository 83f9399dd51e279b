"""The real child process, on a stand-in for pykinect-azure."""

import os
import sys
from itertools import islice, pairwise

import numpy as np
import pytest

from skeleton_drivers import InputError, open_source
from skeleton_drivers.sensors import azure
from skeleton_drivers.sensors.azure import open_azure
from tests.drivers.support import reading, until


@pytest.mark.parametrize("pitch", [0, 6, 45])
def test_a_person_is_upright_unmirrored_and_in_metres(azure_fault, monkeypatch, pitch):
    monkeypatch.setenv("AZURE_STAND_IN_PITCH", str(pitch))
    empty, _, frame = islice(open_source("azure"), 3)
    assert (empty.ids, frame.ids) == ((), (7,))
    joints = dict(zip(frame.layout.joints, frame.joints[0], strict=True))
    states = dict(zip(frame.layout.joints, frame.states[0], strict=True))
    np.testing.assert_allclose(joints["left_shoulder"], [-0.2, 0.4, 2], atol=1e-5)
    np.testing.assert_allclose(joints["right_wrist"], [0.25, 0.9, 2], atol=1e-5)
    assert np.isnan(joints["left_foot"]).all()
    assert [states[joint] for joint in ("left_foot", "right_foot", "head")] == [0, 1, 2]
    assert frame.time >= 0.0666


@pytest.mark.parametrize(
    ("fault", "message"), [("unplugged", " failed!"), ("crash", "ended with status 139")]
)
def test_the_librarys_exit_shows_in_the_health_and_frames_resume(azure_fault, fault, message):
    source = open_source("azure")
    with reading(source) as frames:
        until(lambda: frames)
        azure_fault.write_text(fault)
        until(lambda: source.health().state == "lost" and message in source.health().detail)
        count = len(frames)
        azure_fault.write_text("")
        until(lambda: len(frames) > count + 2)
    assert all(earlier.time < later.time for earlier, later in pairwise(frames))


def test_it_starts_with_no_sensor_and_stops_the_cameras_at_the_end(azure_fault):
    azure_fault.write_text("unplugged")
    source = open_source("azure")
    with reading(source) as frames:
        until(lambda: "Open K4A Device failed!" in source.health().detail)
        assert source.health().state == "waiting"
        azure_fault.write_text("")
        until(lambda: frames)
    assert azure_fault.with_name("closed").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="looks for a process in the POSIX way")
def test_a_child_that_hangs_is_killed(azure_fault):
    azure_fault.write_text("hang")
    source, pid = open_azure("azure", patience=2), azure_fault.with_name("pid")
    with reading(source):
        until(lambda: "sends no frames (attempt" in source.health().detail and pid.exists())
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.read_text()), 0)


def test_without_the_extra_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(azure, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"pip install .*\[azure\]"):
        open_source("azure")

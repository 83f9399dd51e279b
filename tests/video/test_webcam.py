"""The camera's code path. FFmpeg's `lavfi` device plays a video in real time in its place."""

import errno
from contextlib import closing
from types import SimpleNamespace

import av
import pytest

from skeleton_drivers import InputError, open_source
from skeleton_drivers.files import Hints
from skeleton_drivers.sensors.device import DeviceError
from skeleton_drivers.video import cameras
from tests.drivers.contract import PROMISES
from tests.drivers.support import reading, until
from tests.service import rig


@pytest.fixture
def camera(videos, monkeypatch):
    """Its `graph` is what the next opening shows. The video has somebody sit down."""
    camera = SimpleNamespace(graph="movie=s3_adl_18.mp4,realtime", opened=[])

    def address(number, platform):
        camera.opened.append(number)
        return camera.graph, "lavfi"

    monkeypatch.chdir(videos)
    monkeypatch.setattr(cameras, "camera_address", address)
    return camera


@pytest.fixture
def webcam(camera, pose_model):
    with closing(open_source("Webcam:2", hints=Hints(pose_model=pose_model))) as source:
        yield source


@pytest.mark.parametrize("promise", PROMISES)
def test_it_is_a_source_like_any_other(webcam, promise):
    promise(webcam)


def test_the_daemon_delivers_events_to_a_plain_subscriber(camera, webcam, tmp_path):
    camera.graph = "movie=s3_adl_18.mp4,trim=end=3,realtime"  # and again at each reconnection
    with closing(rig.Threaded([webcam], tmp_path, model="everyday")) as daemon:
        event = daemon.subscribed("action/sit_down/").next("action.start")
        assert event["source"] == daemon.source()["source"] == "Webcam:2"
    assert camera.opened[0] == 2


def test_a_slow_reader_gets_the_newest_picture(webcam):
    frames = iter(webcam)
    next(frames)
    before, dropped = next(frames), webcam.health().dropped
    until(lambda: webcam.health().dropped >= dropped + 3)
    after = next(frames)
    frames.close()
    assert after.time - before.time > 2 / 15


def test_it_comes_back_after_being_unplugged(camera, webcam):
    camera.graph = "movie=s3_adl_18.mp4,trim=end=0.2,realtime"
    with reading(webcam) as frames:
        until(lambda: "may have been unplugged" in webcam.health().detail)
        earlier = len(frames)
        until(lambda: len(frames) > earlier)
    assert frames[earlier].time - frames[earlier - 1].time > 1


def test_a_missing_camera_is_waited_for_and_named(pose_model):
    source = open_source("webcam:999", hints=Hints(pose_model=pose_model))
    with reading(source):
        until(lambda: "camera 999" in source.health().detail)
        assert source.health().state == "waiting"


@pytest.mark.parametrize("name", ["webcam:", "webcam:-1", "webcam:front"])
def test_a_camera_is_chosen_by_number(name):
    with pytest.raises(InputError, match="expected webcam, or webcam:N"):
        open_source(name)


@pytest.fixture
def windows_devices(monkeypatch):
    kinds = {"microphone": ["audio"], "front": ["video"], "back": ["video"]}
    devices = [SimpleNamespace(name=name, media_types=types) for name, types in kinds.items()]
    monkeypatch.setattr(av, "enumerate_input_devices", {"dshow": devices}.get)


@pytest.mark.parametrize(
    ("platform", "address"),
    [
        ("linux", ("/dev/video1", "v4l2")),
        ("darwin", ("1:none", "avfoundation")),
        ("win32", ("video=back", "dshow")),
    ],
)
def test_a_camera_without_the_usual_modes_opens_in_its_own(
    windows_devices, monkeypatch, platform, address
):
    def picky(name, _, format, options):
        if options:
            raise av.error.OSError(errno.EIO, "Input/output error")
        return name, format

    monkeypatch.setattr(av, "open", picky)
    assert cameras.open_camera(1, platform) == address


@pytest.mark.parametrize(
    ("platform", "number", "error", "message"),
    [
        ("linux", 0, av.error.FileNotFoundError, "there is no camera 0"),
        ("linux", 0, av.error.PermissionError, "no permission.*the group `video`"),
        ("darwin", 0, av.error.OSError, "no other program has it.*System Settings"),
        ("win32", 0, av.error.OSError, "no other program has it.*desktop apps"),
        ("win32", 2, av.error.OSError, "there is no camera 2"),
    ],
)
def test_each_cause_gets_its_message(
    windows_devices, monkeypatch, platform, number, error, message
):
    def refuse(*_, **__):
        raise error(errno.EIO, "refused")

    monkeypatch.setattr(av, "open", refuse)
    with pytest.raises(DeviceError, match=message):
        cameras.open_camera(number, platform)

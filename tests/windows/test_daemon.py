"""The whole daemon on Windows Python, from the stand-in DLL to a subscriber outside Wine."""

import re
from contextlib import contextmanager

import numpy as np

from recognizer import Recognizer
from recognizer.storage import model_to_bytes
from skeleton_drivers import read_skel
from skeleton_drivers.simulator import perform
from tests.drivers.support import until
from tests.service import rig, scripted

READY = r"events on (\S+), .* http://([\d.:]+)"
FIRST_START = 300  # seconds; it compiles the kernels


@contextmanager
def serving(windows, program, *options):
    command = "-m", program, "serve", "kinect2", "--models-dir", ".", *rig.FREE_PORTS, *options
    with windows.start(*command) as process:
        until(lambda: re.search(READY, windows.log) or process.poll() is not None, FIRST_START)
        daemon = rig.Served()
        daemon.reach(*re.search(READY, windows.log).groups())
        try:
            subscriber = daemon.subscribe("action/", "status/")
            subscriber.next("status")
            yield daemon, subscriber
        finally:
            daemon.disconnect()


def test_a_kinect_is_plugged_in_unplugged_mid_action_and_plugged_in_again(windows):
    kinect = windows.kinect
    kinect.plugged = 0
    windows.show(np.array([scripted.pose("r")]))
    (windows.folder / "first.safetensors").write_bytes(model_to_bytes(scripted.model()))
    options = "--model", "first", "--record", "live.skel"
    with serving(windows, "tests.service.scripted", *options) as (daemon, subscriber):
        until(lambda: "no Kinect is connected" in daemon.source()["detail"])
        assert (daemon.source()["state"], daemon.source()["scene"]) == ("waiting", "no_frames")

        kinect.slots, kinect.plugged = 0, 1
        until(lambda: daemon.source()["scene"] == "empty")
        kinect.slots = 1 << 4
        start = subscriber.next("action.start")
        assert (start["source"], start["label"]) == ("kinect2", "right")

        kinect.plugged = 0
        end = subscriber.next("action.end")
        assert (end["action"], end["reason"]) == (start["action"], "lost")
        assert daemon.source()["state"] == "lost"
        until(lambda: kinect.opens > 1)  # which restarts the sensor's clock

        kinect.plugged = 1
        again = subscriber.next("action.start")
        assert again["body"] != start["body"]
        assert again["start"] > end["time"] + 10

        kinect.joints_fail = 1
        until(lambda: "COMError" in daemon.source()["detail"])
        until(lambda: daemon.source()["recording"]["frames"] == daemon.source()["frames"])
    assert kinect.misuses == 0

    recognizer = Recognizer(scripted.model())
    replayed = [
        (event.type, event.body, event.time, event.start)
        for frame in read_skel(windows.folder / "live.skel")
        for event in recognizer.push(frame)
        if event.type.startswith("action")
    ]
    live = [
        (each["type"], each["body"], each["time"], each["start"]) for each in (start, end, again)
    ]
    assert replayed == live


def test_the_shipped_model_sees_a_simulated_wave(windows):
    windows.show(perform(["wave"], seed=1).recording.joints)
    with serving(windows, "recognizer") as (daemon, subscriber):
        messages = (subscriber.next() for _ in range(rig.PATIENCE))
        assert any(message.get("label") == "wave" for message in messages)
        assert daemon.http.get("/healthz").is_success

import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from itertools import count

import pytest

from skeleton_drivers import InputError, Replay, open_source
from skeleton_drivers.sensors.sender import Sender
from tests.drivers.contract import PROMISES
from tests.drivers.support import ANY_PORT, frame_at


@contextmanager
def fed_network_source():
    done = threading.Event()

    def feed():
        with Sender(source.address) as sender:
            for number in count():
                if done.wait(0.01):
                    return
                sender.send(frame_at(number / 100))

    with closing(open_source(ANY_PORT)) as source:
        thread = threading.Thread(target=feed)
        thread.start()
        yield source
        done.set()
        thread.join()


@pytest.fixture(params=["file", "replay", "simulated", "network", "azure"])
def source(request, skel, azure_fault):
    opening = {
        "file": lambda: closing(open_source(skel)),
        "replay": lambda: closing(Replay(skel, loop=True)),
        "simulated": lambda: closing(open_source("simulated")),
        "network": fed_network_source,
        "azure": lambda: closing(open_source("azure")),
    }
    with opening[request.param]() as opened:
        yield opened


@pytest.mark.parametrize("promise", PROMISES)
def test_every_source(source, promise):
    promise(source)


def test_an_unknown_source_lists_the_known_ones():
    with pytest.raises(
        InputError, match=r"kinect: no such file.*kinect2, azure, webcam, simulated or"
    ):
        open_source("kinect")


@pytest.mark.skipif(sys.platform == "win32", reason="a Kinect v2 works here")
def test_a_kinect_elsewhere_than_on_windows_explains_forward():
    with pytest.raises(InputError, match=r"needs Windows.*recognizer forward kinect2"):
        open_source("Kinect2")


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, skeleton_drivers; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"zmq", "numba", "scipy", "polars", "recognizer"} & set(loaded)

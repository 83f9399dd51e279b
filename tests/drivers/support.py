"""Made-up frames, and ways to wait for what other threads and processes do."""

import threading
import time
from contextlib import contextmanager

import numpy as np

from skeleton_drivers import STANDARD, Frame

TIMEOUT = 60
ANY_PORT = "tcp://127.0.0.1:0"


def frame_at(time, ids=(1,), layout=STANDARD):
    joints = np.random.default_rng(list(ids)).uniform(-2, 2, (len(ids), len(layout.joints), 3))
    return Frame(time, layout, ids, joints)


def content(frame):
    """Everything that a frame holds but its source, in a form that compares bit for bit."""
    states = None if frame.states is None else frame.states.tobytes()
    return frame.time, frame.layout.joints, frame.ids, frame.joints.tobytes(), states


def until(condition, timeout=TIMEOUT):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.005)
    return result


@contextmanager
def reading(source):
    """Gives a list that a thread fills with the source's frames. Closing must end that thread."""
    frames = []

    def read():
        for frame in source:
            frames.append(frame)

    thread = threading.Thread(target=read, daemon=True)
    thread.start()
    try:
        yield frames
    finally:
        source.close()
        thread.join(TIMEOUT)
    assert not thread.is_alive()

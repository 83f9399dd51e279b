"""Simulated people who send their frames to a daemon over tcp://, and follow its prompts."""

import itertools
import queue
import threading
from functools import cache

import httpx
import numpy as np

from skeleton_drivers import STANDARD, Frame, simulator
from skeleton_drivers.sensors.sender import Sender

RATE = 30
TEACHER, BYSTANDER = 7, 3
_REST = 0.3  # seconds around a movement
_FRAMES_A_STEP, _STEP_SECONDS = 3, 0.02  # up to five times as fast as life


@cache
def performances(name):
    """Six of them by one person, each (frames, 15, 3), who stands at x = 0 and z = 2.5."""
    example = simulator.perform([name] * 6, seed=1)
    times, joints = example.recording.times, example.recording.joints
    return [joints[(times > s.start - _REST) & (times < s.end + _REST)] for s in example.spans]


def standing(x=0.0, z=2.5):
    """Somebody's poses, without end."""
    return itertools.repeat(performances("circle")[0][0] + np.float32([x, 0, z - 2.5]))


def repeating(name, x, z):
    return itertools.cycle(np.concatenate(performances(name)) + np.float32([x, 0, z - 2.5]))


class Actor(threading.Thread):
    """The teacher stands, and does `gesture` whenever a take of one begins.

    Attributes:
        cast: The endless poses of everybody in view, by the sensor's id.
        sending: False stands for a dead sensor.
    """

    def __init__(self, address, url, gesture="circle"):
        super().__init__(daemon=True)
        self.gesture, self.cast, self.sending = gesture, {TEACHER: standing()}, True
        self._address, self._url = address, url
        self._asked, self._over = queue.SimpleQueue(), threading.Event()
        self._turns = itertools.count()
        self.start()

    def perform(self, name):
        self._asked.put(name)

    def close(self):
        self._over.set()
        self.join()

    def run(self):
        clock, movement, cued = itertools.count(), iter(()), False
        http = httpx.Client(base_url=self._url, trust_env=False, verify=False)
        with Sender(self._address) as sender, http:
            while not self._over.wait(_STEP_SECONDS):
                before, cued = cued, self._cued(http)
                if cued and not before:
                    self.perform(self.gesture)
                if not self._asked.empty():
                    done = performances(self._asked.get())
                    movement = iter(done[next(self._turns) % len(done)])
                for _ in range(_FRAMES_A_STEP * self.sending):
                    poses = {body: next(poses) for body, poses in self.cast.items()}
                    if TEACHER in poses:
                        poses[TEACHER] = next(movement, poses[TEACHER])
                    sender.send(Frame(next(clock) / RATE, STANDARD, (*poses,), [*poses.values()]))

    def _cued(self, http):
        try:
            now = http.get("/teaching").json().get("recording")
        except httpx.TransportError:
            return False
        return bool(now) and now["state"] == "recording" and now["plan"]["label"] != "none"

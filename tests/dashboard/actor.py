"""People who send their frames to a daemon over tcp://, and follow its prompts."""

import itertools
import queue
import threading

import httpx

from skeleton_drivers import STANDARD, Frame
from skeleton_drivers.sensors.sender import Sender
from tests.dashboard.movements import RATE, SIMULATED

TEACHER, BYSTANDER = 7, 3
_FRAMES_A_STEP, _STEP_SECONDS = 3, 0.02  # up to five times as fast as life

standing, repeating = SIMULATED.standing, SIMULATED.repeating


class Actor(threading.Thread):
    """The teacher stands, and does `gesture`, if any, whenever a take of one begins.

    Attributes:
        cast: The endless poses of everybody in view, by the sensor's id.
        sending: False stands for a dead sensor.
    """

    def __init__(self, address, url, people=SIMULATED):
        super().__init__(daemon=True)
        self.gesture, self.cast, self.sending = "circle", {TEACHER: people.standing()}, True
        self._address, self._url, self._people = address, url, people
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
                if cued and not before and self.gesture:
                    self.perform(self.gesture)
                if not self._asked.empty():
                    done = self._people.performances(self._asked.get())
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
        return bool(now) and now["state"] == "recording" and now["label"] != "none"

"""Movements to put before a daemon: simulated ones, and real people's from KARD and CAD-60."""

import itertools
import os
from functools import cache
from pathlib import Path

import numpy as np

from recognizer.core.body import HEAD, RIGHT_ELBOW, RIGHT_WRIST, TORSO
from skeleton_drivers import simulator
from skeleton_drivers.files import read_recording

RATE = 30
_REST = 0.3  # seconds around a simulated movement
_KARD = {"circle": 6, "wave": 2, "wave_both": 3, "kick": 9, "clap": 13}  # an X for the circle
_STILL = "cad60/data3/0511121410.txt"


def _at(poses, x, z):
    return poses + np.float32([x, 0, z - 2.5])


class Simulated:
    """One person. Every pose is (15, 3), of somebody who stands at x = 0 and z = 2.5."""

    @staticmethod
    @cache
    def performances(name):
        example = simulator.perform([name] * 6, seed=1)
        times, joints = example.recording.times, example.recording.joints
        return [joints[(times > s.start - _REST) & (times < s.end + _REST)] for s in example.spans]

    def standing(self, x=0.0, z=2.5):
        """Poses without end, like those below."""
        return itertools.repeat(_at(self.performances("circle")[0][0], x, z))

    def bystanding(self, x, z):
        return self.standing(x, z)

    def repeating(self, name, x=0.0, z=2.5):
        return itertools.cycle(_at(np.concatenate(self.performances(name)), x, z))

    def claiming(self, x=0.0, z=2.5):
        """With a hand put above the head, which no recording has."""
        for pose in self.bystanding(x, z):
            raised = pose.copy()
            raised[[RIGHT_ELBOW, RIGHT_WRIST]] = pose[HEAD] + [[0.25, 0, 0], [0.25, 0.3, 0]]
            yield raised


class Recorded(Simulated):
    """KARD's first person, and a bystander of CAD-60 who stands still."""

    @staticmethod
    @cache
    def performances(name):
        files = (f"kard/a{_KARD[name]:02}_s01_e0{take}_realworld.txt" for take in (1, 2, 3))
        return [*map(_recorded, files)]

    def bystanding(self, x, z):
        poses = _at(_recorded(_STILL), x, z)
        return itertools.cycle([*poses, *poses[::-1]])


@cache
def _recorded(name):
    poses = read_recording(Path(os.environ["RECOGNIZER_DATA"], name)).joints
    x, _, z = poses[0, TORSO]
    return poses - np.float32([x, poses[0, :, 1].min() + 0.85, z - 2.5])


SIMULATED = Simulated()
PEOPLE = Recorded() if os.environ.get("RECOGNIZER_DATA") else SIMULATED
"""Real ones where the public data is present."""

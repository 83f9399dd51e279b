"""A method that sees a raised hand, and people who raise one. As a program, the CLI with it."""

import sys
from types import SimpleNamespace

import numpy as np

from recognizer import Recognizer, methods
from recognizer.core.body import AT_REST, HEAD, LEFT_WRIST, RIGHT_WRIST
from recognizer.core.model import Model, Outputs
from skeleton_drivers import STANDARD, Frame, SkelWriter

RATE = 30
WRISTS = {"l": LEFT_WRIST, "r": RIGHT_WRIST}
RAISED_SCORE = 0.8
PROGRESS = 0.25
FORM = 0.75, 1.5


class Hands:
    name, rate, delay = "hands", 15.0, 0.2

    def stream(self):
        return self

    def step(self, pose):
        if pose[LEFT_WRIST, 2] < pose[HEAD, 2] - 0.3:
            raise ArithmeticError("a bug in a method")
        raised = pose[[*WRISTS.values()], 1] > pose[HEAD, 1]
        return Outputs(np.float32(RAISED_SCORE) * raised, np.float32([PROGRESS, PROGRESS]))

    def skim(self, pose):
        pass

    def form(self, label):
        return FORM

    def classify(self, poses):
        return np.float32([0.5, 0.5])

    def stored(self):
        return {}, {"ballast": np.zeros(10_000, np.float32)}


def register():
    methods.METHODS["hands"] = "hands"
    sys.modules["recognizer.methods.hands"] = SimpleNamespace(restore=lambda *_: Hands())


def model(name="first", labels=("left", "right")):
    return Model(name, labels, (0.5, 0.5), Hands())


def pose(hand=".", x=0.0):
    joints = AT_REST + np.float32([x, 0, 2])
    if hand in WRISTS:
        joints[WRISTS[hand], 1] = 0.6
    if hand == "!":
        joints[LEFT_WRIST] = x - 0.2, 0.2, 1.5
    return joints


def frames(script, source="", places=(0.0,)):
    """Each letter is half a second: `l` or `r` a raised hand, `.` rest, a space an empty room.

    On `!` the method raises.
    """
    for index in range(len(script) * RATE // 2):
        hand = script[2 * index // RATE]
        joints = [pose(hand, x) for x in places if hand != " "]
        yield Frame(index / RATE, STANDARD, tuple(range(len(joints))), joints, source)


def events_of(script, decisions=False):
    recognizer = Recognizer(model(), decisions=decisions)
    pushed = [event for frame in frames(script, "puppet") for event in recognizer.push(frame)]
    return pushed + recognizer.stop()


def recording(path, script, places=(0.0,)):
    with SkelWriter(path) as writer:
        for frame in frames(script, places=places):
            writer.write(frame)
    return str(path)


if __name__ == "__main__":
    from recognizer.cli import main

    register()
    main()

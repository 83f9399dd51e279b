import itertools

import numpy as np
import pytest

from recognizer.core.body import LEFT_WRIST
from recognizer.service.teaching.performer import teacher
from skeleton_drivers import STANDARD, Frame
from tests.dashboard.actor import BYSTANDER, RATE, TEACHER, repeating, standing

SECONDS = 3


def strolling(z):
    steps = (np.float32([step / RATE - 1.5, 0, 0]) for step in itertools.count())
    return map(np.add, repeating("wave", 0, z), steps)


def fidgeting(z):
    """With a hand that shifts a little, and a foot that the sensor keeps losing."""
    for step, rest in enumerate(standing(0.8, z)):
        pose = rest.copy()
        pose[LEFT_WRIST, 1] += 0.12 * np.sin(step / 5)
        pose[-1] *= step % 2
        yield pose


def chosen(cast, idle=False, last=None):
    frames = []
    for index in range(SECONDS * RATE):
        poses = {body: pose for body in cast if (pose := next(cast[body], None)) is not None}
        frames.append(Frame(index / RATE, STANDARD, (*poses,), [*poses.values()]))
    return teacher(frames, SECONDS, cast, idle, last)


@pytest.mark.parametrize(
    "bystander",
    [
        lambda: standing(0.8, 1.5),
        lambda: fidgeting(1.5),
        lambda: strolling(1.5),
        lambda: repeating("wave_both", 1, 3.5),
        lambda: itertools.islice(repeating("wave_both", 0.8, 1.5), RATE),
    ],
    ids=["still", "fidgeting", "passing in front", "lively and farther", "lively but leaving"],
)
def test_whoever_gestures_is_the_teacher(bystander):
    assert chosen({BYSTANDER: bystander(), TEACHER: repeating("circle", 0, 2.5)}) == TEACHER


def test_idle_time_is_of_the_nearest_however_much_another_moves():
    cast = {BYSTANDER: repeating("wave", 1, 3.5), TEACHER: standing()}
    assert chosen(cast, idle=True) == TEACHER


def test_of_two_alike_the_one_who_taught_last_goes_on():
    assert chosen({BYSTANDER: standing(1, 1.5), TEACHER: standing()}, last=TEACHER) == TEACHER


def test_somebody_whose_joints_are_all_missing_is_not_there():
    assert chosen({TEACHER: itertools.repeat(np.full((15, 3), np.nan))}) is None

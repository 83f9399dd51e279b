import itertools

import numpy as np
import pytest

from recognizer.core.body import LEFT_WRIST
from recognizer.service.teaching.performer import Casting, MissedTakeError
from skeleton_drivers import STANDARD, Frame, Recording
from skeleton_drivers.files import read_examples
from tests.dashboard.movements import PEOPLE, RATE

SECONDS = 3
BYSTANDER, TEACHER, RETURNED = 1, 2, 3


def strolling(z):
    steps = (np.float32([step / RATE - 1.5, 0, 0]) for step in itertools.count())
    return map(np.add, PEOPLE.repeating("wave", 0, z), steps)


def fidgeting(z):
    """With a hand that shifts a little, and a foot that the sensor keeps losing."""
    for step, rest in enumerate(PEOPLE.standing(0.8, z)):
        pose = rest.copy()
        pose[LEFT_WRIST, 1] += 0.12 * np.sin(step / 5)
        pose[-1] *= step % 2
        yield pose


def footage(cast, seconds=SECONDS):
    frames = []
    for index in range(seconds * RATE):
        poses = {body: pose for body in cast if (pose := next(cast[body], None)) is not None}
        frames.append(Frame(index / RATE, STANDARD, (*poses,), [*poses.values()]))
    return Recording.of_frames(frames)


def casting(chosen=None, last=None, newest=RETURNED):
    return Casting(chosen, last, newest, lambda body, other: body > other)


def chosen(cast, idle=False, **known):
    return casting(**known).performer(footage(cast), SECONDS, idle)


@pytest.mark.parametrize(
    "bystander",
    [
        lambda: PEOPLE.bystanding(0.8, 1.5),
        lambda: fidgeting(1.5),
        lambda: strolling(1.5),
        lambda: PEOPLE.repeating("wave_both", 1, 3.5),
        lambda: itertools.islice(PEOPLE.repeating("wave_both", 0.8, 1.5), RATE),
    ],
    ids=["still", "fidgeting", "passing in front", "lively and farther", "lively but leaving"],
)
def test_whoever_gestures_is_the_teacher(bystander):
    assert chosen({BYSTANDER: bystander(), TEACHER: PEOPLE.repeating("circle")}) == TEACHER


@pytest.mark.parametrize("teacher", [PEOPLE.standing, lambda: strolling(2.5)])
def test_idle_time_is_of_whoever_came_after_the_press(teacher):
    cast = {BYSTANDER: PEOPLE.bystanding(1, 1.5), TEACHER: teacher()}
    assert chosen(cast, idle=True, newest=BYSTANDER) == TEACHER


def test_idle_time_is_of_the_last_teacher_however_much_another_moves():
    cast = {BYSTANDER: PEOPLE.repeating("wave", 1, 1.5), TEACHER: PEOPLE.standing()}
    assert chosen(cast, idle=True, last=TEACHER) == TEACHER


@pytest.mark.parametrize("idle", [False, True])
def test_a_take_is_repeated_for_somebody_who_comes_in_late(idle):
    late = itertools.chain([None] * 2 * RATE, PEOPLE.repeating("circle"))
    with pytest.raises(MissedTakeError, match="came in after the start"):
        chosen({BYSTANDER: PEOPLE.bystanding(1, 1.5), TEACHER: late}, idle)


def test_a_take_in_which_nobody_moves_is_not_kept_unless_it_is_a_held_pose():
    with pytest.raises(MissedTakeError, match="nobody moved"):
        chosen({BYSTANDER: PEOPLE.bystanding(1, 1.5), TEACHER: PEOPLE.standing()})
    with pytest.raises(MissedTakeError, match="nobody moved"):
        chosen({BYSTANDER: PEOPLE.bystanding(1, 1.5)})
    assert chosen({TEACHER: PEOPLE.claiming()}) == TEACHER


def test_no_bystander_stands_in_for_the_chosen_person_but_a_later_arrival_does():
    lively = {BYSTANDER: PEOPLE.repeating("wave_both", 1, 1.5)}
    with pytest.raises(MissedTakeError, match="out of view"):
        chosen(lively, chosen=TEACHER)
    assert chosen(lively | {RETURNED: PEOPLE.repeating("circle")}, chosen=TEACHER) == RETURNED


def test_a_hand_held_above_the_head_claims_the_takes_and_a_wave_does_not():
    choice = casting(chosen=BYSTANDER)
    cast = {BYSTANDER: PEOPLE.bystanding(1, 1.5), TEACHER: PEOPLE.repeating("wave")}
    assert not any(choice.hear_claims(footage(cast, 1)) for _ in range(10))
    assert choice.hear_claims(footage(cast | {TEACHER: PEOPLE.claiming()}, 1))
    assert choice.chosen == TEACHER


def test_every_gesture_of_kard_counts_as_movement(data):
    for example in read_examples(data / "kard")[::5]:
        assert casting().performer(example.recording, example.recording.seconds, False) == 1


def test_somebody_whose_joints_are_all_missing_is_not_there():
    with pytest.raises(MissedTakeError, match="out of view"):
        chosen({TEACHER: itertools.repeat(np.full((15, 3), np.nan))})

"""The examples that the build makes by cutting and replaying others."""

import numpy as np

from recognizer.methods.descriptor import RATE
from recognizer.training.sequences import sequences_of
from scripts.everyday.edits import edits
from skeleton_drivers.simulator import perform


def made_from(script):
    sequences = sequences_of([perform(script, seed=seed) for seed in range(4)], RATE)
    return [*edits(sequences, np.random.default_rng(0))]


def test_swipes_that_have_neighbours_give_the_reverse_swipe_and_waves():
    made = made_from(["kick", "swipe_right", "kick"])
    assert {span.label for each in made for span in each.spans} == {"swipe_left", "wave"}
    assert all(0 <= s.start < s.end <= each.seconds + 1e-6 for each in made for s in each.spans)


def test_arms_that_stop_on_their_way_to_wave_are_held_poses():
    labels = {span.label for each in made_from(["wave", "wave_both"]) for span in each.spans}
    assert {"raise_hand", "hands_up"} <= labels

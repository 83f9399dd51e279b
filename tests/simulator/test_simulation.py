from itertools import islice

import numpy as np
import pytest

from skeleton_drivers import STANDARD, InputError, Recording
from skeleton_drivers.simulator import Simulation


def joints(simulation, frames):
    return np.array([frame.joints for frame in islice(simulation, frames)])


def test_frames_are_evenly_timed():
    recording = Recording.of_frames(islice(Simulation(people=2, rate=15), 100))
    assert (recording.source, recording.layout) == ("simulated", STANDARD)
    assert recording.times == pytest.approx(np.arange(100) / 15)
    assert recording.ids.tolist() == [1, 2] * 100


def test_a_seed_gives_one_stream():
    simulation = Simulation(seed=1)
    assert np.array_equal(joints(simulation, 300), joints(simulation, 300))
    assert not np.array_equal(joints(simulation, 300), joints(Simulation(seed=2), 300))


def test_people_move_smoothly_and_keep_to_their_own_place():
    stream = joints(Simulation(people=3), 6000)
    assert np.linalg.norm(np.diff(stream, axis=0), axis=-1).max() < 0.35
    torsos = stream[:, :, STANDARD.joints.index("torso")]
    assert np.diff(torsos[..., 0], axis=1).min() > 0.8
    assert 2 < torsos[..., 2].min() < 4 < torsos[..., 2].max() < 5


@pytest.mark.parametrize("people", [0, 65])
def test_a_frame_must_hold_the_people(people):
    with pytest.raises(InputError, match=f"people must be 1 to 64, not {people}"):
        Simulation(people)

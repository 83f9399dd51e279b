from contextlib import suppress
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognizer.core.track import LOST_AFTER
from skeleton_drivers import InputError
from skeleton_drivers.clock import BREAK, SILENCE, Clock

STEP = 1 / 32


def place(stamps, arrivals=None):
    """Each frame's time, or None if it is refused. By default one arrives every `STEP`."""
    clock, times = Clock(), []
    for index, stamp in enumerate(stamps):
        times.append(None)
        with suppress(InputError):
            times[-1] = clock.place(stamp, arrivals[index] if arrivals else index * STEP)
    return times


def test_a_silence_that_ends_tracks_live_ends_them_in_the_recording_too():
    assert SILENCE <= LOST_AFTER < BREAK
    assert place([5, 5 + STEP, 5 + 2 * STEP], [0, 3, 3]) == [0, 3, 3 + STEP]


def test_intervals_are_the_sources_own_however_frames_arrive():
    assert place([1e9, 1e9 + 0.125, 1e9 + 0.5], [7, 7.5, 7.5]) == [0, 0.125, 0.5]


@pytest.mark.parametrize("wild", [0, -1e300, 1e300, 5 + STEP, 9])
def test_one_wild_timestamp_costs_one_frame(wild):
    assert place([5, 5 + STEP, wild, 5 + 3 * STEP]) == [0, STEP, None, 3 * STEP]


def test_a_wild_first_timestamp_poisons_nothing():
    assert place([1e300, STEP, 2 * STEP, 3 * STEP]) == [0, None, 2 * STEP, 3 * STEP]


def test_a_clock_that_is_reset_carries_on():
    assert place([90, 0, STEP, 2 * STEP]) == [0, None, 2 * STEP, 3 * STEP]


def test_a_clock_that_leaps_ahead_leaves_a_break():
    assert place([0, 3600, 3600 + STEP, 3600 + 2 * STEP]) == [0, None, BREAK, BREAK + STEP]


def test_a_restart_leaves_a_break_and_loses_no_frame():
    clock = Clock()
    clock.place(50, 0)
    clock.restart()
    assert [clock.place(0, STEP), clock.place(STEP, 2 * STEP)] == [BREAK, BREAK + STEP]


@pytest.mark.parametrize("step", [0, 1, 33])
def test_a_frozen_clock_a_frame_counter_or_milliseconds_are_refused(step):
    assert place([index * step for index in range(50)]) == [0, *[None] * 49]


def test_a_clock_in_minutes_is_refused_until_it_is_in_seconds():
    times = place(
        [index * STEP / 60 for index in range(96)] + [index * STEP for index in range(2, 98)]
    )
    assert times[32:96] == [None] * 64
    assert None not in times[-32:]


def test_slow_motion_and_a_sender_faster_than_life_are_taken_as_they_are():
    for pace in 0.1, 10:
        stamps = [index * STEP * pace for index in range(100)]
        assert place(stamps) == pytest.approx(stamps)


@given(st.lists(st.tuples(st.floats(-3, 3) | st.floats(-1e308, 1e308), st.floats(0, 2))))
def test_times_always_rise(frames):
    arrivals = [sum(wait for _, wait in frames[: index + 1]) for index in range(len(frames))]
    times = [time for time in place([stamp for stamp, _ in frames], arrivals) if time is not None]
    assert all(earlier < later < 1e6 for earlier, later in pairwise(times))

"""What every `Source` promises. It needs no pytest, so that it also runs under Wine."""

from itertools import islice, pairwise

import numpy as np

from tests.drivers.support import reading, until


def gives_whole_frames_in_its_own_name_with_rising_times(source):
    frames = list(islice(source, 5))
    assert len(frames) == 5
    assert all(earlier.time < later.time for earlier, later in pairwise(frames))
    for frame in frames:
        assert frame.source == source.name
        assert frame.joints.dtype == np.float32
        assert frame.joints.shape == (len(frame.ids), len(frame.layout.joints), 3)
        assert all(type(body) is int for body in frame.ids)
    assert not np.shares_memory(frames[0].joints, frames[1].joints)


def waits_then_runs_then_ends(source):
    assert source.health().state == "waiting"
    assert any(source.health().state == "running" for _ in source)
    source.close()
    assert source.health().state == "ended"


def ends_when_another_thread_closes_it(source):
    with reading(source) as frames:
        until(lambda: frames)
    assert source.health().state == "ended"


def ends_when_closed_between_two_frames(source):
    frames = iter(source)
    next(frames)
    source.close()
    assert list(frames) == []


def gives_nothing_once_closed_however_often(source):
    source.close()
    source.close()
    assert list(source) == []


PROMISES = [
    gives_whole_frames_in_its_own_name_with_rising_times,
    waits_then_runs_then_ends,
    ends_when_another_thread_closes_it,
    ends_when_closed_between_two_frames,
    gives_nothing_once_closed_however_often,
]

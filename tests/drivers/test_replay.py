from itertools import islice, pairwise

import pytest

from skeleton_drivers import InputError, Replay, SkelWriter, open_source, read_skel, replay
from skeleton_drivers.clock import BREAK
from skeleton_drivers.replay import MAX_SPEED
from tests.drivers.support import content, frame_at

LATE = 0.001


class FakeTime:
    """Each sleep overshoots, as real ones do. `alarms` maps a time to what happens then."""

    def __init__(self):
        self.now = 0.0
        self.alarms = {}

    def perf_counter(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds + LATE
        for due in [due for due in self.alarms if due <= self.now]:
            self.alarms.pop(due)()


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(replay, "time", fake := FakeTime())
    return fake


def numbers(frames):
    return [frame.ids[0] for frame in frames]


@pytest.mark.parametrize("speed", [0.5, 1, 4, MAX_SPEED])
def test_frames_are_the_files_own_and_lateness_does_not_add_up(skel, clock, speed):
    played = [(clock.now, content(frame)) for frame in Replay(skel, speed=speed)]
    assert [frame for _, frame in played] == list(map(content, read_skel(skel)))
    assert all(0 <= now - index / 32 / speed < 2 * LATE for index, (now, _) in enumerate(played))


def test_the_simulator_is_paced_and_a_file_is_not(skel, clock):
    assert len(list(open_source(skel))) == 129
    assert clock.now == 0
    *_, last = islice(open_source("simulated"), 31)
    assert clock.now == pytest.approx(last.time, abs=2 * LATE) == 1


def test_a_new_speed_holds_from_where_it_is_set(skel, clock):
    source = Replay(skel)
    clock.alarms[2] = lambda: setattr(source, "speed", 4)
    assert numbers(source) == list(range(129))
    assert clock.now == pytest.approx(2.5, abs=0.05)


def test_a_pause_skips_nothing_and_is_not_caught_up(skel, clock):
    source, seen = Replay(skel), []
    clock.alarms[1] = lambda: setattr(source, "paused", True)
    clock.alarms[5] = lambda: seen.extend([source.position, source.health().detail])
    clock.alarms[11] = lambda: setattr(source, "paused", False)
    assert numbers(source) == list(range(129))
    assert seen == [pytest.approx(1, abs=0.05), "paused"]
    assert clock.now == pytest.approx(14, abs=0.1)


def test_a_loop_says_that_it_jumps_and_time_keeps_rising(skel):
    log = []
    source = Replay(skel, speed=MAX_SPEED, loop=True, on_jump=lambda: log.append("jump"))
    for frame in islice(source, 3 * 129):
        log.append(frame)
    assert [index for index, entry in enumerate(log) if entry == "jump"] == [129, 259]
    frames = [entry for entry in log if entry != "jump"]
    assert numbers(frames) == list(range(129)) * 3
    assert {later.time - earlier.time for earlier, later in pairwise(frames)} == {1 / 32, BREAK}
    source.loop = False
    assert len(list(source)) == 129


@pytest.mark.parametrize(("position", "number"), [(0, 0), (0.99, 32), (3, 96), (4, 128)])
def test_a_seek_jumps_once_and_goes_on_at_the_same_pace(skel, clock, position, number):
    jumps = []
    source = Replay(skel, on_jump=lambda: jumps.append(source.position))
    frames = iter(source)
    *_, before = islice(frames, 65)
    source.seek(position)
    after = list(frames)
    assert (jumps, source.duration, source.position) == ([2], 4, 4)
    assert numbers(after) == list(range(number, 129))
    assert after[0].time == before.time + BREAK
    assert clock.now == pytest.approx(2 + 4 - number / 32, abs=0.01)


def test_a_seek_while_paused_shows_one_frame(skel, clock):
    source = Replay(skel)
    source.paused = True
    clock.alarms = {1: lambda: source.seek(3), 2: source.close}
    assert numbers(source) == [96]


def test_a_loop_of_one_frame_does_not_spin(tmp_path, clock):
    with SkelWriter(tmp_path / "still.skel") as writer:
        writer.write(frame_at(0))
    assert len(list(islice(Replay(writer.path, loop=True), 21))) == 21
    assert clock.now >= 1


@pytest.mark.parametrize("position", [-1, 4.1, float("nan")])
def test_a_seek_outside_the_file_is_refused(skel, position):
    with pytest.raises(InputError, match="it lasts 4 s"):
        Replay(skel).seek(position)


@pytest.mark.parametrize("speed", [0, -1, 1e-320, float("nan")])
def test_a_speed_that_never_arrives_is_refused(skel, speed):
    with pytest.raises(InputError, match="speed must be at least"):
        Replay(skel, speed=speed)


def test_an_empty_recording_is_refused(tmp_path):
    SkelWriter(tmp_path / "empty.skel").close()
    with pytest.raises(InputError, match=r"empty\.skel.* no frames"):
        Replay(tmp_path / "empty.skel")

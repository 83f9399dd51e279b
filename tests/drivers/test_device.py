import math
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skeleton_drivers.clock import BREAK
from skeleton_drivers.sensors import device, live
from skeleton_drivers.sensors.device import DeviceError, SensorSource
from skeleton_drivers.sensors.floor import Floor
from tests.drivers.support import frame_at

STEP = 1 / 32


class Bench:
    """A scripted sensor on a fake clock. Each opening takes the next list of what it then does."""

    def __init__(self, *openings):
        self.now, self.opened, self.closed, self.healths = 0.0, [], 0, []
        self._openings = iter(openings)
        self.source = SensorSource("sensor", self._open, patience=3)

    def sleep(self, seconds):
        self.now += seconds
        health = self.source.health()
        if health not in self.healths[-1:]:
            self.healths.append(health)

    def _open(self):
        self.opened.append(self.now)
        script = next(self._openings)
        if isinstance(script, BaseException):
            raise script
        self._script = iter(script)
        return self

    def read(self):
        self.sleep(STEP)
        step = next(self._script, None)
        if isinstance(step, BaseException):
            raise step
        return None if step is None else frame_at(step)

    def explain(self):
        return "unplugged"

    def close(self):
        self.closed += 1


@pytest.fixture
def bench(monkeypatch):
    def make(*openings):
        made = Bench(*openings)
        monkeypatch.setattr(device, "sleep", made.sleep)
        for module in (device, live):
            monkeypatch.setattr(module, "perf_counter", lambda: made.now)
        return made

    return make


def times(source, count):
    return [frame.time for frame in islice(source, count)]


def test_a_silent_sensor_is_lost_then_opened_again_and_time_keeps_rising(bench):
    made = bench([*[None] * 20, 70, 70 + STEP], [0, STEP, 2 * STEP])
    first, second, third, fourth, _ = times(made.source, 5)
    assert (first, second, fourth - third) == (0, STEP, pytest.approx(STEP))
    assert third == pytest.approx(3.5, abs=0.3)
    assert [(health.state, health.detail) for health in made.healths] == [
        ("waiting", "the sensor is starting"),
        ("waiting", "unplugged"),
        ("running", ""),
        ("lost", "unplugged"),
        ("lost", "unplugged (attempt 1; trying again)"),
        ("running", ""),
    ]
    assert made.closed == 2


def test_an_opening_that_keeps_failing_is_reported_and_backs_off(bench):
    made = bench(*[SystemExit(1)] * 6, [0, DeviceError("gone")], [0])
    assert times(made.source, 2) == [0, BREAK]
    assert np.diff(made.opened) == pytest.approx([0.5, 1, 2, 4, 8, 8, 0.5], abs=0.2)
    assert "SystemExit(1) (attempt 6; trying again)" in [health.detail for health in made.healths]


def test_an_error_in_one_frame_reaches_the_log_and_the_health_and_nothing_else(bench, caplog):
    made = bench([0, AttributeError("no 'object'"), 2 * STEP])
    assert times(made.source, 2) == [0, 2 * STEP]
    health = made.source.health()
    assert (health.state, health.bad_frames, len(made.opened)) == ("running", 1, 1)
    assert "no 'object'" in health.detail
    assert "no 'object'" in caplog.text


def test_a_sensor_that_repeats_its_last_frame_counts_as_silent(bench):
    made = bench([5] * 1000, [0])
    assert times(made.source, 2)[1] > 3
    assert "lost" in [health.state for health in made.healths]


@given(st.floats(-1, 1), st.floats(-0.5, 0.5))
def test_levelling_is_a_rotation_that_stands_the_floors_normal_upright(pitch, roll):
    normal = np.float32([math.sin(roll), math.cos(pitch), math.sin(pitch)])
    normal /= np.linalg.norm(normal)
    floor = Floor()
    floor.see(tuple(normal))
    floor.see((0, 0, 0))
    floor.see((math.nan,) * 3)
    rotation = floor.level(np.eye(3, dtype=np.float32))
    np.testing.assert_allclose(floor.level(normal), [0, 1, 0], atol=1e-5)
    np.testing.assert_allclose(rotation @ rotation.T, np.eye(3), atol=1e-5)
    assert np.linalg.det(rotation) > 0


def test_one_odd_floor_barely_moves_anybody():
    floor, point = Floor(), np.float32([0, 0, 3])
    floor.see((0, 1, 0))
    floor.see((0, 0.995, 0.1))
    np.testing.assert_allclose(floor.level(point), point, atol=0.01)

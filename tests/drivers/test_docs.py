"""Runs the examples of docs/sensors.md."""

import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from skeleton_drivers import open_source
from tests.drivers.support import ANY_PORT, reading, until

PAGE = Path(__file__).parents[2] / "docs" / "sensors.md"
SENDER, REPLAY = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)


def test_the_mediapipe_sender():
    source, script = open_source(ANY_PORT), {}
    exec(SENDER.replace("tcp://127.0.0.1:5555", source.address), script)
    with reading(source) as frames:
        script["send"]([])
        until(lambda: frames)
        script["send"]([[SimpleNamespace(x=0.25, y=-0.5, z=0.125)] * 33])
        until(lambda: len(frames) == 2)
    script["socket"].context.destroy(0)
    assert [frame.ids for frame in frames] == [(), (0,)]
    np.testing.assert_array_equal(frames[1].joints[0, 16], [-0.25, 0.5, 0.125])


def test_recording_and_replaying(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(REPLAY, {})
    assert capsys.readouterr().out.count("(1,) (1, 15, 3)") == 8

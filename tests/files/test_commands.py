import json
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

from recognizer.cli import app
from skeleton_drivers import InputError, Recording
from skeleton_drivers.files import read_recording, write_csv
from tests.files.writers import WRITERS, movement, table


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_inspect_says_what_it_understood(tmp_path):
    WRITERS["azure-brackets"](tmp_path / "[red]a.csv", movement())
    found = json.loads(run("inspect", tmp_path / "[red]a.csv", "--json"))
    understood = [found[key] for key in ("layout", "units", "axes", "rate", "gaps")]
    assert understood == ["azure", "mm", "-x,-y,z", 30, 0]
    (person,) = found["people"]
    assert 1.5 < person["height"] < 2
    assert person["upright"] == 1
    text = run("inspect", tmp_path / "[red]a.csv")
    assert "[red]a.csv" in text
    assert "'timestamp', in us" in text


def test_inspect_finds_gaps_and_joints_that_are_never_seen(tmp_path):
    joints, times = movement().joints.copy(), movement().times.copy()
    joints[:, -1], times[10:] = np.nan, times[10:] + 2
    write_csv(tmp_path / "a.csv", Recording.of_one_body(joints, times))
    found = json.loads(run("inspect", tmp_path / "a.csv", "--json"))
    assert (found["gaps"], found["longest_gap"], found["lacking"]) == (1, 2.033, ["right_ankle"])


def test_inspect_shows_a_recording_of_nobody(tmp_path):
    (tmp_path / "a.csv").write_text(table(movement(), scale=0))
    assert f"{len(movement())} frames show nobody" in run("inspect", tmp_path / "a.csv")


def test_inspect_describes_a_model():
    assert "wave" in json.loads(run("inspect", "everyday", "--json"))["labels"]
    assert "wave_both" in run("inspect", "everyday")


def test_convert_goes_through_skel_and_back_with_hints(tmp_path):
    (tmp_path / "a.txt").write_text(table(movement(), heading=None, scale=1 / 0.0254))
    hints = "--layout", "standard", "--units", "in"
    run("convert", tmp_path / "a.txt", "-o", tmp_path / "b.skel", *hints)
    report = json.loads(run("convert", tmp_path / "b.skel", "-o", tmp_path / "c.csv", "--json"))
    assert report["frames"] == len(movement())
    assert (tmp_path / "c.csv").read_text().startswith("time,body,head_x,head_y,head_z,neck_x")
    assert read_recording(tmp_path / "c.csv").joints == pytest.approx(movement().joints, abs=1e-5)


@pytest.mark.parametrize("name", ["old.csv", "old.skel"])
def test_convert_loses_no_file(name, tmp_path):
    write_csv(tmp_path / "a.csv", movement())
    (tmp_path / "bad.skel").write_text("no recording")
    (tmp_path / name).write_text("precious")
    with pytest.raises(InputError, match="--overwrite"):
        run("convert", tmp_path / "a.csv", "-o", tmp_path / name)
    with pytest.raises(InputError, match=r"bad\.skel"):
        run("convert", tmp_path / "bad.skel", "-o", tmp_path / name, "--overwrite")
    assert (tmp_path / name).read_text() == "precious"
    run("convert", tmp_path / "a.csv", "-o", tmp_path / name, "--overwrite")
    with pytest.raises(InputError, match="is also an input"):
        run("convert", tmp_path / name, "-o", tmp_path / name, "--overwrite")
    assert len(read_recording(tmp_path / name)) == len(movement())
    assert len(list(tmp_path.iterdir())) == 3


def test_a_missing_file_is_one_message(tmp_path):
    command = [sys.executable, "-c", "from recognizer.cli import main; main()", "inspect", "no.csv"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode == 1
    assert result.stderr.startswith("error: no.csv: ")
    assert result.stderr.count("\n") == 1

"""What a newcomer sees first, and what each command has to import for it."""

import json
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import pytest

from skeleton_drivers.simulator import Simulation
from tests.core.scenes import labels

OPENING = ["wave", "kick", "wave_both", "bend", "clap", "punch"]
TRAINING = {"sklearn", "matplotlib", "distributed", "joblib"} | {
    f"scipy.{name}" for name in ("optimize", "signal", "sparse", "spatial", "special", "stats")
}
REPORT = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"
COMMAND = "from recognizer.cli import main; main()"
FREE = ["--http", "127.0.0.1:0", "--publish", "tcp://127.0.0.1:0"]


def imported(code, *words, folder=None):
    command = [sys.executable, "-c", REPORT + code, *map(str, words)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return set(done.stderr.splitlines()[-1].split())


@pytest.mark.parametrize("code", [COMMAND, "import skeleton_drivers, recognizer"])
def test_help_imports_nothing_heavy(code):
    assert not imported(code, "--help") & {"numba", "scipy", "fastapi", "polars", *TRAINING}


@pytest.mark.parametrize("command", ["label", "classify", "replay"])
def test_recognition_imports_nothing_that_training_needs(command, studio, tmp_path):
    more = ["--speed=max", *FREE, "--models-dir", tmp_path] * (command == "replay")
    modules = imported(COMMAND, command, "ada.csv", *more, folder=studio)
    assert "numba" in modules
    assert not modules & TRAINING


def test_the_second_process_compiles_just_what_a_run_asks_for(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    imported("from recognizer.cli.compiling import compile_the_later_half as go; go()")
    ahead = {path.name for path in tmp_path.rglob("*.nbc")}
    assert {"detector", "performances", "posture", "scores"} == {n.split(".")[0] for n in ahead}
    modules = imported(COMMAND, "label", Path(__file__).parents[1] / "fixtures" / "visit-v1.skel")
    compiled = {path.name for path in tmp_path.rglob("*.nbc")}
    assert compiled > ahead
    assert not [name for name in compiled if name.endswith(".2.nbc")]  # for other types
    assert "scipy.linalg" not in modules


def test_the_demo_gives_three_right_labels_in_its_first_20_seconds(everyday):
    told = labels(everyday, takewhile(lambda frame: frame.time < 20, Simulation()))
    assert told == OPENING[: max(len(told), 3)]


def test_the_demo_prints_its_first_action(tmp_path):
    command = [
        sys.executable,
        "-m",
        "recognizer",
        "demo",
        "--json",
        *FREE,
        "--models-dir",
        tmp_path,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as demo:
        try:
            first = next(each for each in map(json.loads, demo.stdout) if "action" in each)
        finally:
            demo.kill()
    assert (first["source"], first["label"]) == ("simulated", OPENING[0])

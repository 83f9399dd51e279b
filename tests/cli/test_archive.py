import csv
import io
import json
import os
import shutil
import socket
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

from recognizer import archive, save_model
from skeleton_drivers.files import read_recording
from tests.core.scenes import events
from tests.service.rig import essence

SCRIPT = ["wave", "kick", "bend"]
needs_dask = pytest.mark.skipif(not find_spec("distributed"), reason="Dask is not installed")


def process(*words, folder, **variables):
    command = [sys.executable, "-m", "recognizer", *words]
    return subprocess.run(
        command,
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )


def test_label_prints_the_events_of_the_python_api(run, everyday):
    found = events(everyday, read_recording("ada.csv"))
    expected = [event for event in found if event.type.startswith("action")]
    told = run("label ada.csv --json").actions
    keys = "type", "label", "time", "start", "confidence", "body", "action"
    assert [[each[key] for key in keys] for each in told] == [
        [getattr(event, key) for key in keys] for event in expected
    ]
    lines = run("label ada.csv").out.splitlines()
    assert [line.split()[5:7] for line in lines] == [[e.type, e.label] for e in expected]


def test_label_gives_postures_as_json(run):
    told = [
        each for each in run("label ada.csv bob.csv --json").records if each["type"] == "posture"
    ]
    assert [(each["source"], each["body"], each["label"]) for each in told] == [
        ("ada.csv", 1, "standing"),
        ("bob.csv", 2, "standing"),
    ]


def test_each_file_starts_afresh_and_numbers_run_on(run):
    told = run("label ada.csv bob.csv ada.csv --json").actions
    starts = [each for each in told if each["type"] == "action.start"]
    assert [each["action"] for each in starts] == list(range(1, 10))
    assert [each["body"] for each in starts] == [1, 1, 1, 2, 2, 2, 3, 3, 3]
    assert [each["time"] for each in starts[:3]] == [each["time"] for each in starts[6:]]
    assert [each["seq"] for each in told] == sorted({each["seq"] for each in told})


def test_the_options_on_who_is_followed_apply(run):
    assert run("label ada.csv --json --zone=1,2,1,4").actions == []
    plain = run("label ada.csv --json --zone=-1,1,1,4 --single-person").actions[0]
    mirrored = run("label ada.csv --json --mirror").actions
    assert (plain["label"], mirrored[0]["label"]) == ("wave", "wave")
    assert mirrored[1]["joints"][0] == "left_wrist"


def test_csv_has_a_row_for_each_action(run):
    rows = list(csv.DictReader(io.StringIO(run("label ada.csv bob.csv --csv").out)))
    ends = run("label ada.csv bob.csv --json").actions[1::2]
    assert [row["label"] for row in rows] == SCRIPT * 2
    for row, end in zip(rows, ends, strict=True):
        assert (row["source"], int(row["body"])) == (end["source"], end["body"])
        seconds = [float(row[key]) for key in ("start", "end", "duration")]
        expected = end["start"], end["end"], end["end"] - end["start"]
        assert seconds == pytest.approx(expected, abs=1e-3)


def test_text_stays_text_in_a_spreadsheet_and_in_a_narrow_encoding(everyday, studio, tmp_path):
    names = {"wave": '=SUM(1,"2")', "kick": "蹴り"}
    labels = tuple(names.get(label, label) for label in everyday.labels)
    save_model(replace(everyday, labels=labels, exclusive=()), tmp_path / "m.safetensors")
    shutil.copy(studio / "ada.csv", tmp_path / "@a,b.csv")
    words = "label", "@a,b.csv", "--csv", "--model=m"
    told = process(*words, folder=tmp_path, PYTHONIOENCODING="cp1252")  # as a pipe on Windows
    rows = list(csv.reader(io.StringIO(told.stdout)))
    assert told.stderr == ""
    assert [row[2] for row in rows[1:]] == ['\'=SUM(1,"2")', "蹴り", "bend"]
    assert rows[1][0] == "'@a,b.csv"


def test_classify_gives_one_label_for_each_clip(run):
    files = [f"clips/{label}/bob.csv" for label in SCRIPT]
    told = run("classify --json", *files).records
    assert [(each["source"], each["label"]) for each in told] == [*zip(files, SCRIPT, strict=True)]
    assert all(0 < each["confidence"] <= 1 for each in told)
    assert run("classify", files[0]).out.startswith(f"{files[0]}  wave  ")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with subprocess.Popen(
        [sys.executable, Path(__file__).with_name("cluster.py")],
        cwd=tmp_path_factory.mktemp("cluster"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as running:
        yield running.stdout.readline().strip()


@pytest.fixture(params=["--jobs", pytest.param("--cluster", marks=needs_dask)])
def shared(request):
    return request.param, "2" if request.param == "--jobs" else request.getfixturevalue("cluster")


@pytest.mark.parametrize(
    "words",
    [
        "label ada.csv bob.csv cy.csv",
        "classify ada.csv clips/kick/bob.csv clips/bend/cy.csv",
        "evaluate streams.csv",
        "evaluate streams.csv --by-person --people ada,bob --set effort=0.1",
    ],
)
def test_sharing_the_work_gives_identical_results(run, studio, shared, words):
    told = process(*words.split(), "--json", *shared, folder=studio)
    assert (told.returncode, told.stderr) == (0, "")
    alone = list(map(essence, run(words, "--json").records))
    assert [essence(json.loads(line)) for line in told.stdout.splitlines()] == alone != []


def test_a_bad_file_among_shared_work_is_one_message_after_the_results_before_it(studio, shared):
    told = process("label", "ada.csv", "no.csv", "bob.csv", *shared, folder=studio)
    assert (told.returncode, told.stderr.count("\n")) == (1, 1), told.stderr
    assert "no.csv" in told.stderr
    assert told.stdout.count("ada.csv") == 2 * len(SCRIPT)


@needs_dask
def test_a_cluster_that_is_not_there_is_one_message(run, monkeypatch):
    monkeypatch.setattr(archive, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        told = run("label ada.csv --cluster", f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    assert told.err.startswith("error: no Dask scheduler answers at tcp://127.0.0.1:")

"""No output destroys an input, a file of another kind, or an old file before the new is whole."""

import json
import shutil
from dataclasses import replace

import pytest

from recognizer.service.messages import Stamper
from recognizer.storage import SHIPPED
from skeleton_drivers import Example, Span, read_skel
from skeleton_drivers.files import read_recording, write_labels
from skeleton_drivers.files.writing import write_skel

REPLAY = "replay v.skel --speed max --http 127.0.0.1:0 --publish tcp://127.0.0.1:0 --models-dir m"
REFUSALS = {
    f"{REPLAY} --log-events v.skel": "is also an input",
    f"{REPLAY} --log-events link.skel": "is also an input",
    f"{REPLAY} --log-events good.skel": "is a .skel recording",
    f"{REPLAY} --log-events mine.safetensors": "is a model",
    f"{REPLAY} --log-events notes.txt": "is not an event log",
    f"{REPLAY} --log-events tracker.json": "is not an event log",
    f"{REPLAY} --log-events visit": "visit.3 is a table of joints",
    f"{REPLAY} --log-events new.skel --record new.skel": "cannot both write",
    "record v.skel -o link.skel --overwrite": "is also an input",
    "record notes.txt -o good.skel --overwrite": "notes.txt",
    "record damaged.skel -o good.skel --overwrite": "is damaged",
    "record nothing.skel -o good.skel --overwrite": "frame",
    "convert v.skel -o link.skel --overwrite": "is also an input",
    "convert v.skel -o labels.csv --overwrite": "is a labels file",
    "explain v.skel -o recording.png --overwrite": "is a .skel recording",
    "train labels.csv --extend mine -o mine": "is also an input",
    "train labels.csv -o recording": "is a .skel recording",
    "evaluate labels.csv --report recording.html": "is a .skel recording",
}


@pytest.fixture
def desk(run, studio, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recording = read_recording(studio / "ada.csv")
    write_skel(tmp_path / "v.skel", recording)
    write_skel(tmp_path / "nothing.skel", [])
    write_labels("labels.csv", [Example(replace(recording, source="v.skel"), "wave")])
    (tmp_path / "link.skel").hardlink_to("v.skel")
    for name in "good.skel", "recording.png", "recording.safetensors", "recording.html":
        write_skel(tmp_path / name, recording.part(0, 9))
    whole = (tmp_path / "v.skel").read_bytes()
    (tmp_path / "damaged.skel").write_bytes(whole[:5000] + b"\xc1" * 999 + whole[5000:])
    (tmp_path / "notes.txt").write_text("Dear diary,\nnothing moved today.\n")
    (tmp_path / "tracker.json").write_text('{"frames": []}')
    shutil.copy(studio / "ada.csv", "visit.3")
    shutil.copy(SHIPPED["everyday"], "mine.safetensors")
    return tmp_path


@pytest.mark.parametrize("words", REFUSALS)
def test_every_file_survives(run, desk, words):
    before = {path: path.read_bytes() for path in desk.iterdir()}
    told = run(words)
    assert (told.status, REFUSALS[words] in told.err) == (1, True), told.err
    assert {path: path.read_bytes() for path in before} == before


def test_a_whole_recording_replaces_the_old_one(run, desk):
    before = sorted(desk.iterdir())
    assert run("record v.skel -o good.skel --overwrite").status == 0
    assert len(list(read_skel("good.skel"))) == len(list(read_skel("v.skel")))
    assert sorted(desk.iterdir()) == before


def test_each_output_may_follow_one_of_its_own_kind(run, desk):
    for words in "convert v.skel -o a.csv", "explain v.skel -o a.svg", "explain v.skel -o a.pdf":
        assert [run(f"{words} --overwrite").status for _ in range(2)] == [0, 0]
    (desk / "events").write_text(json.dumps(Stamper().stamp("body.enter", {}).fields) + "\n")
    assert "no model 'absent'" in run(f"{REPLAY} --log-events events --model absent").err


def test_a_report_stays_small_when_the_clock_jumps_by_years(run, desk):
    recording = read_recording("v.skel")
    recording.times[len(recording) // 2 :] += 10 * 365 * 86400
    write_skel(desk / "jump.skel", recording)
    spans = Span("wave", 1, 3), Span("bend", recording.seconds - 4, recording.seconds - 1)
    write_labels("jump.csv", [Example(replace(recording, source="jump.skel"), spans=spans)])
    for _ in range(2):
        assert run("evaluate jump.csv --report jump.html").status == 0
    page = (desk / "jump.html").read_text("utf-8")
    assert (len(page) < 20_000, "with no event, shortened" in page) == (True, True)

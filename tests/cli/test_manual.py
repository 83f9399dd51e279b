"""Runs the examples of the README and of the pages on teaching, methods and architecture."""

import re
import shlex
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest
from PIL import Image

from recognizer.training.methods.pipeline.settings import PipelineSettings
from scripts import animation
from skeleton_drivers import Example
from skeleton_drivers.files import write_csv, write_labels
from skeleton_drivers.files.writing import write_skel
from skeleton_drivers.simulator import background, perform
from tests.core.scenes import joined, squat
from tests.service import rig
from tests.service.rig import ROOT

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("models/*/*.md")]


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"))


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """The files that the manual speaks of."""
    monkeypatch.chdir(tmp_path)
    for name in "circle", "salute":
        write_skel(tmp_path / "takes" / name / "1.skel", perform([name], seed=1).recording)
    write_skel(tmp_path / "takes" / "none" / "idle.skel", background(20, seed=1).recording)
    write_skel(tmp_path / "room" / "none" / "1.skel", perform(["throw"], seed=1).recording)
    write_skel(tmp_path / "exercises" / "squat" / "1.skel", joined(*[squat(1)] * 3).recording)
    write_skel(tmp_path / "patient.skel", joined(squat(2), squat(2, 0.55), squat(2)).recording)
    examples = []
    for seed, name in enumerate(["visit.csv", "other.csv"], 1):
        stream = perform(["circle", "kick"], seed=seed)
        write_csv(name, stream.recording)
        recording = replace(stream.recording, source=name)
        examples.append(Example(recording, spans=stream.spans, person=name))
    write_labels("labels.csv", examples)
    return tmp_path


def test_teaching(desk, capsys):
    printed = {}
    for line in "".join(blocks("docs/teaching.md", "sh")).splitlines():
        result = rig.cli(*line.split()[1:])
        assert result.returncode == 0, (line, result.stderr)
        printed[line] = result.stdout
    assert "circle" in printed["recognizer label visit.csv --model mine"]
    assert "<svg" in (desk / "report.html").read_text("utf-8")
    counting, evaluating = blocks("docs/teaching.md", "python")
    exec(counting, {})
    told = [line.rpartition(" ")[0] for line in capsys.readouterr().out.splitlines()]
    assert told == ["1 good", "2 too shallow", "3 good"]
    exec(evaluating, {})
    assert float(capsys.readouterr().out) >= 0.75


def test_the_python_api(desk, capsys):
    exec(*blocks("docs/architecture.md", "python"), {})
    assert "action.start kick" in capsys.readouterr().out


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_readme(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(data / "precog", "precog")
    (*preparing, replay), swapping = (block.splitlines() for block in blocks("README.md", "sh"))
    results = [rig.cli(*line.split()[1:]) for line in preparing]
    assert [result.returncode for result in results] == [0] * len(preparing)
    arguments = [*replay.split()[1:], "--models-dir=shelf", *rig.FREE_PORTS]
    with closing(rig.Process(arguments, tmp_path)) as daemon:
        code = blocks("README.md", "python")[0].replace("tcp://127.0.0.1:5556", daemon.publish)
        command = [sys.executable, "-uc", code]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as subscriber:
            try:
                kind, label, _, model = subscriber.stdout.readline().split()
                assert (kind, model) == ("action.start", "fighter")
                assert label in results[-1].stdout.splitlines()[0]
                for line in swapping:
                    curl = shlex.split(line.replace("localhost:8000", daemon.url))
                    subprocess.run([*curl, "-fsS", "--noproxy", "*"], check=True)
                assert any(line.endswith("second\n") for line in subscriber.stdout)
            finally:
                subscriber.kill()


def test_the_animation_shows_the_models_own_events(tmp_path, monkeypatch):
    monkeypatch.setattr(animation, "_SECONDS", 1.5)
    events = animation.animate(tmp_path / "demo.gif")
    assert {("posture", "standing"), ("action.start", "squat")} <= {
        (event.type, event.label) for event in events
    }
    with Image.open(tmp_path / "demo.gif") as gif:
        assert gif.n_frames > 10


def test_the_defaults_are_as_listed():
    page = (ROOT / "docs" / "methods.md").read_text("utf-8")
    for name, default in PipelineSettings():
        assert f"| `{name}` | {default:g} |" in page


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], link

import json

import numpy as np
import pytest
from matplotlib.image import imread
from typer.testing import CliRunner

from recognizer.cli import app
from recognizer.methods.papers.angles import ANGLES
from recognizer.methods.papers.explanation import STILL, explanation
from skeleton_drivers import InputError, Recording
from skeleton_drivers.files import write_csv
from skeleton_drivers.simulator import perform
from tests.methods.clips import clip


@pytest.fixture(autouse=True)
def recordings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv(tmp_path / "wave.csv", clip("wave", 0))
    write_csv(tmp_path / "$kick^$.csv", clip("kick", 0, hand="left"))


def explain(*arguments):
    return CliRunner().invoke(app, ["explain", *arguments], catch_exceptions=False).stdout


def test_it_draws_and_names_the_joints_that_move(tmp_path):
    wave, kick = map(json.loads, explain("wave.csv", "$kick^$.csv", "--json").splitlines())
    assert next(iter(wave["joints"])) in ("right elbow", "right arm raised", "right arm sideways")
    assert next(iter(kick["joints"])) in ("left knee", "left hip")
    assert sum(wave["joints"].values()) == pytest.approx(1, abs=0.01)
    assert imread(tmp_path / wave["output"]).std() > 0.1


def test_a_picture_is_replaced_only_when_asked(tmp_path):
    (tmp_path / "a.svg").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        explain("wave.csv", "-o", "a.svg")
    assert explain("wave.csv", "-o", "a.svg", "--overwrite", "--top", "6").endswith("Wrote a.svg\n")
    assert "<svg" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "wave.csv"], "must end in .png"),
        (["--segment", "nan"], "--segment must be"),
        (["wave.csv"] * 20, "at most 20 recordings"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        explain("wave.csv", *arguments)


def test_one_frame_shows_no_movement(tmp_path):
    write_csv(tmp_path / "one.csv", clip("wave", 0).part(0, 1))
    assert explain("one.csv").startswith("one.csv: no joint moves")


def test_times_stay_true_across_a_gap():
    take = perform(["kick"], seed=0)
    joints, times, span = take.recording.joints, take.recording.times, take.spans[0]
    twice = Recording.of_one_body(np.r_[joints, joints], np.r_[times, times + 60])
    explained = explanation(twice, 1, 0.2)
    moving = explained.edges[:-1][explained.ranks[:, 0] == ANGLES.index("right knee")]
    assert set(moving // 60) == {0, 1}
    assert np.all((moving % 60 > span.start - 0.3) & (moving % 60 < span.end))
    assert explained.ranks[np.diff(explained.edges).argmax()] == STILL

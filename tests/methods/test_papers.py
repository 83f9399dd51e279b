"""What is particular to the papers' methods, from training to decisions."""

import re
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.papers import mhad, trials
from recognizer.archive import events_in
from recognizer.core.tracklets import whole_clip
from recognizer.methods.papers.settings import SETTINGS
from recognizer.methods.papers.window import Window
from recognizer.storage import model_from_bytes, model_to_bytes
from recognizer.training.train import train
from skeleton_drivers import Example, InputError
from skeleton_drivers.simulator import perform
from tests.methods.clips import LABELS, clip, examples
from tests.service.rig import ROOT

MANUAL = (ROOT / "docs" / "papers.md").read_text("utf-8")


@pytest.mark.parametrize("name", SETTINGS)
@pytest.mark.parametrize("seconds", [0.2, 1.3])
def test_a_sliding_window_holds_the_code_of_its_poses(trained, name, seconds):
    method = trained(name).method
    window = Window(method.encoder, method.rate, seconds)
    poses, decisions = whole_clip(clip("wave", 9), method.rate), 0
    for seen, pose in enumerate(poses, 1):
        if window.push(pose):
            inside = poses[max(seen - window.length, 0) : seen]
            assert 2 * len(inside) >= window.length
            assert np.array_equal(window.code, method.encoder.encode(inside))
            assert window.movement == pytest.approx(np.ptp(inside, axis=0).max())
            decisions += 1
    assert decisions > 5


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("smij-paper", "classifier=svm distance=levenshtein segments=15 measure=velocity top=2"),
        ("smij", "classifier=nearest window=0.8"),
        ("hmij", "classifier=nearest segment=0.1"),
        ("hmw", "clustering=k-medoids words=8 measure=variance"),
        ("ldsp", "classifier=nearest order=2 rate=30"),
    ],
)
def test_settings_as_typed_are_used_and_stored(name, settings):
    settings = dict(setting.split("=") for setting in settings.split())
    model = train(examples(people=2), method=name, settings=settings)
    model = model_from_bytes(model_to_bytes(model), name)
    stored = model.method.stored()[0]
    assert {key: str(stored[key]).removesuffix(".0") for key in settings} == settings
    assert tuple(model.classify(clip(label, 0))[0] for label in LABELS) == LABELS


def test_a_left_handed_person_is_mirrored_before_training():
    shown = [
        Example(clip("wave", 0, hand="left"), "leading", person="lefty"),
        Example(clip("wave", 1, hand="left"), "other", person="righty"),
    ]
    model = train(shown, method="sparse-paper", settings={"left_handed": "lefty"})
    assert model.classify(clip("wave", 2, hand="right"))[0] == "leading"
    assert model.classify(clip("wave", 0, hand="left"))[0] == "other"
    with pytest.raises(InputError, match="no example shows the person 'nobody'"):
        train(shown, method="sparse-paper", settings={"left_handed": "lefty, nobody"})


def test_a_setting_out_of_range_is_named():
    with pytest.raises(InputError, match=r"top=99: .* less than or equal to 11"):
        train(examples(people=1), method="hmij", settings={"top": "99"})


def test_a_label_that_another_always_covers_is_still_learned():
    take = perform(["wave", "kick"], seed=0)
    wave, kick = take.spans
    covered = replace(take, spans=(replace(wave, label="greet"), wave, kick))
    model = train([covered], method="smij")
    assert model.method.live.least_movement.min() > 0.05
    assert "kick" in {event.label for event in events_in(take.recording, model)}


@pytest.mark.usefixtures("data")
def test_smij_recognises_nine_in_ten_clips_of_its_own_papers_test_people():
    settings = SETTINGS["smij-paper"]()
    training, test = mhad.split(settings.rate)
    assert (len(training), len(test)) == (384, 275)
    assert trials.accuracy(trials.confusion(settings, training, test)) >= 90


def test_the_manual_names_every_setting_and_its_example_runs():
    names = {name for kind in SETTINGS.values() for name in kind.model_fields}
    assert [name for name in {*names, *SETTINGS} if f"`{name}`" not in MANUAL] == []
    found = {}
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], found)
    assert found["scores"].tolist() == [1, 1]

"""Models as releases stored them. Never rewrite these files: add those of a new version."""

import json
from pathlib import Path

import numpy as np
import pytest

from recognizer import load_model
from recognizer.methods import METHODS
from recognizer.storage import model_from_bytes, model_to_bytes
from recognizer.storage.format import FORMAT_VERSION
from recognizer.training.train import train
from skeleton_drivers import Example
from skeleton_drivers.files import read_recording
from skeleton_drivers.simulator import perform
from tests.core.scenes import events, only

FIXTURES = Path(__file__).parents[1] / "fixtures"


def answers(model):
    """What it makes of a simulated wave and kick."""
    visit = read_recording(FIXTURES / "visit-v1.skel")
    decisions = only("label", events(model, visit, decisions=True))
    scores = np.array([[*decision.scores.values()] for decision in decisions])
    label, confidence = model.classify(visit.part(0, len(visit) // 2))
    return [*scores.max(axis=0), *scores.mean(axis=0), confidence, model.labels.index(label)]


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.parametrize("method", METHODS)
def test_a_stored_model_opens_and_answers_as_it_did(method, version):
    folder = FIXTURES / f"models-v{version}"
    model = load_model(folder / method)
    assert (model.method.name, model.labels) == (method, ("kick", "wave"))
    stored = json.loads((folder / "answers.json").read_text())[method]
    assert answers(model) == pytest.approx(stored, abs=0.02)


def test_a_stored_model_without_the_network_is_extended_and_keeps_its_method():
    base = load_model(FIXTURES / "models-v1" / "sparse")
    take = Example(perform(["circle"], seed=1, rest=0.5).recording, "circle")
    model = model_from_bytes(model_to_bytes(train([take], extend=base)), "more")
    assert (model.method.name, model.labels) == ("sparse", ("kick", "wave", "circle"))
    ends = only("action.end", events(model, perform(["circle", "kick"], seed=1).recording))
    assert [(end.label, end.match is None) for end in ends] == [("circle", False), ("kick", True)]

"""Models as releases stored them. Never rewrite these files: add those of a new version."""

import json
from pathlib import Path

import numpy as np
import pytest

from recognizer import load_model
from recognizer.methods import METHODS
from recognizer.storage.format import FORMAT_VERSION
from skeleton_drivers.files import read_recording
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

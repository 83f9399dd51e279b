"""The network that PyTorch trains is the one that the live kernel runs."""

import numpy as np
import pytest

from recognizer.methods.descriptor import RATE, descriptors_of
from recognizer.methods.encoders import encode_all
from recognizer.training.sequences import sequences_of
from skeleton_drivers.simulator import perform
from tests.core.scenes import score

torch = pytest.importorskip("torch", reason="the extra `build` is not installed")

from scripts.everyday import fitting, material  # noqa: E402
from scripts.everyday.labels import LABELS  # noqa: E402
from scripts.everyday.network import MotionNetwork, Training  # noqa: E402


def test_the_exported_network_gives_pytorchs_features():
    torch.manual_seed(0)
    trained = MotionNetwork(Training(), outputs=3)
    poses = sequences_of([perform(["wave", "fall"], seed=3)], RATE)[0].poses
    descriptors = descriptors_of(poses)[None]
    encoder, gain = trained.exported(descriptors)
    expected = (gain * trained(torch.from_numpy(descriptors))[0].detach().numpy()).clip(max=255)
    errors = np.abs(encode_all([encoder], [poses], [np.ones(len(poses), bool)]) - expected)
    assert expected.std() > 20
    assert errors.mean() < 0.6
    assert errors.max() < 5


def test_a_small_build_on_simulated_people_tells_their_actions(monkeypatch):
    small = fitting.Build(Training(hidden=32, steps=300), sparse_poses=8000, performances=2)
    monkeypatch.setattr(fitting, "BUILD", small)
    for name, seconds in {"ACTIONS": 1500, "LIFE": 300}.items():
        monkeypatch.setattr(material, f"_SIMULATED_{name}", seconds)
    for name in "_RANDOM_GESTURES", "_DRIFTS":
        monkeypatch.setattr(material, name, 30)
    script = ["wave", "kick", "swipe_right", "squat"]
    model = fitting.fit({"precog": [perform(script, seed=1)]}, seed=0)
    assert (model.labels, model.method.name) == (LABELS, "hybrid")
    assert score(model, [perform(script, seed=seed) for seed in range(2, 6)]).f1 > 0.7

from importlib.util import find_spec

import pytest

if not (find_spec("av") and find_spec("ai_edge_litert")):
    collect_ignore_glob = ["*"]


@pytest.fixture(scope="session")
def videos(data):
    return data / "video"


@pytest.fixture(scope="session")
def pose_model(videos):
    return videos / "pose_landmarker_full.task"


@pytest.fixture(scope="session")
def networks(pose_model):
    from skeleton_drivers.video.networks import PoseNetworks

    return PoseNetworks(pose_model)


@pytest.fixture(autouse=True)
def no_download(monkeypatch, tmp_path):
    """A test that names no pose model fails, rather than asks Google for one."""
    monkeypatch.setenv("RECOGNIZER_POSE_MODEL", str(tmp_path / "unnamed.task"))

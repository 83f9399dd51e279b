"""The download, against a server of our own, and files that are no pose model."""

import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from skeleton_drivers import InputError
from skeleton_drivers.video import pose_model as module
from skeleton_drivers.video.networks import PoseNetworks
from skeleton_drivers.video.pose_model import find_pose_model

CONTENT = b"a pose model" * 1000


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file that the server offers in Google's place."""
    (tmp_path / "model.task").write_bytes(CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setattr(module, "URL", f"http://127.0.0.1:{server.server_port}/model.task")
        monkeypatch.setattr(module, "SHA256", hashlib.sha256(CONTENT).hexdigest())
        monkeypatch.setattr(module, "user_cache_path", lambda *_, **__: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv(module.VARIABLE)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield tmp_path / "model.task"
        server.shutdown()


def test_it_is_fetched_once_with_a_line_that_says_so(served, caplog):
    path = find_pose_model(None)
    served.unlink()
    assert find_pose_model(None).read_bytes() == CONTENT
    assert list(path.parent.iterdir()) == [path]
    (line,) = caplog.messages
    assert module.URL in line
    assert str(path) in line


def test_a_damaged_copy_in_the_cache_is_replaced(served):
    find_pose_model(None).write_bytes(CONTENT[:-1])
    assert find_pose_model(None).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(CONTENT[:-1]), "checksum"),
        (lambda path: path.unlink(), "404"),
    ],
)
def test_a_failed_download_leaves_nothing_and_names_the_way_round(served, tmp_path, spoil, cause):
    spoil(served)
    with pytest.raises(InputError, match=f"{cause}.*--pose-model FILE"):
        find_pose_model(None)
    assert not list((tmp_path / "cache").iterdir())


def test_a_named_file_is_used_with_no_download(served, tmp_path, monkeypatch):
    assert find_pose_model(served) == served
    monkeypatch.setenv(module.VARIABLE, str(served))
    assert find_pose_model(None) == served
    with pytest.raises(InputError, match=r"other\.task: no such file"):
        find_pose_model(tmp_path / "other.task")
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize("fault", ["no zip", "other names", "swapped", "cut", "text"])
def test_a_wrong_file_is_refused(pose_model, tmp_path, fault):
    with zipfile.ZipFile(pose_model) as bundle:
        names = bundle.namelist()
        contents = [bundle.read(name) for name in names]
    members = {
        "other names": {"face_detector.tflite": contents[0]},
        "swapped": dict(zip(names, contents[::-1], strict=True)),
        "cut": {name: content[:100_000] for name, content in zip(names, contents, strict=True)},
        "text": dict.fromkeys(names, CONTENT),
    }
    path = tmp_path / "wrong.task"
    path.write_bytes(CONTENT)
    if fault in members:
        with zipfile.ZipFile(path, "w") as bundle:
            for name, content in members[fault].items():
                bundle.writestr(name, content)
    with pytest.raises(InputError, match=r"wrong\.task is damaged, or is not a MediaPipe pose"):
        PoseNetworks(path)

import socket
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from recognizer import methods, save_model
from tests.service import rig, scripted


@pytest.fixture
def models(tmp_path, monkeypatch):
    """A models folder with `first` (left, right) and `second` (port, starboard)."""
    monkeypatch.setitem(methods.METHODS, "hands", "")
    monkeypatch.setitem(sys.modules, "recognizer.methods.hands", None)
    scripted.register()
    folder = tmp_path / "models"
    folder.mkdir()
    save_model(scripted.model(), folder / "first.safetensors")
    save_model(scripted.model(labels=("port", "starboard")), folder / "second.safetensors")
    return folder


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def puppet():
    return rig.Puppet()


@pytest.fixture
def serve(models, stack):
    """Starts a daemon on a thread."""

    def start(*sources, **settings):
        return stack.enter_context(closing(rig.Threaded(sources, models, **settings)))

    return start


@pytest.fixture
def launch(models, stack, tmp_path_factory):
    """Starts a daemon's command, on free ports and with `models`."""

    def start(*arguments, **how):
        arguments = [*arguments, *rig.FREE_PORTS, "--models-dir", models]
        process = rig.Process(arguments, tmp_path_factory.mktemp("process"), **how)
        return stack.enter_context(closing(process))

    return start


@pytest.fixture
def address():
    """A free `tcp://` address."""
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return f"tcp://127.0.0.1:{taken.getsockname()[1]}"


@pytest.fixture
def start(stack):
    """Starts a client, and gives its standard output."""

    def start(*command):
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        stack.enter_context(process)
        stack.callback(process.kill)
        return process.stdout

    return start

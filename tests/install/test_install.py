"""Installs outside the checkout, on the Pythons that RECOGNIZER_PYTHONS names, oldest first.

The first gets the lowest versions that `pyproject.toml` allows, and the others the pinned ones.
As root, the last of them must lie where any user can run it.
"""

import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import zipfile
from contextlib import ExitStack, closing
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml
from pythonosc.osc_message import OscMessage
from websockets.sync.client import connect

from recognizer.storage import SHIPPED
from skeleton_drivers.files import read_examples, write_csv, write_labels
from skeleton_drivers.simulator import perform
from tests.service import rig
from tests.service.rig import ROOT, essence, until

NOBODY = 65534
PYTHONS = [path for path in os.environ.get("RECOGNIZER_PYTHONS", "").split(os.pathsep) if path]


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], check=True)


class Install:
    """An environment, and a cache of its kernels."""

    def __init__(self, python, folder):
        self.folder, self.lowest = folder, python == PYTHONS[0]
        self.programs = folder / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
        self.variables = {"NUMBA_CACHE_DIR": str(folder / "cache")}
        uv("venv", "--no-project", "--python", python, folder / "venv")

    def take(self, requirement):
        how = "--reinstall-package=skeleton-recognizer", "--compile-bytecode"
        versions = [f"--constraint={ROOT / 'constraints.txt'}"]
        if self.lowest:
            versions = ["--resolution=lowest-direct", f"--requirement={ROOT / 'pyproject.toml'}"]
        uv("pip", "install", "--python", self.folder / "venv", *how, *versions, requirement)


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """Built from the source distribution, so that this is whole too."""
    if not PYTHONS:
        pytest.skip("RECOGNIZER_PYTHONS names no Python to install on")
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--python", sys.executable, "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="session")
def installs(wheel):
    with tempfile.TemporaryDirectory() as folder:  # unlike pytest's, another user may enter it
        Path(folder).chmod(0o755)
        yield {python: Install(python, Path(folder, str(at))) for at, python in enumerate(PYTHONS)}


@pytest.fixture
def install(installs, python):
    return installs[python]


@pytest.fixture
def outside(install, tmp_path, monkeypatch):
    """Makes the rig's commands those of `install`, in a folder of the user's own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(rig, "COMMAND", [install.programs / "recognizer"])
    monkeypatch.setattr(rig, "PATIENCE", 300)
    for name, value in install.variables.items():
        monkeypatch.setenv(name, value)
    for name in "drivers", "models":  # which must not hide ours
        (tmp_path / name).mkdir()
    return tmp_path


def train(*arguments):
    trained = rig.cli("train", *arguments, "-o", "mine")
    assert trained.returncode == 0, trained.stderr


def replaying(folder, *arguments):
    options = "--model=mine", "--wait-for-subscriber", "--models-dir=models", *rig.FREE_PORTS
    return closing(rig.Process(["replay", *arguments, *options], folder))


def replayed(folder, *arguments):
    with replaying(folder, *arguments) as daemon:
        subscriber = daemon.subscribe("action/")
        assert daemon.wait() == 0
        return list(map(essence, subscriber.rest()))


def curl(*arguments):
    return json.loads(subprocess.check_output(["curl", "-fsS", "--noproxy", "*", *arguments]))


def test_the_wheel_holds_the_model_but_no_recording(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    assert {"skeleton_models/everyday.safetensors", "recognizer/py.typed"} <= names
    packages = {name.split("/")[0] for name in names if ".dist-info/" not in name}
    assert packages == {"recognizer", "skeleton_drivers", "skeleton_models"}
    assert not [name for name in names if name.endswith((".skel", ".csv", ".pyc", ".nbi"))]


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("origin", ["git", "wheel"])
def test_the_main_job(install, outside, wheel, origin):
    if origin == "git" and not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    install.take(wheel if origin == "wheel" else f"git+{ROOT.as_uri()}")
    script = ["kick", "wave_both"]
    lesson, visit = (perform(script, seed=1, speed=speed) for speed in (1, 1.1))
    visit.recording.joints[::7, -1] = float("nan")
    write_csv("lesson.csv", lesson.recording)
    write_csv("visit.csv", visit.recording)
    source = replace(lesson.recording, source="lesson.csv")
    write_labels("labels.csv", [replace(lesson, recording=source)])
    train("labels.csv")
    expected = rig.labelled("visit.csv", "--model=mine")
    assert [message["label"] for message in expected[::2]] == script
    assert replayed(outside, "visit.csv", "--speed=max") == expected
    assert [message["label"] for message in rig.labelled("visit.csv")[::2]] == script


@pytest.mark.parametrize("python", PYTHONS[:1])
def test_every_interface_works_on_the_lowest_versions(install, outside, wheel):
    install.take(wheel)
    assert rig.cli("--version").stdout.strip() == version("skeleton-recognizer")
    assert "--osc" in rig.cli("serve", "--help").stdout
    with socket.socket(type=socket.SOCK_DGRAM) as osc:
        osc.bind(("127.0.0.1", 0))
        osc.settimeout(rig.PATIENCE)
        Path("daemon.toml").write_text(f'osc = "127.0.0.1:{osc.getsockname()[1]}"')
        options = "--config=daemon.toml", "--models-dir=models", "--log-events=events.jsonl"
        command = ["serve", "simulated", *options, *rig.FREE_PORTS]
        with closing(rig.Process(command, outside)) as daemon:
            assert daemon.subscribe("action/").next()["model"] == "everyday"
            assert OscMessage(osc.recv(1024)).address == "/body/enter"
            for path in "", "status", "metrics", "model", "teaching", "docs", "openapi.json":
                assert daemon.http.get(f"/{path}").is_success, path
            assert daemon.http.put("/models/a", content=SHIPPED["everyday"].read_bytes()).is_success
            assert daemon.http.put("/model", json={"name": "a"}).json()["name"] == "a"
            assert daemon.http.put("/model", json={"name": "b"}).status_code == 404
            with connect(f"{daemon.ws}/live", proxy=None) as view:
                assert json.loads(view.recv(rig.PATIENCE))["model"] == "a"
            daemon.process.terminate()
            assert daemon.wait() == 0
            assert "Traceback" not in daemon.log.read_text()


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
@pytest.mark.parametrize("python", PYTHONS[:1])
def test_a_stranger_is_recognised_live_and_a_model_swapped_in(data, install, outside, wheel):
    install.take(wheel)
    train(data / "precog", "--people=1,3,5,7,9,11")
    recording = data / "precog" / "Seq1_2.csv"
    expected = rig.labelled(recording, "--model=mine")
    for speed in "1", "max":
        assert replayed(outside, recording, "--speed", speed) == expected

    with replaying(outside, recording, "--loop") as daemon:
        subscriber = daemon.subscribe("action/")
        assert subscriber.next()["model"] == "mine"
        curl("-T", SHIPPED["everyday"], f"{daemon.url}/models/second")
        curl("-X", "PUT", "-d", '{"name": "second"}', f"{daemon.url}/model")
        assert until(lambda: subscriber.next("action.start")["model"] == "second")

    (stream,) = (e for e in read_examples(data / "precog") if e.recording.source == str(recording))
    truth = [span.label for span in stream.spans]
    assert [message["label"] for message in expected if "end" not in message] == truth


def free_ports(count):
    with ExitStack() as stack:
        taken = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [str(each.getsockname()[1]) for each in taken]


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="only root can change user")
@pytest.mark.parametrize("python", PYTHONS[-1:])
def test_the_commands_of_the_image_run_as_a_user_who_cannot_write_to_it(install, wheel):
    """With a folder in place of /var and /opt, and loopback in place of the compose network."""
    install.take(wheel)
    root = install.folder / "image"
    places = dict(zip(["5555", "5556", "8000"], free_ports(3), strict=True))
    places |= {"/var/": f"{root}/var/", "0.0.0.0": "127.0.0.1", "//daemon": "//127.0.0.1"}
    image, compose = (
        re.sub("|".join(map(re.escape, places)), lambda found: places[found[0]], path.read_text())
        for path in (ROOT / "docker" / "Dockerfile", ROOT / "docker" / "compose.yaml")
    )
    services = yaml.safe_load(compose)["services"]
    variables = dict(re.findall(r"(\w+)=(/\S+)", image))
    variables |= {"PATH": f"{install.programs}:{os.defpath}", "RECOGNIZER_TOKEN": "t" * 32}
    if (cache := install.folder / "cache").exists():  # what earlier tests compiled saves time
        shutil.copytree(cache, variables["NUMBA_CACHE_DIR"])
    for folder in re.search(r"install -d -o recognizer (.*)", image)[1].split():
        subprocess.run(["mkdir", "-p", folder], check=True)
        subprocess.run(["chown", "-R", str(NOBODY), folder], check=True)
    shutil.copy(ROOT / "scripts" / "kernels.py", root)
    user = {"user": NOBODY, "group": NOBODY, "extra_groups": [], "env": variables, "cwd": root}
    subprocess.run([install.programs / "python", "kernels.py"], check=True, **user)
    compiled = {path: path.stat().st_mtime_ns for path in root.rglob("*.nb?")}

    for _ in range(2):  # as when compose starts again
        subprocess.run(
            services["keys"]["entrypoint"] + services["keys"]["command"], check=True, **user
        )
    given = {path.name for path in (root / "var/lib/recognizer-client-keys").iterdir()}
    assert given == {"server.key", "client.key_secret"}
    probe = json.loads(re.search(r"HEALTHCHECK .*\n *CMD (.*)", image)[1])
    assert subprocess.run(probe, capture_output=True, **user).returncode == 1
    with ExitStack() as stack:
        running = {}
        for name in "daemon", "subscriber", "sender":
            command = ["recognizer", *shlex.split(services[name]["command"])]
            running[name] = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **user)
            stack.enter_context(running[name])
            stack.callback(running[name].kill)
            until(lambda: not subprocess.run(probe, capture_output=True, **user).returncode)
        assert any("action.start" in line for line in running["subscriber"].stdout)
        running["daemon"].send_signal(signal.SIGTERM)
        assert running["daemon"].wait(rig.PATIENCE) == 0
    assert {path: path.stat().st_mtime_ns for path in root.rglob("*.nb?")} == compiled != {}

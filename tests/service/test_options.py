import json
import os
import socket
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from recognizer.cli import app, daemon
from skeleton_drivers import InputError
from tests.service.rig import FREE_PORTS, ROOT, cli
from tests.service.scripted import recording


@pytest.fixture
def parsed(monkeypatch):
    """The sources' names and the settings that a command line would run with."""

    def parse(*arguments, **env):
        found = []

        def run(sources, settings, *_, **__):
            found.extend([[source.name for source in sources], settings])
            for source in sources:
                source.close()

        monkeypatch.setattr(daemon, "_run", run)
        result = CliRunner().invoke(app, list(map(str, arguments)), env=env, catch_exceptions=False)
        assert found, result.output
        return found

    return parse


def test_the_command_line_wins_over_the_environment_and_that_over_the_file(parsed, tmp_path):
    config = tmp_path / "daemon.toml"
    config.write_text(
        '\ufeffsources = "simulated"\r\nhttp = "file:1"\npublish = "file"\nsensitivity = 1\n'
        'Models-Dir = "models"\nsingle_person = true\nmirror = false\nosc = ["a:1", "b:2"]',
        encoding="utf-8",
    )
    env = {"RECOGNIZER_HTTP": "env:1", "RECOGNIZER_PUBLISH": "env", "RECOGNIZER_PORT": "another's"}
    sources, settings = parsed("serve", "--config", config, "--http", "line:1", **env)
    assert (settings.http, settings.publish, settings.sensitivity) == ("line:1", "env", 1)
    assert (sources, settings.models_dir) == (["simulated"], tmp_path / "models")
    assert (settings.following.single_person, settings.following.mirror) == (True, False)
    assert settings.osc == ["a:1", "b:2"]


def test_variables_give_lists_switches_and_a_command_s_own_options(parsed, tmp_path):
    env = {"RECOGNIZER_OSC": "a:1 b:2", "RECOGNIZER_MIRROR": "yes", "RECOGNIZER_TOKEN": ""}
    sources, settings = parsed("serve", RECOGNIZER_SOURCES="simulated", **env)
    assert (sources, settings.osc, settings.token) == (["simulated"], ["a:1", "b:2"], None)
    assert settings.following.mirror
    path = recording(tmp_path / "a.skel", "l")
    (config := tmp_path / "daemon.toml").write_text('files = "a.skel"\nspeed = 2')
    sources, settings = parsed("replay", "--config", config, RECOGNIZER_WAIT_FOR_SUBSCRIBER="1")
    assert (sources, settings.wait_for_subscriber) == ([path], True)
    with pytest.raises(InputError, match=r"RECOGNIZER_SENSITIVITY: .*number.*'high'"):
        parsed("demo", RECOGNIZER_SENSITIVITY="high")


def test_the_example_configuration_is_understood(parsed):
    _, settings = parsed(
        "serve", "simulated", RECOGNIZER_CONFIG=str(ROOT / "examples/recognizer.toml")
    )
    assert (settings.following.zone.x_min, settings.following.zone.z_max) == (-1.5, 4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sensitivty = 1", "'sensitivty' is no setting; did you mean sensitivity"),
        ("[daemon]\nhttp = 'a'", "'daemon' is no setting"),
        ("http = ['a', 'b']", "http: .* string"),
        ("\nhttp = ", "line 2"),
    ],
)
def test_a_faulty_configuration_is_refused(parsed, tmp_path, text, cause):
    (tmp_path / "daemon.toml").write_text(text + "\n")
    with pytest.raises(InputError, match=rf"daemon\.toml.*{cause}"):
        parsed("demo", "--config", tmp_path / "daemon.toml")


def test_a_misspelt_variable_is_refused(parsed):
    with pytest.raises(InputError, match="did you mean RECOGNIZER_TOKEN"):
        parsed("demo", RECOGNIZER_TOKN="secret")


def test_the_defaults_are_private_and_a_trial_leaves_no_trace(parsed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, settings = parsed("serve", "simulated")
    assert (settings.http, settings.publish) == ("127.0.0.1:8000", "tcp://127.0.0.1:5556")
    assert not settings.models_dir.resolve().is_relative_to(tmp_path)
    assert (settings.remember, parsed("demo")[1].remember) == (True, False)
    assert parsed("demo", "--models-dir", "here")[1].remember


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["serve", "missing.csv"], "missing.csv: no such file"),
        (["replay", "missing.skel"], "missing.skel"),
        (["replay", "a.skel", "--speed", "fast"], "--speed takes a number"),
        (["demo", "--http", "8000"], "--http takes HOST:PORT"),
        (["demo", "--osc", "here"], "--osc takes HOST:PORT"),
        (["demo", "--model", "third"], "there is no model 'third'"),
        (["demo", "--sensitivity", "nan"], "sensitivity must be from 0 to 1"),
        (["demo", "--record", "a.csv"], "--record takes a .skel file or a folder"),
        (["demo", "--http", "127.0.0.1:{taken}"], "{taken}: the port is in use"),
        (["demo", "--publish", "tcp://127.0.0.1:{taken}"], "{taken}: the port is in use"),
    ],
)
def test_a_mistake_is_named(models, arguments, cause):
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = other.getsockname()[1]
        command, *rest = (argument.format(taken=taken) for argument in arguments)
        line = [command, *FREE_PORTS, "--models-dir", str(models), "--model=first", *rest]
        with pytest.raises((InputError, OSError), match=cause.format(taken=taken)):
            CliRunner().invoke(app, line, catch_exceptions=False)


def test_json_events_go_to_stdout_and_json_logs_to_stderr(models, tmp_path):
    path = recording(tmp_path / "a.skel", "l")
    options = "--model=first", "--models-dir", models, "--speed=max", "--json", "--log-json"
    result = cli("replay", path, *FREE_PORTS, *options)
    assert [json.loads(line)["seq"] for line in result.stdout.splitlines()] == [1, 1, 1, 2, 2]
    assert {json.loads(line)["level"] for line in result.stderr.splitlines()} == {"info"}


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        ("from recognizer import subscribe; import recognizer.cli", "numba fastapi pydantic"),
        ("import recognizer.service.supervisor", "scipy.linalg sklearn matplotlib polars"),
    ],
)
def test_nothing_heavy_is_imported_unasked(code, heavy):
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}, sys; print(*sys.modules)"])
    assert not set(os.fsdecode(loaded).split()) & set(heavy.split())

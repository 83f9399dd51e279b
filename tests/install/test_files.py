"""The pins and the Docker files, as far as they can be checked without installing."""

import json
import os
import re
import shutil
import subprocess
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.service.rig import ROOT


def test_each_dependency_has_a_pin_that_it_admits():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    text = (ROOT / "constraints.txt").read_text()
    pins = dict(re.findall(r"^(\S+)==(\S+)", text, re.MULTILINE))
    assert "://" not in text
    for wanted in map(Requirement, project["dependencies"] + extras["dev"] + extras["cluster"]):
        name = canonicalize_name(wanted.name)
        assert name in pins, "run scripts/pin"
        assert pins[name] in wanted.specifier, "run scripts/pin"


@pytest.mark.skipif(not shutil.which("hadolint"), reason="hadolint is not installed")
def test_hadolint_finds_no_fault():
    subprocess.run(["hadolint", ROOT / "docker" / "Dockerfile"], check=True)


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="Docker Compose is not installed")
def test_compose_opens_ports_on_loopback_alone_and_needs_a_token():
    command = ["docker-compose", "-f", ROOT / "docker" / "compose.yaml", "config", "--format=json"]
    refused = subprocess.run(
        command, env=os.environ | {"RECOGNIZER_TOKEN": ""}, capture_output=True
    )
    assert b"RECOGNIZER_TOKEN" in refused.stderr
    config = subprocess.check_output(command, env=os.environ | {"RECOGNIZER_TOKEN": "secret"})
    services = json.loads(config)["services"].values()
    assert {port["host_ip"] for each in services for port in each.get("ports", ())} == {"127.0.0.1"}
    assert all(each["read_only"] for each in services)

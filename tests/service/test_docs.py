import re
import shlex
import shutil
import subprocess
import sys
from itertools import takewhile

import pytest

from recognizer.service.inputs.playlist import Playlist
from recognizer.service.messages import Stamper
from recognizer.service.monitoring.status import SourceStatus, Status
from tests.service.rig import ROOT, Puppet, until
from tests.service.scripted import events_of, recording

MESSAGES, REST = ((ROOT / "docs" / name).read_text("utf-8") for name in ("messages.md", "rest.md"))
*SUBSCRIBERS, PATCH = re.findall(r"```python\n(.*?)```", MESSAGES, re.DOTALL)


@pytest.mark.parametrize(
    "code",
    SUBSCRIBERS,
    ids=["plain", "ours", "several"],
)
def test_each_subscriber_in_the_manual_hears_an_action(serve, puppet, start, code):
    served, other = serve(puppet), serve(Puppet())
    code = code.replace("tcp://127.0.0.1:5556", served.publish)
    output = start(sys.executable, "-uc", code.replace("tcp://127.0.0.1:5557", other.publish))
    until(lambda: b"action/" in served.daemon.publisher.subscriptions)
    puppet.play("l")
    assert any("left" in line for line in output)


def test_the_patch_in_the_manual_follows_a_hand_and_a_wave(launch, start, address):
    port = address.rpartition(":")[2]
    output = start(sys.executable, "-uc", PATCH.replace("9000", port))
    (command,) = re.findall(r"(?m)^recognizer (demo .*)", MESSAGES)
    launch(*command.replace("9000", port).split())
    before = [*takewhile(lambda line: line != "colour red\n", output)]
    brightness = [float(line.split()[1]) for line in before]
    assert min(brightness) < 0.3 < 0.6 < max(brightness)


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_curl_commands_in_the_manual_succeed(serve, models, tmp_path):
    served = serve(Playlist([recording(tmp_path / "a.skel", "." * 200)]))
    shutil.copy(models / "second.safetensors", tmp_path / "gestures.safetensors")
    for line in re.findall(r"^curl .*", REST.partition("## Teaching")[0], re.MULTILINE):
        command = shlex.split(line.replace("localhost:8000", served.url))
        subprocess.run([*command, "-fsS", "--noproxy", "*"], cwd=tmp_path, check=True)
    active = served.http.get("/model").json()
    assert (active["name"], active["previous"], active["sensitivity"]) == ("first", "gestures", 0.7)
    until(lambda: served.source()["replay"]["position"] == 12.5)


def test_the_manual_names_every_field():
    sent = {name for event in events_of("l", True) for name in Stamper().message(event).fields}
    assert [name for name in sent if f"`{name}`" not in MESSAGES] == []
    told = {*Status.model_fields, *SourceStatus.model_fields}
    assert [name for name in told if f"`{name}`" not in REST] == []

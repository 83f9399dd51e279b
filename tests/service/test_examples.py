import json
import shutil
import subprocess
import sys

import pytest

from skeleton_drivers import open_source
from tests.service.rig import COMMAND, PATIENCE, ROOT, until

EXAMPLES = ROOT / "examples"


def test_the_plain_subscriber(serve, puppet, start):
    served = serve(puppet)
    output = start(sys.executable, EXAMPLES / "subscriber.py", served.publish)
    until(lambda: served.daemon.publisher.subscriptions)
    puppet.play("l")
    assert output.readline() == "action.start left 1\n"


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_the_node_client(serve, puppet, start):
    served = serve(puppet)
    script = EXAMPLES / "websocket.mjs"
    output = start("node", "--experimental-websocket", script, str(served.daemon.http))
    until(lambda: served.daemon.engine.relay.wants("action/"))
    puppet.play("l")
    assert output.readline() == "action.start left 1\n"


def test_the_osc_receiver(serve, puppet, start):
    output = start(sys.executable, EXAMPLES / "osc_receiver.py", "0")
    serve(puppet, osc=[f"127.0.0.1:{output.readline().split()[-1]}"])
    puppet.play("l")
    assert [output.readline() for _ in range(4)][-1] == "/active/left 1\n"


def test_the_frame_sender(serve, start):
    source = open_source("tcp://127.0.0.1:0")
    served = serve(source)
    start(sys.executable, EXAMPLES / "send_frames.py", source.address)
    assert until(lambda: served.http.get("/events").json())[0]["label"] == "right"
    assert served.source()["bad_frames"] == 0


def test_listen_prints_messages_as_json_and_as_text(serve, puppet, start):
    served = serve(puppet)
    as_json = start(*COMMAND, "listen", served.publish, "--json")
    as_text = start(*COMMAND, "listen", served.publish, "--topic=status/", "--topic=action/l")
    until(lambda: len(served.daemon.publisher.subscriptions) == 5)
    assert as_text.readline().startswith("puppet: running, no_frames")
    puppet.play("l")
    assert json.loads(as_json.readline())["type"] == "body.enter"
    assert any("person 1  action.start  left  80%" in line for line in as_text)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_the_systemd_unit_is_sound(tmp_path):
    unit = (EXAMPLES / "recognizer.service").read_text()
    path = tmp_path / "recognizer.service"
    path.write_text(unit.replace("/opt/recognizer/bin/recognizer", sys.executable))
    result = subprocess.run(
        ["systemd-analyze", "verify", path], capture_output=True, timeout=PATIENCE
    )
    assert (result.returncode, b"recognizer.service" in result.stderr) == (0, False)

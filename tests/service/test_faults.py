"""The real process, under the faults of a long unattended run."""

import json
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from itertools import cycle

import httpx
import pytest

from recognizer import Recognizer, load_model
from recognizer.cli.signals import on_stop
from recognizer.service import supervisor
from recognizer.storage import model_to_bytes
from skeleton_drivers import read_skel
from skeleton_drivers.sensors.sender import Sender
from tests.service import scripted
from tests.service.rig import COMMAND, PATIENCE, send, until
from tests.service.scripted import recording

posix = pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
NEW = model_to_bytes(scripted.model(labels=("hail", "hello")))


def paired(messages):
    """Whether each action started once and then ended once."""
    told = {}
    for message in messages:
        told.setdefault(message["action"], []).append(message["type"])
    return bool(told) and all(kinds == ["action.start", "action.end"] for kinds in told.values())


def heard(served, *topics):
    """A subscriber who is known to be connected, and has only `topics` still to come."""
    subscriber = served.subscribe(*topics, "status/")
    subscriber.next("status")
    subscriber.socket.unsubscribe("status/")
    return subscriber


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_open_actions_and_flushes(launch, tmp_path, name):
    path, history = recording(tmp_path / "a.skel", "l" * 600), tmp_path / "events.jsonl"
    served = launch(
        "replay", path, "--model=first", "--wait-for-subscriber", "--log-events", history
    )
    subscriber = served.subscribe("action/")
    subscriber.next()
    served.process.send_signal(getattr(signal, name))
    end = subscriber.next()
    assert (end["reason"], served.wait()) == ("stopped", 0)
    assert end in map(json.loads, history.read_text().splitlines())
    assert "Traceback" not in served.log.read_text()


@posix
def test_a_signal_ends_a_replay_that_a_subscriber_holds_up(launch, tmp_path):
    path = recording(tmp_path / ("a" * 200 + ".skel"), "lr", range(60))
    served = launch(
        "replay", path, "--model=first", "--wait-for-subscriber", "--loop", "--speed=max"
    )
    served.subscribe("", rcvhwm=1, rcvbuf=4096)
    until(lambda: (now := served.source())["frames"] and now["rate"] == 0)
    served.process.terminate()
    assert served.wait() == 0


@posix
@pytest.mark.parametrize("reader", ["stalls", "leaves"])
def test_the_reader_of_standard_output_holds_up_nothing(launch, tmp_path, reader):
    path = recording(tmp_path / "a.skel", "lr", range(60))
    served = launch("replay", path, "--model=first", "--loop", "--speed=max", piped=True)
    until(lambda: served.http.get("/status").json()["action_seq"] > 3000)
    served.process.terminate() if reader == "stalls" else served.process.stdout.close()
    assert served.wait() == 0
    assert "Error" not in served.log.read_text()


def test_a_kill_amid_an_upload_swaps_and_a_recording_spoils_nothing(launch, models, tmp_path):
    served = launch("serve", "simulated", "--model=first", "--record", tmp_path / "run.skel")
    second, swaps = (models / "second.safetensors").read_bytes(), []

    def swap():
        with suppress(httpx.TransportError):
            while True:
                served.http.put("/models/new", content=NEW)
                swaps.append(served.http.put("/model", json={"name": "new"}))

    swapper = threading.Thread(target=swap)
    swapper.start()
    url = httpx.URL(served.url)
    with socket.create_connection((url.host, url.port)) as upload:
        head = f"PUT /models/second HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(NEW)}"
        upload.sendall(head.encode() + b"\r\n\r\n" + NEW[:1000])
        until(lambda: len(swaps) > 5 and served.source()["recording"]["frames"] > 10)
        recorded = served.source()["recording"]["frames"]
        served.kill()
    swapper.join()

    assert (models / "second.safetensors").read_bytes() == second
    assert load_model("new", models).labels == ("hail", "hello")
    assert len(list(read_skel(tmp_path / "run.skel"))) >= recorded
    assert launch("serve", "simulated").http.get("/model").json()["name"] == "new"


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the size of a process's files")
def test_a_full_disk_stops_the_writing_for_a_while_and_never_the_labels(
    launch, models, tmp_path, address
):
    import resource

    run, history = tmp_path / "run.skel", tmp_path / "events.jsonl"
    served = launch("serve", address, "--model=first", "--record", run, "--log-events", history)
    subscriber, before = heard(served, "action/"), sorted(models.iterdir())
    resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (4000, resource.RLIM_INFINITY))

    assert served.http.put("/models/new", content=NEW).status_code == 507
    assert served.http.put("/model", json={"name": "second"}).status_code == 507
    with Sender(address) as sender:
        send(sender, scripted.frames("lr.", places=range(5)))
        assert paired(subscriber.take(20))
    assert "too large" in until(lambda: served.source()["recording"]["error"])
    until(lambda: "Cannot write events" in served.log.read_text())
    down = (
        'recognizer_recording_up{{source="{}"}} 0.0',
        'recognizer_output_up{{output="event log"}} 0.0',
    )
    assert all(line.format(address) in served.http.get("/metrics").text for line in down)
    kept = len(list(read_skel(run)))

    resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    with Sender(address) as sender:
        frames = scripted.frames("l" * 1000)
        until(lambda: send(sender, [next(frames)]) or not served.source()["recording"]["error"])
    served.process.terminate()
    assert served.wait() == 0
    assert sorted(models.iterdir()) == before
    assert len(list(read_skel(run))) > kept > 0
    assert json.loads(history.read_text().splitlines()[-1])["type"] == "body.leave"


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_listen_ends_cleanly_on_a_signal(address, name):
    with subprocess.Popen([*COMMAND, "listen", address], stderr=subprocess.PIPE) as listener:
        assert listener.stderr.readline().startswith(b"Listening")
        listener.send_signal(getattr(signal, name))
        assert (listener.wait(PATIENCE), listener.stderr.read()) == (0, b"")


@posix
def test_a_hang_up_stays_ignored_under_nohup():
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with on_stop(print):
        during = signal.signal(signal.SIGHUP, before)
    assert during == signal.SIG_IGN


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
def test_names_that_are_not_utf_8_reach_every_output(launch, models, tmp_path):
    path, history = recording(tmp_path / "caf\udce9.skel", "l" * 600), tmp_path / "\udce9.jsonl"
    model = shutil.copy(models / "first.safetensors", tmp_path / "\udce9.safetensors")
    with socket.socket(type=socket.SOCK_DGRAM) as osc:
        osc.bind(("127.0.0.1", 0))
        osc.settimeout(PATIENCE)
        outputs = "--log-events", history, "--record", tmp_path / "\udce9", "--osc"
        served = launch(
            "serve", path, "--model", model, *outputs, f"localhost:{osc.getsockname()[1]}"
        )
        assert b"caf?.skel" in osc.recv(1024)
        until(lambda: "action.start" in history.read_text())
        for route in "status", "metrics", "events", "replay", "model":
            assert "?" in served.http.get(f"/{route}").raise_for_status().text
        served.process.terminate()
        assert served.wait() == 0


def test_a_sender_that_hangs_restarts_its_clock_and_floods(launch, address):
    served = launch("serve", address, "--model=first")
    subscriber = heard(served, "action/")
    with Sender(address) as sender:
        send(sender, scripted.frames("l"))
        messages = subscriber.take(2)
        assert messages[1]["reason"] == "lost"
    with Sender(address) as sender:
        send(sender, scripted.frames("r."))
        messages += subscriber.take(2)
        assert messages[2]["time"] > messages[1]["time"]
        send(sender, scripted.frames("lr" * 200))
        until(lambda: served.source()["dropped"])
    until(lambda: not (now := served.source())["people"] and now["state"] == "lost")
    assert paired(messages + subscriber.rest())
    assert served.http.get("/healthz").is_success


def test_a_thousand_swaps_under_load_lose_no_frame_and_no_end(launch, tmp_path):
    path = recording(tmp_path / "a.skel", "lr" * 10, range(3))
    served = launch(
        "replay", path, "--model=first", "--wait-for-subscriber", "--loop", "--speed=10"
    )
    subscriber = served.subscribe("action/")
    messages = [subscriber.next()]
    for _, name in zip(range(500), cycle(["second", "first"])):
        assert served.http.put("/model", json={"name": name}).is_success
        assert served.http.post("/model/rollback").is_success
    served.http.patch("/replay", json={"loop": False, "speed": "max"})
    messages += subscriber.rest()
    assert served.wait() == 0
    messages += subscriber.rest()
    assert paired(messages)
    assert [message["seq"] for message in messages] == list(range(1, len(messages) + 1))
    assert any(message.get("reason") == "swapped" for message in messages)


def test_a_dead_thread_ends_open_actions_and_the_process(launch, models, address):
    served = launch("serve", address, "--model=first")
    subscriber = heard(served, "action/")
    with Sender(address) as sender:
        send(sender, scripted.frames("l!"))
        assert paired(subscriber.take(2))
    assert served.wait() == 1
    assert "error: the network thread died of ArithmeticError" in served.log.read_text()


def test_a_dead_thread_fails_the_health_check(serve, puppet, monkeypatch):
    ending = threading.Event()
    monkeypatch.setattr(supervisor.Supervisor, "_supervise", lambda _: ending.wait(PATIENCE))
    served = serve(puppet)
    served.daemon.threads.start("test", lambda: 1 / 0).join()
    answer = served.http.get("/healthz")
    ending.set()
    assert (answer.status_code, "ZeroDivisionError" in answer.text) == (503, True)


def test_a_frame_that_never_ends_ends_the_daemon(serve, puppet, monkeypatch):
    freed = threading.Event()
    monkeypatch.setattr(supervisor, "STUCK_SECONDS", 0.5)
    served = serve(puppet)
    monkeypatch.setattr(Recognizer, "push", lambda *_: freed.wait(PATIENCE) and [])
    puppet.play(".")
    failure = until(lambda: served.daemon.threads.failure)
    freed.set()
    served.thread.join(PATIENCE)
    assert ("one frame" in failure, served.thread.is_alive()) == (True, False)

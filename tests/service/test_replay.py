import json
import shutil
import subprocess

import pytest

from recognizer import save_model
from recognizer.service import engine
from recognizer.service.inputs.playlist import Playlist
from recognizer.service.outputs import publisher
from skeleton_drivers.replay import MAX_SPEED
from tests.service import scripted
from tests.service.rig import essence, labelled, until
from tests.service.scripted import recording


@pytest.mark.parametrize("speed", ["1", "max"])
def test_a_subscriber_gets_exactly_what_label_prints(launch, models, tmp_path, speed):
    files = recording(tmp_path / "a.skel", ".lr"), recording(tmp_path / "b.skel", "l.", (0, 1))
    expected = labelled(*files, "--model", models / "first.safetensors")
    served = launch("replay", *files, "--model=first", "--speed", speed, "--wait-for-subscriber")
    subscriber = served.subscribe("action/")

    assert served.wait() == 0
    assert [essence(message) for message in subscriber.rest()] == expected
    starts = [(m["source"], m["label"]) for m in expected if m["type"] == "action.start"]
    assert starts == [(files[0], "left"), (files[0], "right"), *[(files[1], "left")] * 2]
    assert served.output.read_text().count("action.start") == 4


def test_real_recordings_under_the_shipped_model(launch, data):
    files = [next((data / "precog").rglob(f"Seq{number}_2.csv")) for number in (1, 3)]
    expected = labelled(*files)
    served = launch("replay", *files, "--speed=max", "--wait-for-subscriber")
    subscriber = served.subscribe("action/")
    assert served.wait() == 0
    assert [essence(message) for message in subscriber.rest()] == expected
    assert {"punch", "kick"} <= {message["label"] for message in expected}


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_curl_uploads_and_swaps_a_model_while_a_replay_runs(launch, tmp_path):
    path = recording(tmp_path / "a.skel", "l" * 600)
    save_model(scripted.model(labels=("hail", "hello")), tmp_path / "new.safetensors")
    served = launch("replay", path, "--model=first", "--wait-for-subscriber")
    subscriber = served.subscribe("action/")
    assert subscriber.next()["label"] == "left"

    def curl(*arguments):
        return json.loads(subprocess.check_output(["curl", "-fsS", "--noproxy", "*", *arguments]))

    curl("-T", tmp_path / "new.safetensors", f"{served.url}/models/new")
    assert curl("-X", "PUT", "-d", '{"name": "new"}', f"{served.url}/model")["previous"] == "first"
    end, start = subscriber.take(2)
    assert (end["label"], end["reason"], end["model"]) == ("left", "swapped", "first")
    assert (start["label"], start["model"], start["body"]) == ("hail", "new", end["body"])
    assert curl("-X", "POST", f"{served.url}/model/rollback")["name"] == "first"
    assert [message["label"] for message in subscriber.take(2)] == ["hail", "left"]


def test_the_first_message_always_reaches_the_subscriber_who_is_waited_for(serve, tmp_path):
    path = recording(tmp_path / "a.skel", "l")
    daemons = [
        serve(Playlist([path], speed=MAX_SPEED), wait_for_subscriber=True, until_played=True)
        for _ in range(20)
    ]
    subscribers = [served.subscribe("action/", "body/") for served in daemons]
    for subscriber in subscribers:
        told = [(message["type"], message["seq"]) for message in subscriber.take(4)]
        assert told == [
            ("body.enter", 1),
            ("action.start", 1),
            ("action.end", 2),
            ("body.leave", 2),
        ]


def test_a_replay_slows_down_for_a_stalled_subscriber_and_loses_nothing(
    serve, tmp_path, monkeypatch
):
    monkeypatch.setattr(publisher, "SUBSCRIBER_BACKLOG", 10)
    monkeypatch.setattr(engine.Engine.turn.__wrapped__, "__defaults__", (0.5,))
    path = recording(tmp_path / ("a" * 200 + ".skel"), "lr" * 15, range(60))
    served = serve(Playlist([path], speed=MAX_SPEED), wait_for_subscriber=True, until_played=True)
    subscriber = served.subscribe("action/", "label/", rcvhwm=1, rcvbuf=4096)
    until(lambda: served.http.get("/model").status_code == 503 or not served.thread.is_alive())
    assert served.source()["state"] == "running"
    assert served.http.put("/model", json={"name": "second"}).status_code == 503
    assert served.daemon.saved.model().name == "first"

    seqs = []
    while len(seqs) < 2 * 30 * 60:
        if (message := subscriber.next())["type"] != "label":
            seqs.append(message["seq"])
    assert seqs == list(range(1, len(seqs) + 1))


def test_time_keeps_rising_over_loops_and_each_pass_starts_afresh(serve, tmp_path):
    files = [recording(tmp_path / "a.skel", "l"), recording(tmp_path / "b.skel", "r")]
    served = serve(Playlist(files, speed=MAX_SPEED, loop=True), wait_for_subscriber=True)
    subscriber = served.subscribe("action/")
    starts = [subscriber.next("action.start") for _ in range(6)]
    assert [start["label"] for start in starts] == ["left", "right"] * 3
    assert len({start["body"] for start in starts}) == 6
    assert starts[0]["time"] < starts[2]["time"] < starts[4]["time"]
    assert served.source()["bad_frames"] == 0


def test_pause_seek_speed_and_loop(serve, tmp_path):
    path = recording(tmp_path / "a.skel", "l" * 300 + "r" * 4)
    served = serve(Playlist([path]), wait_for_subscriber=True)
    subscriber = served.subscribe("action/")
    first = subscriber.next()

    def steer(**wanted):
        return served.http.patch("/replay", json=wanted)

    assert steer(paused=True).json()[0]["paused"]
    assert subscriber.rest() == []
    assert served.source()["people"] == [{"body": 1, "label": "left"}]
    assert steer(position=999, paused=False).status_code == 409
    assert steer(source="other").status_code == 404
    assert served.source()["replay"]["paused"]

    steer(position=151)
    end = subscriber.next()
    assert (end["action"], end["reason"]) == (first["action"], "stopped")
    until(lambda: served.source()["replay"]["position"] == pytest.approx(151))
    assert steer(paused=False, speed="max").json()[0]["speed"] == "max"
    assert [message["label"] for message in subscriber.take(2)] == ["right", "right"]
    until(lambda: served.source()["state"] == "ended")

    steer(position=151)
    assert [message["label"] for message in subscriber.take(2)] == ["right", "right"]
    steer(loop=True, speed=1)
    again = subscriber.next()
    assert (again["label"], again["time"] > end["time"]) == ("left", True)

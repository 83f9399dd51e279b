import json
import logging
import socket
import threading
from dataclasses import fields
from pathlib import Path

import msgpack
import pytest
from prometheus_client.parser import text_string_to_metric_families
from pythonosc.osc_message import OscMessage
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from recognizer import Recognizer, save_model, subscribe
from recognizer.core.person import Person
from recognizer.service import threads
from recognizer.service.messages import Stamper, event_of
from recognizer.service.outputs import event_log, publisher, relay
from recognizer.service.web.limits import MAX_WEBSOCKETS
from skeleton_drivers import InputError
from tests.service import scripted
from tests.service.rig import PATIENCE, Puppet, until
from tests.service.scripted import events_of


def read(client):
    return json.loads(client.recv(PATIENCE))


def test_every_kind_of_event_survives_msgpack_and_json():
    stamper, events = Stamper(), events_of("l.", decisions=True)
    assert len({event.type for event in events}) == 6
    for event in events:
        fields = stamper.message(event).fields
        assert event_of(msgpack.unpackb(msgpack.packb(fields))) == event
        assert event_of(json.loads(json.dumps(fields))) == event


def test_subscribe_gives_the_events_of_the_core(serve, puppet):
    served = serve(puppet)
    events = subscribe(served.publish, timeout=0.4)
    until(lambda: served.daemon.publisher.subscriptions == {b"action/", b"body/"})
    puppet.play("l.r")
    until(lambda: served.source()["frames"] == 45)
    served.stop()
    assert list(events) == [event for event in events_of("l.r") if event.type != "posture"]


def test_one_subscriber_follows_several_daemons(serve):
    puppets = {"hall": Puppet("kinect2"), "kitchen": Puppet("kinect2")}
    daemons = {name: serve(puppet) for name, puppet in puppets.items()}
    events = subscribe({name: served.publish for name, served in daemons.items()}, "action/")
    until(lambda: all(served.daemon.publisher.subscriptions for served in daemons.values()))
    puppets["hall"].play("l")
    puppets["kitchen"].play("r")
    starts = (event for event in events if event.type == "action.start")
    told = {(event.source, event.label) for event in (next(starts), next(starts))}
    assert told == {("hall/kinect2", "left"), ("kitchen/kinect2", "right")}


def test_a_topic_that_can_match_nothing_is_refused(address):
    with pytest.raises(InputError, match="unlike 'wave'"):
        subscribe(address, "wave")


def test_a_label_s_topic_leaves_out_longer_labels(serve, puppet, models):
    save_model(scripted.model(labels=("wave_both", "wave")), models / "waves.safetensors")
    subscriber = serve(puppet, model="waves").subscribed("action/wave/")
    puppet.play("l.r")
    assert (subscriber.next()["seq"], subscriber.topic) == (3, b"action/wave/")


def test_decisions_are_made_into_messages_only_for_a_listener(serve, puppet):
    served = serve(puppet)
    puppet.play(".")
    until(lambda: served.source()["frames"] == 15)
    subscriber = served.subscribed("label/")
    puppet.play("l")
    first, *_, last = subscriber.take(6)
    assert (first["seq"], last["label"], list(last["scores"])) == (1, "left", ["left", "right"])


def test_stalled_clients_delay_nobody_and_can_fetch_what_they_lost(serve, stack, monkeypatch):
    monkeypatch.setattr(publisher, "SUBSCRIBER_BACKLOG", 2000)
    monkeypatch.setattr(relay, "CLIENT_BACKLOG", 10)
    puppet = Puppet("long name " * 1000)  # so that few messages fill the buffers of TCP
    served = serve(puppet)
    stalled = served.subscribed("action", rcvhwm=1, rcvbuf=4096)
    browser = stack.enter_context(connect(served.ws + "/events?topic=a", max_queue=1, proxy=None))
    until(lambda: served.daemon.engine.relay.wants("action/"))
    healthy, seqs = served.subscribed("action/"), []
    for _ in range(20):
        puppet.play("lr", places=range(50))
        seqs += [message["seq"] for message in healthy.take(150)]
    assert seqs == list(range(1, 3001))

    until(lambda: (now := served.source())["frames"] == 600 and not now["people"])
    total = served.daemon.status().action_seq
    got = [message["seq"] for message in stalled.rest()]
    assert len(got) < total
    missed = served.http.get("/events", params={"after": got[-1]}).json()
    assert [message["seq"] for message in missed] == list(range(got[-1] + 1, total + 1))
    shown = 1
    while read(browser)["seq"] < total:
        shown += 1
    assert shown < total


def test_a_websocket_catches_up_and_then_follows(serve, puppet):
    served = serve(puppet)
    subscriber = served.subscribed("action/")
    puppet.play("l.")
    sent = subscriber.take(2)
    with connect(served.ws + "/events?topic=action/&topic=label/&after=1", proxy=None) as client:
        assert read(client) == sent[1]
        until(lambda: served.daemon.engine._recognizer.decisions)
        puppet.play("r")
        messages = [read(client) for _ in range(6)]
    assert {message["type"] for message in messages} == {"label", "action.start"}
    assert subscriber.next() in messages
    until(lambda: not served.daemon.engine.relay.wants("label/"))


def test_the_live_view_shows_each_person_and_costs_nothing_unwatched(serve, puppet, monkeypatch):
    served, asked = serve(puppet), []
    people = Recognizer.people
    monkeypatch.setattr(Recognizer, "people", lambda *given: asked.append(1) or people(*given))
    puppet.play(".l")
    until(lambda: served.source()["frames"] == 30)
    assert not asked
    with connect(served.ws + "/live", proxy=None) as client:
        view = until(lambda: puppet.play(".l") or ((each := read(client))["people"] and each))
        until(lambda: puppet.play("l") or [p for p in read(client)["people"] if p["label"]])
    (person,) = view["people"]
    assert (view["model"], view["thresholds"]) == ("first", {"left": 0.5, "right": 0.5})
    assert person.keys() == {field.name for field in fields(Person)}
    assert (len(person["pose"]), person["pose"][0]) == (15, [0, 0.45, 2])


def test_a_live_view_may_be_of_one_source(serve, puppet):
    other = Puppet("other")
    served = serve(puppet, other)
    puppet.play("l")
    other.play("r", places=(0, 1))
    until(lambda: [served.source(index)["frames"] for index in (0, 1)] == [15, 15])
    for query, count in ("", 3), ("?source=other", 2), ("?source=unknown", 0):
        with connect(f"{served.ws}/live{query}", proxy=None) as client:
            assert len(read(client)["people"]) == count


def test_osc(serve, puppet, models):
    save_model(scripted.model(labels=("hands up*", "b")), models / "odd.safetensors")
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(PATIENCE)
        serve(puppet, model="odd", osc=[f"localhost:{listener.getsockname()[1]}"])
        puppet.play("l.  ")
        messages = [OscMessage(listener.recv(1024)) for _ in range(9)]
    assert [(message.address, message.params[0]) for message in messages] == [
        ("/body/enter", 1),
        ("/people", 1),
        ("/action/start", "hands up*"),
        ("/active/hands%20up%2A", 1),
        ("/posture", "standing"),
        ("/action/end", "hands up*"),
        ("/active/hands%20up%2A", 0),
        ("/body/leave", 1),
        ("/people", 0),
    ]
    assert messages[2].params[1:] == [1, pytest.approx(0.8), 0, 0, 2, "puppet"]
    assert messages[5].params[-2:] == [pytest.approx(0.5, abs=0.1), "finished"]


def test_the_event_log_outlives_restarts_and_rotates(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(event_log, "FILE_BYTES", 1500)
    path = tmp_path / "events.jsonl"
    path.write_text('{"cut": ')
    for _ in range(2):
        puppet = Puppet()
        served = serve(puppet, log_events=path)
        puppet.play("l")
        until(lambda: served.source()["frames"] == 15)  # noqa: B023
        served.stop()
    cut, *lines = (path.with_suffix(".jsonl.1").read_text() + path.read_text()).splitlines()
    assert cut == '{"cut": '
    assert [event_of(json.loads(line)) for line in lines] == events_of("l") * 2


@pytest.mark.parametrize("held", ["events", "events.1", "events.7"])
def test_a_log_that_a_reader_keeps_from_being_renamed_loses_nothing(tmp_path, monkeypatch, held):
    monkeypatch.setattr(event_log, "FILE_BYTES", 1)
    log, stamper = event_log.EventLog(tmp_path / "events"), Stamper()

    def write(count):
        for _ in range(count):
            log.write(stamper.stamp("body.enter", {}))
        files = reversed([*filter(Path.exists, event_log.log_files(tmp_path / "events"))])
        return [json.loads(line)["seq"] for file in files for line in file.read_text().splitlines()]

    def as_on_windows(path, target, move=Path.replace):
        if held in (path.name, target.name):
            raise PermissionError(13, "The file is in use by another process")
        return move(path, target)

    assert write(30) == list(range(10, 31))
    with monkeypatch.context() as reader:
        reader.setattr(Path, "rename", as_on_windows)
        reader.setattr(Path, "replace", as_on_windows)
        assert write(22) == list(range(10 if held == "events" else 11, 53))
    assert write(2)[-40:] == list(range(15, 55))
    assert len(list(tmp_path.iterdir())) == 1 + event_log.OLD_FILES


def test_websockets_have_a_limit_that_leaves_room_for_requests(serve, puppet, stack):
    served = serve(puppet)

    def open_one():
        return stack.enter_context(connect(served.ws + "/events", proxy=None))

    first, *_ = [open_one() for _ in range(MAX_WEBSOCKETS)]
    with pytest.raises(InvalidStatus, match="503"):
        open_one()
    assert served.http.get("/healthz").is_success
    first.close()
    until(lambda: len(served.daemon.engine.relay._clients) < MAX_WEBSOCKETS)
    open_one()


def test_a_stuck_output_holds_a_bounded_backlog_and_tells_of_its_loss(monkeypatch, caplog):
    monkeypatch.setattr(threads, "MAX_SPOOLED", 5)
    running, freed, handled = threads.Threads(), threading.Event(), []
    spool = threads.Spool(running, "disk", lambda item: freed.wait() and handled.append(item))
    for item in range(100):
        spool.send(item)
    spool.close()
    freed.set()
    assert running.join(PATIENCE)
    assert len(handled) <= 6
    loss = f"The disk fell behind and lost {100 - len(handled)} items"
    assert (threads.__name__, logging.WARNING, loss) in caplog.record_tuples


def test_metrics(serve):
    puppet = Puppet('a "name"\n')
    served = serve(puppet)
    puppet.play("l.l")
    until(lambda: served.source()["frames"] == 45)
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(served.http.get("/metrics").text)
        for sample in family.samples
    }
    assert samples["recognizer_frames_total", puppet.name] == 45
    assert samples["recognizer_actions_total", "left"] == 2
    assert samples["recognizer_actions_total", "right"] == 0
    assert samples["recognizer_latency_p99_seconds", puppet.name] > 0

"""How frames are grouped on their way changes no event, until the daemon has to leave some out."""

import math
import time
from dataclasses import replace

import pytest

from recognizer import Recognizer
from recognizer.service.inputs import polling
from recognizer.service.messages import event_of
from skeleton_drivers import open_source
from skeleton_drivers.sensors.sender import Sender
from skeleton_drivers.simulator import perform
from tests.core.scenes import events, only, together
from tests.service import scripted
from tests.service.rig import PATIENCE, send, until

SCRIPTS = ["wave", "clap"], ["kick", "bend"], ["punch", "squat"]


@pytest.fixture(scope="module")
def people():
    return {body: perform(script, seed=body).recording for body, script in enumerate(SCRIPTS)}


def story(told, body, end=math.inf):
    """What is told of one person, without the numbers that depend on who else is there."""
    own = [e for e in told if e.body == body and e.time < end and not e.type.startswith("body")]
    plain = [replace(e, source="", body=0) for e in own if e.type != "posture"]
    return [replace(e, posture=None) if e.type == "label" else replace(e, action=0) for e in plain]


def test_a_person_has_the_same_events_alone_in_a_crowd_and_between_other_sources(everyday, people):
    crowd = events(everyday, together(people), decisions=True)
    apart = [
        replace(frame, source=str(body))
        for body, recording in people.items()
        for frame in together({body: recording})
    ]
    mixed = events(everyday, sorted(apart, key=lambda frame: frame.time), decisions=True)
    for body, recording in people.items():
        end = recording.seconds - 0.1
        alone = story(events(everyday, together({body: recording}), decisions=True), 1, end)
        assert only("action.end", alone)
        assert story(crowd, body + 1, end) == story(mixed, body + 1, end) == alone


def test_events_that_are_told_person_by_person_are_the_same(everyday, people):
    recognizer, parts = Recognizer(everyday, decisions=True), []
    for frame in together(people):
        parts.append(recognizer.push(frame, tell=parts.append))
    assert all(len({event.body for event in only("label", part)}) <= 1 for part in parts)
    told = [event for part in parts for event in part] + recognizer.stop()
    assert told == events(everyday, together(people), decisions=True)


@pytest.mark.parametrize("batch", [1, 7, 60])
def test_the_daemon_tells_the_same_however_many_frames_come_at_once(
    serve, stack, monkeypatch, everyday, people, batch
):
    monkeypatch.setattr(polling, "CATCH_UP", PATIENCE)
    source = open_source("tcp://127.0.0.1:0")
    frames = [replace(frame, source=source.name) for frame in together(people)][:180]
    served = serve(source, model="everyday")
    subscriber = served.subscribed("action/", "label/")
    sender = stack.enter_context(Sender(source.address))
    for first in range(0, len(frames), batch):
        with served.daemon.engine.turn():
            send(sender, frames[first : first + batch])
        until(lambda: served.daemon.feeds[0].frames >= min(first + batch, len(frames)))  # noqa: B023
    recognizer = Recognizer(everyday, decisions=True)
    pushed = [event for frame in frames for event in recognizer.push(frame)]
    expected = [event for event in pushed if event.type.startswith(("action", "label"))]
    assert only("action.end", expected)
    assert [*map(event_of, subscriber.take(len(expected)))] == expected


def test_hurry_changes_nothing_at_the_models_rate_and_finds_the_actions_below_it(everyday, people):
    def hurried(frames):
        recognizer = Recognizer(everyday, decisions=True)
        return [e for frame in frames for e in recognizer.push(frame, True)] + recognizer.stop()

    frames = list(together({0: people[1]}))
    assert hurried(frames[::2]) == events(everyday, frames[::2], decisions=True)
    assert hurried(frames[::4]) != events(everyday, frames[::4], decisions=True)
    assert [event.label for event in only("action.start", hurried(frames[::4]))] == SCRIPTS[1]


def test_past_its_capacity_every_source_is_thinned_and_nobody_is_lost(serve, stack, monkeypatch):
    monkeypatch.setattr(polling, "CATCH_UP", 0.05)
    sources = [open_source(f"tcp://{host}:0") for host in ("127.0.0.1", "localhost")]
    served = serve(*sources)
    stack.enter_context(served.daemon.engine.tap(lambda _: time.sleep(0.033)))  # twice too slow
    subscriber = served.subscribed("action/")
    senders = [stack.enter_context(Sender(source.address)) for source in sources]
    began = time.perf_counter()
    for frame in scripted.frames("...lll.."):
        time.sleep(max(began + frame.time - time.perf_counter(), 0))
        for sender in senders:
            send(sender, [frame])
    ends = [subscriber.next("action.end") for _ in sources]
    assert sorted((end["source"], end["reason"]) for end in ends) == sorted(
        (source.name, "finished") for source in sources
    )
    assert all(served.source(index)["dropped"] > 20 for index in range(2))

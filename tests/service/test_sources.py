import time

import numpy as np
import pytest

from recognizer import Following, Recognizer, Zone
from recognizer.service.inputs import polling
from recognizer.service.inputs.warming import CacheWarmer
from recognizer.service.messages import event_of
from recognizer.service.monitoring.health_log import HealthLog
from skeleton_drivers import STANDARD, Frame, InputError, open_source
from skeleton_drivers.sensors.sender import Sender
from tests.service import scripted
from tests.service.rig import PATIENCE, Puppet, send, until


def sender_to(source, stack):
    sender = stack.enter_context(Sender(source.address))
    assert sender.wait(PATIENCE)
    return sender


def test_status_tells_a_dead_sensor_from_an_empty_room_and_from_nothing_known(serve, puppet):
    served = serve(puppet)
    assert served.source()["scene"] == "no_frames"
    for script, scene in (" ", "empty"), (".", "nothing_known"), ("l", "action"):
        until(lambda: puppet.play(script) or served.source()["scene"] == scene)  # noqa: B023
    subscriber = served.subscribed("status/")
    status = until(lambda: (each := subscriber.next())["sources"][0]["state"] == "lost" and each)
    assert status["sources"][0]["scene"] == "no_frames"
    assert status["sources"][0]["rate"] == 0
    assert served.http.get("/healthz").status_code == 200
    assert until(lambda: served.http.get("/events?after=1").json())[-1]["reason"] == "lost"
    assert status.keys() - served.http.get("/status").json().keys() == {"v", "type", "seq", "sent"}


def test_each_source_has_its_own_people_and_health(serve, stack):
    near, far, dead = Puppet("near"), open_source("tcp://127.0.0.1:0"), Puppet("dead")
    served = serve(near, far, dead)
    subscriber = served.subscribed("action/")
    near.play("l")
    send(sender_to(far, stack), scripted.frames("r", places=(0, 1)))
    starts = [subscriber.next("action.start") for _ in range(3)]
    told = sorted((start["source"], start["label"]) for start in starts)
    assert told == [("near", "left"), (far.name, "right"), (far.name, "right")]
    assert len({start["body"] for start in starts}) == 3
    until(lambda: [served.source(index)["frames"] for index in range(3)] == [15, 15, 0])


def test_the_rate_is_measured_from_arrivals(serve, puppet):
    served = serve(puppet)

    def rate():
        now = time.perf_counter()
        served.daemon.feeds[0].arrivals.clear()
        served.daemon.feeds[0].arrivals.extend(now + np.arange(-20, 1) / 15)
        return served.source()["rate"]

    assert until(rate) == 15


@pytest.mark.parametrize(
    "error", [SystemExit(1), AttributeError("object"), InputError("unplugged")]
)
def test_a_driver_that_raises_is_reported_and_tried_again(serve, puppet, error):
    served = serve(puppet)
    subscriber = served.subscribed("action/")
    puppet.play("l")
    puppet.given.put(error)
    until(lambda: str(error) in served.source()["detail"])
    assert served.source()["state"] == "lost"
    first, end = subscriber.take(2)
    assert end["reason"] == "lost"

    puppet.time = 0
    puppet.play("r")
    assert subscriber.next()["time"] > first["time"]
    assert served.http.get("/healthz").status_code == 200


def test_bad_frames_are_counted_and_later_ones_are_recognised(serve, puppet):
    served = serve(puppet)
    subscriber = served.subscribed("action/")
    puppet.play(".")
    puppet.given.put(Frame(-5, STANDARD, (0,), [scripted.pose()], puppet.name))
    until(lambda: "backwards" in served.source()["detail"])
    for frame in scripted.frames("l", puppet.name):
        frame.time += 0.5
        frame.joints[0, -1] = np.nan
        puppet.given.put(frame)
    start = subscriber.next()
    assert (start["label"], type(start["confidence"])) == ("left", float)
    assert np.isfinite(start["position"]).all()
    assert served.source()["bad_frames"] == 1


def test_past_its_capacity_the_daemon_drops_old_frames_and_counts_them(serve, stack, monkeypatch):
    monkeypatch.setattr(polling, "CATCH_UP", 0.01)
    source, seen = open_source("tcp://127.0.0.1:0"), []
    served = serve(source)
    stack.enter_context(
        served.daemon.engine.tap(lambda frame: (seen.append(frame), time.sleep(0.02)))
    )
    frames = list(scripted.frames("." * 19 + "l"))
    sender = sender_to(source, stack)
    send(sender, frames[:1])
    until(lambda: seen)  # or all would be dropped as a backlog from before the daemon began
    send(sender, frames[1:])
    status = until(
        lambda: (
            (now := served.source())["frames"] + now["dropped"] + now["bad_frames"] == 300 and now
        )
    )
    assert status["dropped"] > 100
    assert np.array_equal(seen[-1].joints, frames[-1].joints)


def test_after_a_stall_only_the_newest_frame_of_each_source_is_taken(serve):
    feeds = {feed.source.name: feed for feed in serve(Puppet("a"), Puppet("b")).daemon.feeds}
    frames = [frame for name in feeds for frame in scripted.frames("....", name)]
    polling.deliver_thinned(frames, feeds, 15, time.perf_counter(), last_round=0.8)
    assert [(feed.frames, feed.skipped) for feed in feeds.values()] == [(1, 59)] * 2


def test_late_in_a_round_a_new_source_waits_and_one_that_is_followed_goes_on(serve):
    feeds = {feed.source.name: feed for feed in serve(Puppet("a"), Puppet("b")).daemon.feeds}
    first, second = list(scripted.frames(".", "a"))[:2]
    feeds["a"].deliver(first, time.perf_counter())
    frames = [second, next(scripted.frames(".", "b"))]
    polling.deliver_thinned(frames, feeds, 15, time.perf_counter() - 0.4, last_round=0)
    assert [(feed.frames, feed.skipped) for feed in feeds.values()] == [(2, 0), (0, 1)]


def test_a_fault_whose_numbers_change_is_logged_once(serve, puppet, caplog):
    status, health_log = serve(puppet).daemon.status(), HealthLog()
    for number in range(3):
        status.sources[0].state, status.sources[0].detail = "lost", f"time went to {number}.5"
        health_log.note(status)
    assert caplog.text.count("time went to") == 1


def test_sources_take_turns_in_a_backlog():
    frames = [*list(scripted.frames(".", "a"))[:3], *list(scripted.frames(".", "b"))[:2]]
    order = [(round(30 * age), frame.source) for age, _, frame in polling.oldest_first(frames)]
    assert [age for age, _ in order] == [2, 1, 1, 0, 0]
    assert sorted(order) == [(0, "a"), (0, "b"), (1, "a"), (1, "b"), (2, "a")]


@pytest.mark.parametrize(
    ("rate", "apart", "step"), [(30, 1, 2), (30, 3, 6), (15, 1, 1), (60, 1, 4)]
)
def test_a_backlog_is_thinned_evenly_and_no_further_than_needed(rate, apart, step):
    jitter = np.random.default_rng(0).uniform(-0.002, 0.002, 25)
    frames = [Frame(at / rate + jitter[at], STANDARD, (), [], "a") for at in range(25)]
    aged = polling.oldest_first(frames)
    assert [frame for *ages, frame in aged if polling.is_kept(*ages, apart / 15)] == frames[::step]


def test_who_is_followed(serve, puppet):
    served = serve(puppet, following=Following(Zone(-3, 0.5, 0, 5), mirror=True))
    subscriber = served.subscribed("action/")
    puppet.play("l.", places=(-2, 2))
    start, _ = subscriber.take(2)
    assert (start["label"], start["position"][0]) == ("right", -2)
    assert subscriber.rest() == []


def test_a_recording_gives_the_events_of_the_live_run(serve, puppet, tmp_path):
    served = serve(puppet, record=tmp_path / "run.skel")
    subscriber = served.subscribed("action/", "body/", "posture/")
    puppet.play(".l.r  l", places=(0, 1))
    until(lambda: served.source()["recording"]["frames"] == 105)
    served.stop()

    recognizer, events = Recognizer(scripted.model()), []
    for frame in open_source(tmp_path / "run.skel"):
        frame.source = puppet.name
        events += recognizer.push(frame)
    assert list(map(event_of, subscriber.rest())) == events + recognizer.stop()
    assert len(events) > 10


def test_recordings_are_numbered_and_never_overwritten(serve, tmp_path):
    (tmp_path / "run-2.skel").write_text("precious")
    for names in ["run-1.skel", "run-2.2.skel"], ["run-1.2.skel", "run-2.3.skel"]:
        served = serve(Puppet("a"), Puppet("b"), record=tmp_path / "run.skel")
        paths = [served.source(index)["recording"]["path"] for index in range(2)]
        assert paths == [str(tmp_path / name) for name in names]
    assert (tmp_path / "run-2.skel").read_text() == "precious"
    serve(Puppet("a"), Puppet("b"), record=tmp_path / "season")
    assert len(list(tmp_path.glob("season/*Z-[12].skel"))) == 2


def test_no_skeleton_is_stored_unless_asked(serve, puppet, tmp_path):
    before = set(tmp_path.rglob("*"))
    served = serve(puppet)
    puppet.play("l.")
    until(lambda: served.source()["frames"] == 30)
    served.stop()
    new = {path.name for path in set(tmp_path.rglob("*")) - before if ".locks" not in path.parts}
    assert new == {"active-daemon"}


def test_a_source_cannot_be_given_twice(serve):
    with pytest.raises(InputError, match="puppet is given twice"):
        serve(Puppet(), Puppet())


def test_the_made_up_person_who_warms_the_caches_is_told_to_nobody(serve, stack, monkeypatch):
    runs, run = [], CacheWarmer.run
    monkeypatch.setattr(CacheWarmer, "run", lambda warmer: runs.append(run(warmer)))
    source = open_source("tcp://127.0.0.1:0")
    served = serve(source)
    subscriber, sender = served.subscribed("body/", "label/"), sender_to(source, stack)
    for frame in scripted.frames(" " * 2 * PATIENCE):
        send(sender, [frame])
        time.sleep(1 / scripted.RATE)
        if len(runs) > 5:
            break
    assert len(runs) > 5
    assert subscriber.rest() == []
    assert served.source()["people"] == []

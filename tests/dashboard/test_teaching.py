"""Teaching over REST."""

import hashlib
import multiprocessing
import os
import re
import shlex
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from recognizer import Recognizer, load_model, save_model
from recognizer.core.body import LEFT_WRIST, RIGHT_WRIST, TORSO
from recognizer.core.following import Following, Zone
from recognizer.service.teaching import session
from recognizer.service.teaching.lineage import BASE_DIGEST, TAUGHT
from recognizer.storage import model_to_bytes
from skeleton_drivers import read_skel, simulator
from skeleton_drivers.files import read_examples
from tests.dashboard.actor import BYSTANDER, TEACHER, repeating, standing
from tests.service import scripted
from tests.service.rig import ROOT, Puppet, cli, until

UNDER_WAY = "waiting", "countdown", "recording", "running"


def progress(served, job):
    return served.http.get("/teaching").json()[job]


def finished(served, job):
    until(lambda: progress(served, job)["state"] not in UNDER_WAY)
    return progress(served, job)


def start_recording(served, label="circle", **plan):
    plan = {"label": label, "takes": 1, "countdown": 0.5, "pause": 0.5, **plan}
    assert served.http.post("/teaching/recording", json=plan).status_code == 202


def record(served, label="circle", **plan):
    start_recording(served, label, **plan)
    return finished(served, "recording")


def train(served, **request):
    assert served.http.post("/teaching/training", json=request).status_code == 202
    return finished(served, "training")


def base_of_next_training(served):
    started = served.http.post("/teaching/training").json()
    served.http.delete("/teaching/training")
    return started["extends"]


def poses(served, name="take-1.skel"):
    return np.array(served.http.get(f"/teaching/takes/{name}").json()["poses"])


def fired(model, script, **how):
    recognizer = Recognizer(model)
    frames = simulator.perform(script, seed=9, **how).recording
    events = [event for frame in frames for event in recognizer.push(frame)]
    return [event.label for event in events if event.type == "action.start"]


def test_takes_become_models_over_rest_and_on_the_command_line(acted, models, tmp_path):
    served = acted(model="everyday")
    assert record(served, takes=3)["saved"] == ["take-1.skel", "take-2.skel", "take-3.skel"]
    record(served, "none", seconds=4)
    served.http.patch("/teaching/takes/take-2.skel", json={"start": 0.1, "end": 2.8})
    served.actor.close()

    first = train(served)
    assert (first["state"], first["name"], first["extends"]) == ("done", "taught-1", "everyday")
    assert first["examples"] == {"circle": 3}
    assert served.http.get("/model").json()["name"] == "everyday"
    assert fired(load_model("taught-1", models), ["circle", "kick"]) == ["circle", "kick"]

    served.http.put("/model", json={"name": "taught-1"})
    assert base_of_next_training(served) == "everyday", "a deleted take must not live on"

    assert train(served, name="mine", extend=False, either_hand=True)["extends"] is None
    assert fired(load_model("mine", models), ["circle", "kick"], hand="left") == ["circle"]
    assert served.http.post("/teaching/training", json={"name": "Mine"}).status_code == 409

    result = cli("train", progress(served, "folder"), "-o", tmp_path / "again")
    assert result.returncode == 0, result.stderr
    assert fired(load_model(tmp_path / "again"), ["circle"]) == ["circle"]

    served.http.patch("/teaching/gestures/circle", json={"label": "loop"})
    assert base_of_next_training(served) == "everyday", "the old name must not live on"


def test_teaching_again_keeps_the_actions_of_a_base_that_was_replaced(
    serve, puppet, models, everyday
):
    save_model(everyday, models / "base.safetensors")
    about = {"examples": {"circle": 1}, "extends": "base", TAUGHT: True}
    about[BASE_DIGEST] = hashlib.sha256(model_to_bytes(everyday)).hexdigest()
    save_model(replace(everyday, about=about), models / "mine.safetensors")
    served = serve(puppet, model="mine")
    served.daemon.teaching.takes.add("circle", list(scripted.frames(".l.")))
    assert base_of_next_training(served) == "base"
    served.http.put("/models/base", content=(models / "second.safetensors").read_bytes())
    assert base_of_next_training(served) == "mine"


def test_only_the_teacher_is_in_a_take(acted, models):
    served = acted()
    served.actor.cast = {BYSTANDER: standing(1, 1.5), TEACHER: standing()}
    until(lambda: len(served.source()["people"]) == 2)
    record(served)
    assert {frame.ids for frame in read_skel(models / "takes/take-1.skel")} == {(TEACHER,)}

    served.actor.cast = {BYSTANDER: repeating("wave", 1, 1.5), TEACHER: standing()}
    record(served, body=served.source()["people"][1]["body"], seconds=2)
    assert {frame.ids for frame in read_skel(models / "takes/take-2.skel")} == {(BYSTANDER,)}


def test_a_take_is_as_the_recognizer_sees_it_with_a_zone_and_a_mirror(acted):
    following = Following(zone=Zone(-0.5, 0.5, 2, 3), mirror=True)
    served = acted(model="everyday", following=following)
    served.actor.cast = {BYSTANDER: repeating("wave_both", 1, 1.5), TEACHER: standing()}
    record(served)
    taken = poses(served)
    assert abs(taken[:, TORSO, 0]).max() < 0.5
    rise = np.ptp(taken[..., 1], axis=0)
    assert rise[LEFT_WRIST] > 0.3 > rise[RIGHT_WRIST]


def test_a_take_waits_for_somebody_and_is_repeated_if_they_leave(acted):
    served = acted()
    served.actor.cast = {}
    until(lambda: served.source()["scene"] == "empty")
    start_recording(served, seconds=8)
    assert progress(served, "recording")["state"] == "waiting"
    served.actor.cast = {TEACHER: standing()}
    until(lambda: progress(served, "recording")["state"] == "recording")
    served.actor.cast = {}
    until(lambda: "out of view" in progress(served, "recording")["detail"])
    served.actor.cast = {TEACHER + 1: repeating("circle")}
    assert finished(served, "recording")["saved"] == ["take-1.skel"]
    assert served.http.get("/teaching/takes").json()[0]["seconds"] == pytest.approx(8, abs=1)


def test_a_recording_gives_up_on_an_empty_room(serve, puppet, monkeypatch):
    monkeypatch.setattr(session, "WAIT_SECONDS", 0)
    served = serve(puppet)
    start_recording(served)
    puppet.play(" ")
    assert finished(served, "recording")["detail"] == "nobody came into view of puppet"


def test_cancelling_keeps_the_finished_takes(acted, models):
    served = acted()
    start_recording(served, takes=2, seconds=1, pause=30)
    assert served.http.post("/teaching/recording", json={"label": "x"}).status_code == 409
    until(lambda: progress(served, "recording")["saved"])
    served.http.delete("/teaching/recording")
    assert progress(served, "recording")["state"] == "cancelled"
    assert len(read_examples(models / "takes")) == 1


def test_a_training_that_is_cancelled_dies_or_is_refused_says_so(acted):
    served = acted()
    record(served, seconds=1)
    served.http.post("/teaching/training")
    assert served.http.post("/teaching/training").status_code == 409
    served.http.delete("/teaching/training")
    assert progress(served, "training")["state"] == "cancelled"

    others = set(multiprocessing.active_children())
    served.http.post("/teaching/training")
    (child,) = set(multiprocessing.active_children()) - others
    child.kill()
    assert "ended early" in finished(served, "training")["detail"]

    assert "first is not a usable model" in train(served)["detail"]  # its method is a test's
    assert len(served.http.get("/models").json()) == 3


@pytest.mark.skipif(not hasattr(os, "getpriority"), reason="this system has no niceness")
def test_the_trainer_starts_with_the_first_take_at_low_priority_and_ends_with_the_daemon(acted):
    served = acted()
    others = set(multiprocessing.active_children())
    start_recording(served, countdown=30)
    (child,) = set(multiprocessing.active_children()) - others
    until(lambda: os.getpriority(os.PRIO_PROCESS, child.pid) >= 10)
    served.stop()
    assert not child.is_alive()


def test_bad_requests_are_refused_and_touch_nothing(serve, puppet, models):
    served = serve(puppet, Puppet("other"))
    plan = {"label": "wave", "source": "puppet"}
    for change, words in [
        ({"label": "../up"}, "may hold no '/'"),
        ({"label": " "}, "1 to 64 characters"),
        ({"label": "?"}, "cannot name a gesture"),
        ({"seconds": 121}, "seconds"),
        ({"takes": 21}, "takes"),
        ({"countdown": None}, "countdown must be a valid number"),
        ({"source": None}, "one of: puppet, other"),
    ]:
        answer = served.http.post("/teaching/recording", json=plan | change)
        assert (answer.status_code, words in answer.json()["detail"]) == (422, True)
    assert served.http.post("/teaching/training", json={"name": "../up"}).status_code == 422
    assert "no take" in served.http.post("/teaching/training").json()["detail"]
    for method in "GET", "DELETE":
        path = "/teaching/takes/..%2Ffirst.safetensors"
        assert served.http.request(method, path).status_code == 404
    assert served.http.get("/static/dashboard/..%5Cdaemon.py").status_code == 404
    assert sorted(path.stem for path in models.glob("[!.]*")) == [
        "active-daemon",
        "first",
        "second",
    ]


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_commands_in_the_manual_teach_a_gesture(acted):
    served = acted(model="everyday")
    manual = (ROOT / "docs/rest.md").read_text("utf-8").partition("## Teaching")[2]
    for line in re.findall(r"^curl .*", manual, re.MULTILINE):
        command = shlex.split(line.replace("localhost:8000", served.url), comments=True)
        subprocess.run([*command, "-fsS", "--noproxy", "*"], check=True)
        for job in "recording", "training":
            if progress(served, job):
                finished(served, job)
    assert "circle" in served.http.get("/model").json()["labels"]

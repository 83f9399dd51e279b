"""Review, over REST and in a real browser. The people are real ones where the data is present."""

import tempfile
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from recognizer.service.teaching import sightings
from skeleton_drivers import STANDARD, Frame, read_skel
from skeleton_drivers.files.writing import write_skel
from tests.dashboard.actor import BYSTANDER, TEACHER
from tests.dashboard.movements import PEOPLE, RATE
from tests.dashboard.pages import COMPILING_MS, MARKUP, button, go
from tests.service.rig import until


def visit(path):
    """Beside a bystander, somebody kicks, leaves, returns and draws. Gives when that starts."""
    rest = [*islice(PEOPLE.standing(), 2 * RATE)]
    before = [*rest, *PEOPLE.performances("kick")[0], *rest, *[None] * 2 * RATE, *rest]
    own = [*before, *PEOPLE.performances("circle")[0], *rest]
    frames = []
    for index, (pose, other) in enumerate(zip(own, PEOPLE.bystanding(1.2, 2), strict=False)):
        poses = {BYSTANDER: other} | ({} if pose is None else {TEACHER: pose})
        frames.append(Frame(index / RATE, STANDARD, (*poses,), np.array([*poses.values()])))
    write_skel(path, frames)
    return round(len(before) / RATE, 1)


def played(served, puppet, script):
    puppet.play(script)
    until(lambda: served.source()["frames"] == puppet.time * RATE)


def opened(served, **wanted):
    return served.http.post("/reviews/recent", json=wanted)


def test_a_recording_is_corrected_and_one_press_makes_the_model_right(
    page, serve, puppet, tmp_path
):
    served = serve(puppet, model="everyday")
    drawn = visit(tmp_path / "visit.skel")
    page.goto(f"{served.url}/#review")
    page.set_input_files("#review-file", tmp_path / "visit.skel")
    expect(page.locator("#bars .posture").first).to_have_text(
        "standing · Person 1", timeout=COMPILING_MS
    )
    page.locator("#bars button", has_text="kick").click()
    expect(page.locator("#review-stage .tag.acting")).to_have_text("Person 2kick")
    button(page, "Nothing happened").click()
    expect(page.locator("#bars .overruled")).to_have_text("kick")

    page.get_by_role("slider", name="Position").fill(f"{drawn:g}")
    page.locator("#review-stage .tag", has_text="Person 3").click()
    button(page, "Add a missed action").click()
    page.keyboard.type(MARKUP)
    handle = page.locator("#draft [data-end=end]")
    handle.hover()
    page.mouse.down()
    page.mouse.move(handle.bounding_box()["x"] + 90, handle.bounding_box()["y"] + 10)
    page.mouse.up()
    assert float(page.get_by_label("To (s)").input_value()) > drawn + 2.5
    button(page, "Save").click()
    expect(page.locator("#bars .corrected")).to_have_text(["nothing", MARKUP])

    page.reload()
    button(page, "Train on 2 corrections").dblclick(delay=100)
    expect(page.locator("#review-result")).to_contain_text("2 of 2", timeout=COMPILING_MS)
    assert MARKUP in served.daemon.engine.model.labels
    expect(page.locator("#bars .action", has_text=MARKUP)).to_have_count(1)
    expect(page.locator("#bars .action", has_text="kick")).to_have_count(0)
    assert page.locator("main img").count() == 0


def test_that_was_wrong_stores_nothing_until_a_correction_is_saved(page, serve, puppet, models):
    served = serve(puppet)
    page.goto(served.url)
    played(served, puppet, "." * 20 + "ll" + "." * 20)
    button(page, "That was wrong").click()
    expect(page.get_by_label("What it really was")).to_have_value("left")
    assert not (models / "takes").exists()
    page.get_by_label("What it really was").fill("Right")
    page.keyboard.press("Enter")
    expect(page.locator("#bars .corrected")).to_have_text("right")
    (take,) = served.daemon.teaching.takes.listing()
    assert 1 < take.seconds < 2.5

    page.locator("#review-events .overruled").click()
    button(page, "Undo the correction").click()
    expect(page.locator("#bars .corrected")).to_have_count(0)
    assert served.daemon.teaching.takes.listing() == []
    go(page, "Live")
    button(page, "It missed something").click()
    expect(page.locator("#review-time")).to_have_text("0:15.9 / 0:20")

    served.daemon.teaching.reviews.close()
    page.reload()
    expect(page.locator("#review-problem")).to_contain_text("no longer holds that review")


def test_a_file_that_is_no_recording_is_explained_and_not_kept(
    page, serve, puppet, tmp_path, monkeypatch
):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    (tmp_path / "my notes.csv").write_text("1,2,3\n")
    page.goto(f"{serve(puppet, model='everyday').url}/#review")
    page.set_input_files("#review-file", tmp_path / "my notes.csv")
    expect(page.locator("#review-problem")).to_contain_text("notes.csv is not a recording")
    expect(button(page, "Read it again")).to_be_visible()
    until(lambda: not any(scratch.iterdir()))


def test_a_correction_holds_one_person_and_stops_at_their_other_actions(serve, puppet, models):
    served = serve(puppet)
    puppet.play("....ll..rr....", places=(0, 1))
    until(lambda: served.source()["frames"] == 7 * RATE)
    review = opened(served, source="puppet").json()
    left, right = (each for each in review["timeline"]["actions"] if each["body"] == 2)
    path = f"/reviews/{review['id']}/corrections"
    wanted = {"body": 2, "label": "none", "start": right["start"], "end": right["end"]}
    served.http.post(path, json=wanted | {"label": "first thought"})
    take = served.http.post(path, json=wanted).json()["take"]
    assert [each["name"] for each in served.http.get("/teaching/takes").json()] == [take]
    frames = [*read_skel(Path(models, "takes", take))]
    assert {frame.ids for frame in frames} == {(2,)}
    assert frames[-1].time - frames[0].time <= right["end"] + 1.5 - left["end"] + 0.01

    for change, words in [
        ({"body": 9}, "no body 9"),
        ({"end": 99}, "within the recording"),
        ({"end": right["start"] + 0.1}, "lasts 0.3 to 120 s"),
        ({"label": "a/b"}, "may hold no '/'"),
    ]:
        answer = served.http.post(path, json=wanted | change)
        assert (answer.status_code, words in answer.json()["detail"]) == (422, True), answer.text
    assert len(served.http.get("/teaching/takes").json()) == 1


@pytest.mark.parametrize(("limit", "value"), [("MOST_POSES", 30), ("KEPT_SECONDS", 0)])
def test_old_frames_are_forgotten(serve, puppet, monkeypatch, limit, value):
    monkeypatch.setattr(sightings, limit, value)
    served = serve(puppet)
    played(served, puppet, ".l......")
    assert "frames are gone" in opened(served, action=1).json()["detail"]
    assert [opened(served, action=2).status_code, opened(served).status_code] == [404, 422]

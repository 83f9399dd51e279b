"""The dashboard in a real browser."""

import re
import socket
import sys
from contextlib import closing
from itertools import repeat
from pathlib import Path

import pytest
from playwright.sync_api import expect

from recognizer import save_model
from recognizer.service.inputs.playlist import Playlist
from skeleton_drivers.files import read_examples
from tests.dashboard.actor import BYSTANDER, TEACHER, Actor, standing
from tests.dashboard.pages import COMPILING_MS, MARKUP, button, go
from tests.service import rig, scripted
from tests.service.rig import until


@pytest.fixture
def relaunch(address, stack, tmp_path, tmp_path_factory):
    """Starts the real command, each time on the same ports and the same models folder."""
    with socket.create_server(("127.0.0.1", 0)) as taken:
        http = f"127.0.0.1:{taken.getsockname()[1]}"
    options = "--publish", "tcp://127.0.0.1:0", "--http", http, "--models-dir", tmp_path / "own"

    def start():
        process = rig.Process(["serve", address, *options], tmp_path_factory.mktemp("process"))
        return stack.enter_context(closing(process))

    return start


def children(process):
    tasks = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [pid for path in tasks for pid in path.read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_a_gesture_is_taught_from_the_keyboard_and_survives_a_kill(
    page, relaunch, address, stack, tmp_path
):
    served = relaunch()
    actor = stack.enter_context(closing(Actor(address, served.url)))
    actor.cast = {BYSTANDER: standing(1, 1.8), TEACHER: standing()}
    page.goto(served.url)
    page.get_by_role("link", name="Teach").press("Enter")
    expect(page.get_by_label("Who is teaching")).to_be_visible()
    expect(button(page, "Train")).to_be_disabled()
    page.get_by_label("Name", exact=True).fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator("#prompter")).to_be_visible()
    expect(button(page, "Train")).to_be_focused()
    expect(page.locator("#takes h3")).to_have_text([f"{MARKUP}3 takes", "Idle time1 take"])

    page.keyboard.press("Enter")
    until(lambda: served.http.get("/teaching").json()["training"])
    trainers = children(served.process)
    assert trainers or sys.platform != "linux"
    served.kill()
    until(lambda: not any(map(is_running, trainers)))
    expect(page.locator("#link")).to_have_text("Reconnecting")
    examples = read_examples(tmp_path / "own/takes")
    assert [example.label for example in examples] == [MARKUP] * 3 + ["none"]
    assert {body for example in examples for body in example.recording.ids} == {TEACHER}
    assert [path.name for path in (tmp_path / "own").rglob(".*")] == [".locks"]

    served = relaunch()
    expect(page.locator("#link")).to_have_text("Connected")
    page.get_by_label("Countdown").fill("30")
    button(page, "Record idle time").press("Enter")
    expect(page.locator("#prompter")).to_be_visible()
    served.kill()
    expect(page.locator("#prompter-detail")).to_contain_text("The daemon does not answer")
    served = relaunch()
    expect(page.locator("#prompter-detail")).to_contain_text("The daemon was restarted")
    page.keyboard.press("Escape")
    expect(page.locator("#takes li")).to_have_count(4)
    button(page, "Train").press("Enter")
    expect(page.locator("#training-progress")).to_be_visible()
    expect(button(page, "Use this model")).to_be_focused(timeout=COMPILING_MS)
    expect(page.locator("#result")).to_contain_text(f"{MARKUP} from 3 takes, on top of everyday")
    page.keyboard.press("Enter")
    expect(page.locator("#active-model")).to_contain_text("taught-")
    actor.perform("circle")
    expect(page.locator("#log")).to_contain_text(MARKUP)
    expect(page.locator("#counts")).to_contain_text(f"{MARKUP}1")
    expect(page.locator("#scores")).to_contain_text(MARKUP)
    go(page, "Models")
    expect(page.locator("#models")).to_contain_text(MARKUP)
    assert page.locator("main img, dialog img").count() == 0


def test_takes_are_stopped_played_trimmed_and_deleted_and_warnings_show(page, acted):
    served = acted(model="everyday")
    takes = served.daemon.teaching.takes
    for script in "l" * 20, ".l", ".l", ".l":
        takes.add("hand", list(scripted.frames(script)))
    page.goto(f"{served.url}/#teach")
    page.get_by_label("Name", exact=True).fill("a/b")
    button(page, "Start recording").click()
    expect(page.locator("#notice")).to_contain_text("may hold no '/'")

    page.get_by_label("Countdown").fill("")
    button(page, "Record idle time").click()
    expect(page.get_by_label("Countdown")).to_be_focused()
    page.get_by_label("Countdown").fill("30")
    button(page, "Record idle time").click()
    expect(page.locator("#prompter-cue")).to_have_text(re.compile(r"^\d+$"))
    assert page.locator("#prompter-cue").bounding_box()["height"] > 250
    page.keyboard.press("Escape")
    expect(page.locator("#prompter")).to_be_hidden()
    assert served.http.get("/teaching").json()["recording"]["state"] == "cancelled"
    served.actor.close()

    page.get_by_label("Start afresh").check()
    page.get_by_label("Either hand counts").check()
    page.get_by_label("Model name").fill("hands")
    button(page, "Train").click()
    expect(page.locator("#warnings")).to_contain_text("take-1.skel lasts", timeout=COMPILING_MS)
    model = served.daemon.models.load("hands").model
    assert (model.labels, model.about["either_hand"]) == (("hand",), True)

    page.get_by_role("button", name="take-1").click()
    expect(page.locator("#editor-now")).not_to_have_text("0.00 s")
    page.get_by_role("slider", name="Start").press("ArrowRight")
    page.get_by_role("slider", name="End").fill("2")
    button(page, "Save trim").click()
    expect(page.get_by_role("button", name="take-1")).to_contain_text("of 10.0 s")
    assert (takes.listing()[0].start, takes.listing()[0].end) == (0.05, 2)

    page.get_by_role("button", name="take-2").click()
    button(page.locator("#editor"), "Delete").click()
    button(page.locator("#question"), "Delete").click()
    expect(page.locator("#takes li")).to_have_count(3)
    assert not (takes.folder / "take-2.skel").exists()


def test_a_dead_sensor_an_empty_room_and_nothing_known_differ(page, acted):
    served = acted()
    page.goto(served.url)
    stage, sources = page.locator("#live-stage"), page.locator("#sources")
    expect(stage.locator(".tag")).to_have_text("Person 1nothing known")
    expect(sources).to_contain_text(re.compile(r"running[\d.]+frames/s[\d.]+ ms"))

    served.actor.cast = {TEACHER: standing(), BYSTANDER: repeat(scripted.pose("l", 1))}
    expect(stage.locator(".tag.acting")).to_have_text("Person 2left")
    stage.locator(".tag.acting").press("Enter")
    expect(page.locator("#scores .acting")).to_have_text("left0.80")
    expect(page.locator("#counts")).to_have_text("left1")

    served.actor.cast = {}
    expect(stage.locator(".scene")).to_contain_text("Nobody here")
    expect(page.locator("#log")).to_contain_text("Person 2 · 80% · lost from view")
    served.actor.sending = False
    expect(stage.locator(".scene.bad")).to_contain_text("The sensor has stopped")
    expect(sources).to_contain_text("lost")


def test_models_are_uploaded_used_rolled_back_downloaded_and_deleted(page, serve, puppet, tmp_path):
    served = serve(puppet)
    page.goto(f"{served.url}/#models")
    upload = tmp_path / "mine (1).safetensors"
    upload.write_text("no model")
    page.set_input_files("#upload-file", upload)
    button(page, "Upload").click()
    expect(page.locator("#notice")).to_contain_text("not a usable model")
    button(page, "Cancel").click()
    save_model(scripted.model(labels=(MARKUP, "__proto__")), upload)
    page.set_input_files("#upload-file", upload)
    button(page, "Upload").click()
    button(page, "Use mine 1").click()
    expect(page.locator("#thresholds bdi")).to_have_text([MARKUP, "__proto__"])
    with page.expect_download() as download:
        button(page, "Download mine 1").click()
    assert download.value.path().read_bytes() == upload.read_bytes()

    button(page, "Roll back to first").dblclick(delay=100)
    expect(page.locator("#active-model")).to_have_text("first")
    button(page, "Delete mine 1").click()
    button(page, "Delete").click()
    expect(page.locator("#models h3 bdi")).to_have_text(["everyday", "first", "second"])
    expect(page.locator("#roll-back")).to_be_hidden()

    page.get_by_role("slider", name="Sensitivity").press("End")
    expect(page.locator("#thresholds li").first).to_have_text("left0.20")
    served.http.put("/sensitivity", json={"sensitivity": 0.25})
    expect(page.get_by_role("slider", name="Sensitivity")).to_have_value("0.25")


def test_the_model_shown_as_active_is_the_one_that_runs(page, serve, puppet, models, tmp_path):
    given = tmp_path / "given.safetensors"
    save_model(scripted.model(labels=("a", "b")), given)
    served = serve(puppet, model=str(given))
    page.goto(f"{served.url}/#models")
    active = page.locator("#models > li").filter(has=page.locator(".badge:visible"))
    expect(active).to_contain_text("Not in the models folder")

    served.http.put("/model", json={"name": "first"})  # as from another window
    served.http.put("/models/first", content=(models / "second.safetensors").read_bytes())
    expect(page.locator("#models h3 bdi", has_text="first")).to_have_count(2)
    expect(active.locator(".chips li")).to_have_text(["left", "right"])

    for name, verb in ("other", "Upload"), ("second", "Replace"):
        page.set_input_files("#upload-file", given)
        page.get_by_role("textbox", name="Name of the model").fill(name)
        button(page, verb).click()
        expect(page.locator("#notice")).to_have_text(f"Uploaded {name}")
    button(page, "Use other").click()
    expect(page.locator("#active-model")).to_have_text("other")
    page.set_input_files("#upload-file", models / "first.safetensors")
    page.get_by_role("textbox", name="Name of the model").fill("other")
    button(page, "Replace and use").click()
    expect(active.locator(".chips li")).to_have_text(["port", "starboard"])
    assert served.daemon.engine.model.labels == ("port", "starboard")


def test_a_replay_is_steered_and_a_seek_ends_the_open_action(page, serve, tmp_path):
    served = serve(Playlist([scripted.recording(tmp_path / "a.skel", "l" * 400 + "." * 200)]))
    page.goto(served.url)
    expect(page.locator("#log .acting")).to_contain_text("left")
    button(page, "Pause").dblclick(delay=100)
    expect(button(page, "Play")).to_be_visible()
    page.get_by_role("slider", name="Position").fill("250")
    expect(page.locator("#log")).to_contain_text("stopped")
    page.get_by_role("combobox", name="Speed").select_option("4×")
    page.get_by_label("Loop").click()
    until(lambda: served.source()["replay"]["loop"] and served.source()["replay"]["speed"] == 4)
    assert served.source()["replay"]["paused"]
    expect(page.locator("#replay-time")).to_have_text("4:10 / 4:59")


def test_a_drag_to_the_end_is_one_seek_and_leaves_a_way_back(page, serve, tmp_path):
    path = scripted.recording(tmp_path / "a.skel", "." * 130 + "ll" + "." * 68)
    served = serve(Playlist([path]), until_played=True)
    page.goto(served.url)
    button(page, "Pause").click()
    bar = page.get_by_role("slider", name="Position").bounding_box()
    page.mouse.move(bar["x"] + 10, bar["y"] + 10)
    page.mouse.down()
    page.mouse.move(bar["x"] + bar["width"] + 20, bar["y"] + 10, steps=20)
    page.mouse.up()
    scene = page.locator("#live-stage .scene")
    expect(scene).to_contain_text("End of the recording")
    assert len(served.http.get("/replay/passes").json()) == 2

    button(page, "Play again").click()
    expect(scene).to_be_hidden()
    page.get_by_role("combobox", name="Speed").select_option("Max")
    expect(scene).to_contain_text("End of the recording")
    place = page.locator("#log li", has=page.locator("bdi")).locator(".place")
    expect(place).to_have_text(re.compile("1:0[45]"))
    place.click()
    expect(page.locator("#log bdi")).to_have_text(["left", "left"])


def test_a_replay_that_waits_and_one_that_has_ended_say_so(page, serve, tmp_path):
    path = scripted.recording(tmp_path / "a.skel", "..")
    served = serve(Playlist([path]), until_played=True, wait_for_subscriber=True)
    page.goto(served.url)
    scene = page.locator("#live-stage .scene")
    expect(scene).to_contain_text("Waiting for a subscriber")
    served.subscribe("action/")
    expect(scene).to_contain_text("The daemon has ended with it")


def test_the_page_asks_for_the_token_and_then_hears_the_sockets(page, serve, puppet):
    served = serve(puppet, token="a good token")
    policy = page.goto(served.url).headers["content-security-policy"]
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy
    page.get_by_label("Token", exact=True).fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That token was refused")).to_be_visible()
    page.get_by_label("Token", exact=True).fill("a good token")
    page.keyboard.press("Enter")
    puppet.play(".l.")
    expect(page.locator("#log")).to_contain_text("left")
    page.reload()
    expect(page.locator("#scores li")).to_have_count(2)


@pytest.mark.parametrize(("width", "scheme"), [(360, "dark"), (920, "light")])
def test_every_page_fits_the_screen_even_with_the_longest_label(page, acted, models, width, scheme):
    save_model(scripted.model(labels=("W" * 64, "b")), models / f"{'W' * 64}.safetensors")
    served = acted(model="W" * 64)
    served.actor.cast = {TEACHER: repeat(scripted.pose("l"))}
    served.daemon.teaching.takes.add("W" * 64, list(scripted.frames(".l")))
    page.set_viewport_size({"width": width, "height": 700})
    page.emulate_media(color_scheme=scheme)
    page.goto(served.url)
    for name, content in ("Live", "#scores"), ("Teach", "#takes"), ("Models", "#models"):
        go(page, name)
        expect(page.locator(content)).to_contain_text("W" * 64)
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.locator(content).bounding_box()["width"] > 280
    go(page, "Live")
    button(page, "That was wrong").first.click()
    expect(page.locator("#review-events")).to_contain_text("W" * 64)
    assert page.evaluate("document.documentElement.scrollWidth") == width

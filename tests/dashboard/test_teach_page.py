"""Who is recorded, in a real browser. The people are real ones where the data is present."""

import pytest
from playwright.sync_api import expect

from recognizer.service.teaching import session
from skeleton_drivers import read_skel
from tests.dashboard.actor import BYSTANDER, TEACHER
from tests.dashboard.movements import PEOPLE
from tests.dashboard.pages import button
from tests.service import scripted
from tests.service.rig import until


@pytest.fixture
def served(page, acted):
    """With a teacher, who is person 1, and a still bystander nearer to the sensor."""
    served = acted(PEOPLE)
    show(served, {TEACHER: PEOPLE.standing()})
    page.goto(f"{served.url}/#teach")
    page.get_by_label("Name", exact=True).fill("cross")
    page.get_by_label("Takes", exact=True).fill("1")
    return served


def show(served, others):
    """The bystander and `others`."""
    served.actor.cast = {BYSTANDER: PEOPLE.bystanding(1, 1.9)} | others
    until(lambda: len(served.source()["people"]) == 1 + len(others))


def recorded(served):
    """Each take's label, and the sensor's id of whom it holds."""
    takes = served.daemon.teaching.takes
    return [
        (take.label, *{body for frame in read_skel(takes.folder / take.name) for body in frame.ids})
        for take in takes.listing()
    ]


def test_idle_time_is_of_whoever_walks_in_behind_a_bystander(page, served):
    show(served, {})
    page.get_by_label("Countdown").fill("15")
    button(page, "Record idle time").click()
    expect(page.locator("#prompter-hint")).to_have_text("Do what it should ignore")
    show(served, {TEACHER: PEOPLE.repeating("wave")})
    expect(page.locator("#prompter .tag")).to_contain_text("Person 3Recording")
    until(lambda: recorded(served))
    assert recorded(served) == [("none", TEACHER)]


def test_a_chosen_teacher_leaves_and_returns_and_a_reload_skips_nothing(page, served):
    who = page.get_by_label("Who is teaching")
    who.select_option("Person 1")
    show(served, {})
    expect(who).to_contain_text("Person 1, or whoever comes in next")
    button(page, "Start recording").dblclick(delay=100)
    expect(page.locator("#prompter-hint")).to_have_text("Step into view")
    page.reload()
    expect(page.locator("#prompter-hint")).to_have_text("Step into view")
    served.actor.cast = {
        BYSTANDER: PEOPLE.repeating("wave", 1, 1.9),
        TEACHER: PEOPLE.standing(),
    }
    expect(button(page, "Train")).to_be_focused()
    assert recorded(served) == [("cross", TEACHER), ("none", TEACHER)]


def test_the_takes_are_claimed_from_the_floor_and_one_without_movement_is_repeated(page, served):
    served.actor.gesture = None
    page.get_by_label("Who is teaching").select_option("Person 2")
    page.get_by_label("Countdown").fill("8")
    button(page, "Start recording").click()
    expect(page.locator("#prompter-detail")).to_contain_text("Person 2 never moved")
    expect(page.locator("#prompter-claim")).to_contain_text("Not you? Hold a hand above your head")
    show(served, {TEACHER: PEOPLE.claiming()})
    expect(page.locator("#prompter .tag")).to_have_text("Person 1Recording")
    show(served, {TEACHER: PEOPLE.repeating("circle")})
    until(lambda: recorded(served))
    assert recorded(served)[0] == ("cross", TEACHER)


def test_a_lost_sensor_is_explained(page, served, monkeypatch):
    page.get_by_label("Countdown").fill("30")
    button(page, "Start recording").click()
    expect(page.locator("#prompter-claim")).to_contain_text("Whoever moves is recorded")
    monkeypatch.setattr(session, "STALL_SECONDS", 0.5)
    served.actor.sending = False
    expect(page.locator("#prompter-detail")).to_have_text("The sensor sends no frames")


def test_a_gesture_is_renamed_and_removed(page, serve, puppet):
    served = serve(puppet)
    for label in "swpie", "swpie", "other":
        served.daemon.teaching.takes.add(label, list(scripted.frames(".l")))
    page.goto(f"{served.url}/#teach")
    button(page, "Rename swpie").click()
    page.keyboard.type("swipe\n")
    expect(page.locator("#takes h3")).to_have_text(["swipe2 takes", "other1 take"])
    button(page, "Remove other").dblclick(delay=100)
    button(page.locator("#question"), "Delete").click()
    expect(page.locator("#takes h3")).to_have_text(["swipe2 takes"])

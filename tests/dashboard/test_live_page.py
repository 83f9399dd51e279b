"""The live page in a real browser: its readings, and several people and sources."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from recognizer import save_model
from recognizer.service.inputs.feed import Feed
from tests.dashboard.pages import button
from tests.service import scripted
from tests.service.rig import Puppet

THREE_METRES = 70  # pixels of type, whose capitals span 15 minutes of arc on a 96 dpi screen
BOXES = "all => all.map(each => each.getBoundingClientRect().toJSON())"
CONTRAST = """badge => {
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    const luminance = (colour) => {
        pen.fillStyle = colour;
        pen.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data]
            .map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    return ["", "good", "warn", "bad"].map((tone) => {
        badge.className = `badge ${tone}`;
        const style = getComputedStyle(badge);
        luminance(getComputedStyle(badge.closest("button")).backgroundColor);
        const ratio = luminance(style.backgroundColor) / luminance(style.color);
        return Math.max(ratio, 1 / ratio);
    });
}"""


@pytest.fixture(autouse=True)
def frozen(monkeypatch):
    """People stay as they were when a puppet's frames run out."""
    monkeypatch.setattr(Feed, "silent", False)


def test_posture_count_progress_and_form_are_large_and_end_with_the_daemon(page, serve, puppet):
    served = serve(puppet)
    page.goto(served.url)
    puppet.play("..ll..ll..ll")
    readings = {"posture": "standing", "label": "left", "count": "3"}
    readings |= {"match": "75%", "extent": "150%"}
    button(page, "Large view").click()
    for name, text in readings.items():
        reading = page.locator(f"#coach-{name}")
        expect(reading).to_have_text(text)
        assert reading.evaluate("it => parseFloat(getComputedStyle(it).fontSize)") > THREE_METRES
    expect(page.locator("#coach-progress")).to_have_js_property("value", scripted.PROGRESS)
    page.keyboard.press("Escape")

    expect(page.locator("#log .acting")).to_contain_text("now")
    page.route("**/status", lambda route: route.abort())
    expect(page.locator("#log li").first).to_contain_text("end unknown")
    expect(page.locator("#live-page .acting")).to_have_count(0)
    expect(page.locator("#coach-count")).to_have_text("–")
    page.unroute("**/status")
    expect(page.locator("#log .acting")).to_contain_text("now")


@pytest.mark.parametrize(("width", "height", "count"), [(360, 700, 6), (960, 650, 12)])
def test_no_tag_covers_another(page, serve, puppet, models, width, height, count):
    save_model(scripted.model(labels=("wave_both", "b")), models / "waves.safetensors")
    served = serve(puppet, model="waves")
    page.set_viewport_size({"width": width, "height": height})
    page.goto(served.url)
    puppet.play("l", places=[0.25 * place for place in range(count)])
    tags = page.locator("#live-stage .tag.acting:visible")
    expect(tags).to_have_count(count)
    for a, b in combinations(tags.evaluate_all(BOXES), 2):
        across = a["right"] <= b["left"] or b["right"] <= a["left"]
        assert across or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
    assert page.locator("#live-stage").bounding_box()["height"] > 300


def test_of_many_sources_only_the_watched_one_is_logged(page, serve):
    puppets = [Puppet(f"room {number}") for number in range(5)]
    page.goto(serve(*puppets).url)
    puppets[1].play(".r.")
    expect(page.locator("#counts")).to_have_text("right1")
    puppets[0].play(".l.")
    expect(page.locator("#log bdi")).to_have_text(["left"])


def test_sources_are_named_in_full_with_badges_that_can_be_read(page, serve):
    names = [f"tcp://sensors.living-room.example.org:555{number}" for number in (7, 8)]
    first, second = map(Puppet, names)
    page.goto(serve(first, second).url)
    second.play("r")
    expect(page.locator("#live-stage .source-name")).to_have_text(names[0])
    page.get_by_role("button", name=names[1]).click()
    expect(page.locator("#live-stage .source-name")).to_have_text(names[1])
    expect(page.locator("#live-stage .tag")).to_contain_text("right")
    assert page.locator("#sources bdi").first.evaluate("it => it.scrollWidth <= it.clientWidth")
    for scheme in "light", "dark":
        page.emulate_media(color_scheme=scheme)
        assert min(page.locator("#sources .badge").first.evaluate(CONTRAST)) >= 4.5

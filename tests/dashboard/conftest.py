import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

from skeleton_drivers import open_source
from tests.dashboard.actor import Actor
from tests.dashboard.movements import SIMULATED
from tests.service import rig
from tests.service.conftest import address, models, puppet, serve, stack  # noqa: F401

_FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=rig.PATIENCE * 1000)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=_FLAGS.split())
        with closing(launched):
            yield launched


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, breaks the page's policy or asks another host."""
    faults = []
    with browser.new_context(viewport={"width": 1200, "height": 760}) as context:
        page = context.new_page()
        page.set_default_timeout(rig.PATIENCE * 1000)
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
        yield page
    assert faults == []


@pytest.fixture
def acted(serve, address, stack):  # noqa: F811
    """Starts a daemon on a thread, with an `actor` in front of it."""

    def start(people=SIMULATED, **settings):
        served = serve(open_source(address), **settings)
        served.actor = stack.enter_context(closing(Actor(address, served.url, people)))
        rig.until(lambda: served.source()["people"])
        return served

    return start

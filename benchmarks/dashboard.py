"""Times the dashboard in Chromium: a review of an hour, and the live page among 240 people.

python -m benchmarks.dashboard [review] [live]
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.common import examples, table
from benchmarks.speed.load import ACTIONS, RATE, Daemon, helpers, run_trial, serving
from skeleton_drivers import Frame
from skeleton_drivers.files.writing import write_skel

HOUR = 3600
SEEKS = 20
WATCHED_SECONDS = 12.0

# Each gives the milliseconds until the browser has painted the result.
_PAINTED = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"
_SEEK = f"""async (time) => {{
    const [began, bar] = [performance.now(), document.getElementById("review-position")];
    bar.value = time;
    bar.dispatchEvent(new Event("input"));
    do {{ {_PAINTED} }} while (document.getElementById("review-stage").ariaBusy === "true");
    return performance.now() - began;
}}"""
_ZOOM = f"""async (seconds) => {{
    const [began, zoom] = [performance.now(), document.getElementById("review-zoom")];
    zoom.value = seconds;
    zoom.dispatchEvent(new Event("change"));
    {_PAINTED}
    return performance.now() - began;
}}"""
_COUNT = """(id) => {
    const stage = document.getElementById(id);
    const pen = stage.querySelector("canvas").getContext("2d");
    window.drawn = [];
    pen.reset = () => {
        if (stage.querySelector(".tag")) drawn.push(performance.now());
        CanvasRenderingContext2D.prototype.reset.call(pen);
    };
}"""
_RATE = "1000 * (drawn.length - 1) / (drawn.at(-1) - drawn[0])"


@contextmanager
def _page(daemon: Daemon, name: str) -> Iterator[Page]:
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        with playwright.chromium.launch(executable_path=path, args=["--disable-gpu"]) as browser:
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.set_default_timeout(300_000)
            page.goto(f"http://{daemon.http}/#{name}")
            page.get_by_text("Connected").wait_for()
            page.evaluate(_COUNT, f"{name}-stage")
            yield page


def _hour(path: Path, people: int) -> None:
    """UTKinect's streams one after another, with each person at another point in them."""
    streams = [example.recording for example in examples("utkinect")]
    joints = np.concatenate([stream.joints for stream in streams])
    places = [np.float32([1.2 * person, 0, 0]) for person in range(people)]
    tracks = [cycle(np.roll(joints, 2500 * at, 0) + place) for at, place in enumerate(places)]
    poses = islice(zip(*tracks, strict=True), HOUR * RATE)
    layout, ids = streams[0].layout, tuple(range(people))
    write_skel(
        path, [Frame(at / RATE, layout, ids, np.array(each)) for at, each in enumerate(poses)]
    )


def _review(people: int) -> list[object]:
    with tempfile.TemporaryDirectory() as folder, serving(1, "everyday") as daemon:
        _hour(path := Path(folder, "hour.skel"), people)
        with _page(daemon, "review") as page:
            began = perf_counter()
            page.set_input_files("#review-file", path)
            page.wait_for_selector("#review-stage[aria-busy=false]")
            opening = perf_counter() - began
            events = page.locator("#review-range").inner_text().split()[-1]
            times = np.random.default_rng(0).uniform(0, HOUR - 60, SEEKS).tolist()
            seeks = [page.evaluate(_SEEK, time) for time in times]
            zooms = [page.evaluate(_ZOOM, span) for span in ("Infinity", "30") * 3]
            page.get_by_role("button", name="Play", exact=True).click()
            page.evaluate("drawn = []")
            time.sleep(WATCHED_SECONDS / 2)
            rate = page.evaluate(_RATE)
    seek = f"{median(seeks):.0f} ({max(seeks):.0f})"
    return [people, events, f"{opening:.1f}", seek, f"{median(zooms[::2]):.0f}", f"{rate:.0f}"]


def _live() -> Iterator[list[object]]:
    with helpers() as pool:
        for sources, people in (40, 6), (4, 60):
            with serving(sources, "everyday") as daemon:
                trial = partial(run_trial, pool, daemon, sources, people, ACTIONS)
                alone = trial(seconds=WATCHED_SECONDS)
                with _page(daemon, "live") as page:
                    watched = trial(seconds=WATCHED_SECONDS)
                    rate = page.evaluate(_RATE)
            figures = rate, alone.cpu_percent, watched.cpu_percent, watched.dropped
            yield [f"{sources} of {people}", *(f"{figure:.0f}" for figure in figures)]


def main(parts: list[str]) -> None:
    if "review" in parts:
        headings = ["People", "Events", "Open, s", "Seek, ms: median (worst)"]
        headings += ["Draw the whole hour, ms", "Playing, frames/s"]
        table("An hour under review", headings, map(_review, (1, 6)))
    if "live" in parts:
        headings = ["Sensors and people", "Page, frames/s", "Daemon unwatched, % of a core"]
        table("240 people", [*headings, "Watched", "Frames dropped"], _live())


if __name__ == "__main__":
    main(sys.argv[1:] or ["review", "live"])

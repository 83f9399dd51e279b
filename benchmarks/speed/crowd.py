"""Finds how many people one daemon can follow, and what is left of their events past that."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from typing import Any

from benchmarks.speed.load import (
    ACTIONS,
    RATE,
    SENSOR,
    frames_of,
    helpers,
    run_trial,
    serving,
)
from benchmarks.speed.rows import Row, spread
from recognizer import load_model
from recognizer.archive import events_in
from recognizer.service.messages import Stamper
from recognizer.training.scoring import EventScore, match
from skeleton_drivers import Span

SECONDS = 15.0
TARGET, MORE = 167, 33  # sensors
_EARLY = 0.5  # seconds by which a start may come before the one that it stands for
_LATE = 1.0  # and more, by which it may come after
_CHECKED = 4  # one sensor in so many


def _starts(messages: Iterable[dict[str, Any]]) -> dict[int, list[tuple[str, float]]]:
    """Those of one sensor, for each place in its frames. People enter in the order of those."""
    places: dict[int, int] = {}
    starts = defaultdict(list)
    for message in messages:
        if message["type"] == "body.enter":
            places[message["body"]] = len(places) % SENSOR
        elif message["type"] == "action.start":
            starts[places[message["body"]]].append((message["label"], message["time"]))
    return starts


def _agreement(messages: list[dict[str, Any]], sources: list[str], name: str) -> list[EventScore]:
    """Of the daemon's starts with those that all frames give: strictly, and allowing `_LATE`."""
    model, outcomes = load_model(name), {0: [], _LATE: []}
    for number in range(0, len(sources), _CHECKED):
        told = _starts(each for each in messages if each["source"] == sources[number])
        events = events_in(frames_of(number, SENSOR, SECONDS), model)
        due = _starts(Stamper().message(event).fields for event in events)
        for place, late in product(range(SENSOR), outcomes):
            spans = [Span(label, time - _EARLY, time + late) for label, time in due[place]]
            outcomes[late] += match(told[place], spans)
    return [*map(EventScore.of, outcomes.values())]


def _rows(pool: ProcessPoolExecutor, model: str, sensors: int) -> tuple[list[Row], bool]:
    """With whether every frame was taken."""
    with serving(sensors, model) as daemon:
        trial = run_trial(pool, daemon, sensors, SENSOR, ACTIONS, seconds=SECONDS)
        memory = daemon.metric("process_resident_memory_bytes") / 1e6
    people = f"{sensors * SENSOR:,} people"
    score, lenient = _agreement(trial.messages, daemon.sources, model)
    entered = sum(message["type"] == "body.enter" for message in trial.messages)
    return [
        Row(f"{people}: dropped", "% of frames", 100 * trial.dropped / (sensors * RATE * SECONDS)),
        Row(f"{people}: lost on the way", "people", entered - sensors * SENSOR),
        Row(
            f"{people}: event F1 against every frame (n = {score.hits + score.missed})",
            "",
            score.f1,
        ),
        Row(f"{people}: the same, allowing a second more", "", lenient.f1),
        Row(f"{people}: CPU", "% of a core", trial.cpu_percent),
        Row(f"{people}: memory", "MB", memory),
        spread(f"{people}: latency of starts", trial.latencies),
    ], not trial.dropped


def measure(model: str = "everyday") -> Iterator[Row]:
    with helpers() as pool:
        rows, kept_up = _rows(pool, model, capacity := TARGET)
        yield from rows
        while kept_up:
            rows, kept_up = _rows(pool, model, capacity + MORE)
            capacity += MORE * kept_up
            yield rows[0]
        yield from _rows(pool, model, 2 * capacity)[0][:-1]  # late starters are off the schedule

"""Runs the whole daemon through a day of simulated visitors, as fast as it will go.

python -m benchmarks.soak [--hours 24]

The day begins three weeks after the source's first frame. A subscriber takes every message, and
`/metrics` (Linux only) gives the memory after each hour. It fails unless memory stays flat, each
start gets its end, and the last hour's events equal those of a fresh recognizer.
"""

import argparse
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import httpx
import msgpack
import numpy as np
from prometheus_client.parser import text_string_to_metric_families

from recognizer import load_model
from recognizer.archive import events_in
from recognizer.service.daemon import Daemon
from recognizer.service.messages import Stamper
from recognizer.service.settings import Settings
from recognizer.service.subscriber import receive
from recognizer.service.supervisor import Supervisor
from skeleton_drivers import STANDARD, Frame, Health
from skeleton_drivers.security import Security
from skeleton_drivers.simulator import ACTIONS, PASTIMES, perform

RATE, HOUR = 30, 3600
FIRST_SECOND = 21 * 24 * HOUR
FIRST_ID = 2**56  # as a Kinect v2 numbers its bodies
ROUTINES, VISITS_AN_HOUR = 40, 300
EMPTY_SECONDS = 2  # at each hour's end, so that a fresh run can begin there
MOST_GROWTH_MB = 5.0
TOPICS = "action/", "body/"  # a posture depends a little on all who stood there before

Message = dict[str, Any]


class Visitors:
    """A source. Each hour's visitors have ids of their own, and come at times of their own."""

    name = "visitors"

    def __init__(self, hours: int) -> None:
        self.hours = hours
        rng = np.random.default_rng(0)
        self._routines = [
            perform(rng.choice(ACTIONS + PASTIMES, 3).tolist(), seed=seed, varied=True).recording
            for seed in range(ROUTINES)
        ]

    def __iter__(self) -> Iterator[Frame]:
        yield Frame(0, STANDARD, (), np.empty(0, np.float32), self.name)
        for hour in range(self.hours):
            yield from self.hour(hour)
        yield Frame(start_of(self.hours), STANDARD, (0,), self._routines[0].joints[:1], self.name)

    def hour(self, hour: int) -> Iterator[Frame]:
        rng = np.random.default_rng(hour)
        arrivals = {}
        for visit in range(VISITS_AN_HOUR):
            joints = self._routines[rng.integers(ROUTINES)].joints
            joints = joints[: rng.integers(1, 2 * len(joints))]  # half leave before they are done
            tick = int(rng.integers((HOUR - EMPTY_SECONDS) * RATE - len(joints)))
            arrivals[tick] = {FIRST_ID + hour * VISITS_AN_HOUR + visit: iter(joints)}
        present = {}
        for tick in range(HOUR * RATE):
            present |= arrivals.get(tick, {})
            poses = {body: pose for body, rest in present.items() for pose in islice(rest, 1)}
            present = {body: present[body] for body in poses}
            seconds = start_of(hour) + tick / RATE
            yield Frame(seconds, STANDARD, (*poses,), np.array([*poses.values()]), self.name)

    def health(self) -> Health:
        return Health("running")

    def close(self) -> None:
        """It ends by itself."""


def start_of(hour: int) -> int:
    return FIRST_SECOND + hour * HOUR


@dataclass(frozen=True)
class Soak:
    counts: Counter[str]
    megabytes: list[float]
    last_hour: list[Message]


def megabytes(daemon: Daemon) -> float:
    text = httpx.get(f"http://{daemon.http}/metrics", trust_env=False, verify=False).text
    families = {family.name: family for family in text_string_to_metric_families(text)}
    return families["process_resident_memory_bytes"].samples[0].value / 1e6


def watch(daemon: Daemon, hours: int) -> Soak:
    """Until somebody enters after the last hour."""
    soak = Soak(Counter(), [], [])
    megabytes(daemon)  # the first request loads what later ones use
    for _, message in receive([daemon.publisher.address], TOPICS, Security(), None):
        if message["time"] >= start_of(len(soak.megabytes) + 1):
            soak.megabytes.append(megabytes(daemon))
            print(f"hour {len(soak.megabytes):2}: {soak.megabytes[-1]:.1f} MB", flush=True)
            if len(soak.megabytes) == hours:
                break
            soak.last_hour.clear()
        soak.counts[message["type"]] += 1
        soak.last_hour.append(message)
    return soak


def comparable(messages: list[Message], origin: float) -> list[Message]:
    """With times from `origin`, and numbers from those of the first person and action."""
    firsts = {key: min(m[key] for m in messages if key in m) for key in ("body", "action")}
    firsts |= dict.fromkeys(("time", "start", "end"), origin)
    return [
        {
            key: round(value - firsts[key], 4) if key in firsts else value
            for key, value in message.items()
            if key not in ("run", "seq", "sent")
        }
        for message in messages
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, default=24)
    visitors = Visitors(max(parser.parse_args().hours, 2))
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(
            publish="tcp://127.0.0.1:0",
            http="127.0.0.1:0",
            models_dir=Path(folder),
            log_events=Path(folder, "events.jsonl"),
            wait_for_subscriber=True,
        )
        daemon = Daemon([visitors], settings)
        serving = threading.Thread(target=Supervisor(daemon).run)
        serving.start()
        began = time.perf_counter()
        try:
            soak = watch(daemon, visitors.hours)
        finally:
            daemon.stop()
            serving.join()
    speed = visitors.hours * HOUR / (time.perf_counter() - began)

    last, stamper = visitors.hours - 1, Stamper()
    told = map(stamper.message, events_in(visitors.hour(last), load_model()))
    fresh = [
        msgpack.unpackb(msgpack.packb(message.fields))
        for message in told
        if message.topic.startswith(TOPICS)
    ]
    growth, counts = max(soak.megabytes) - soak.megabytes[0], soak.counts
    people, actions = counts["body.enter"], counts["action.start"]
    print(f"{visitors.hours} hours at {speed:.0f}× real time")
    verdicts = {
        f"memory grew by {growth:.1f} MB after the first hour": growth <= MOST_GROWTH_MB,
        f"{people} people came and {counts['body.leave']} left": people == counts["body.leave"],
        f"{actions} actions started, {counts['action.end']} ended": actions == counts["action.end"],
        f"the last hour's {len(soak.last_hour)} events equal a fresh run's": (
            comparable(soak.last_hour, start_of(last)) == comparable(fresh, 0)
        ),
    }
    for claim, holds in verdicts.items():
        print("ok    " if holds else "FAILED", claim)
    sys.exit(not all(verdicts.values()))


if __name__ == "__main__":
    main()

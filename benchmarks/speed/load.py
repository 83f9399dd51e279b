"""Starts a daemon, and puts it under load.

Another process sends PRECOG's recordings on a fixed schedule. A latency runs from when a frame
was due until this process has decoded a message that the frame caused. A latency of nan means
that the machine did not keep up.
"""

import math
import multiprocessing
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import httpx
import msgpack
import numpy as np
import zmq
from numpy.typing import NDArray

from benchmarks.common import data_set
from skeleton_drivers import Frame, Recording
from skeleton_drivers.files import read_recording
from skeleton_drivers.wire import encode_frame

RATE = 30
SECONDS = 4.0
SENSOR = 6  # people in its view
COMMAND = [sys.executable, "-c", "from recognizer.cli import main; main()"]
ACTIONS, DECISIONS = "action/", "label/"

_LEAD_SECONDS = 1.0  # before a trial for the other processes to connect, and after for stragglers
_ENCODING_SECONDS = 0.0008  # for the sender to prepare a second of one source
_SPIN_SECONDS = 0.0003  # sleep overshoots by less than this


@dataclass(frozen=True)
class Daemon:
    sources: list[str]
    publish: str
    http: str
    ready: float

    def client(self) -> httpx.Client:
        return httpx.Client(base_url=f"http://{self.http}", trust_env=False, verify=False)

    def metric(self, name: str) -> float:
        """Summed over its labels."""
        with self.client() as client:
            text = client.get("/metrics").text
        return sum(map(float, re.findall(rf"^{name}\b.* (\S+)$", text, re.MULTILINE)))


def _free_addresses(count: int) -> list[str]:
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [f"127.0.0.1:{each.getsockname()[1]}" for each in held]


@contextmanager
def serving(sources: int, model: str, *options: str, **env: str) -> Iterator[Daemon]:
    with ExitStack() as stack:
        http, *others = _free_addresses(sources + 2)
        publish, *addresses = (f"tcp://{each}" for each in others)
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        places = ["--model", model, "--models-dir", folder, "--http", http, "--publish", publish]
        log = stack.enter_context(Path(folder, "log").open("w+"))
        began = perf_counter()
        command = [*COMMAND, "serve", *addresses, *places, *options]
        process = stack.enter_context(subprocess.Popen(command, stderr=log, env=os.environ | env))
        stack.callback(process.terminate)
        while "Ready" not in (text := Path(log.name).read_text()):
            if process.poll() is not None:
                raise RuntimeError(text)
            time.sleep(0.01)
        httpx.get(f"http://{http}/healthz", trust_env=False, verify=False).raise_for_status()
        yield Daemon(addresses, publish, http, perf_counter() - began)


@cache
def _performances() -> list[Recording]:
    paths = sorted(data_set("precog").rglob("Seq*_[1-4].csv"))
    return [read_recording(path) for path in paths]


def _movement(person: int, frames: int) -> NDArray[np.float32]:
    """(frames, joints, 3): a recording from some point on, there and back again."""
    joints = _performances()[person % len(_performances())].joints
    return np.take(np.r_[joints, joints[::-1]], np.arange(frames) + 37 * person, 0, mode="wrap")


def frames_of(source: int, people: int, seconds: float) -> Iterator[Frame]:
    count, layout = round(seconds * RATE), _performances()[0].layout
    bodies = np.stack([_movement(source * people + each, count) for each in range(people)], 1)
    for index, joints in enumerate(bodies):
        yield Frame(index / RATE, layout, tuple(range(people)), joints)


def _due(start: float, source: int, sources: int, time_: float) -> float:
    """Sensors are not synchronised, so their frames are spread over the interval."""
    return start + time_ + source / sources / RATE


def _send(addresses: list[str], people: int, start: float, seconds: float) -> None:
    context, schedule = zmq.Context(), []
    for number, address in enumerate(addresses):
        dealer = context.socket(zmq.DEALER)
        dealer.connect(address)
        for frame in frames_of(number, people, seconds):
            due = _due(start, number, len(addresses), frame.time)
            schedule.append((due, dealer, encode_frame(frame)))
    spin = _SPIN_SECONDS if len(addresses) * people <= SENSOR else 0  # a crowd needs the cores
    for due, dealer, data in sorted(schedule, key=lambda entry: entry[0]):
        time.sleep(max(due - spin - perf_counter(), 0))
        while perf_counter() < due:
            pass
        dealer.send(data)
    time.sleep(0.1)
    context.destroy(0)


class Trial(NamedTuple):
    """In `messages`, the `time` is when each was received, from the first frame's due time."""

    latencies: list[float]
    meanwhile: list[float]
    cpu_percent: float
    dropped: float
    messages: list[dict[str, Any]]


def _latencies(
    received: list[tuple[float, dict[str, Any]]], sources: list[str], start: float
) -> Iterator[float]:
    """A source that is lost on the way counts as NaN, since its time then leaves the schedule."""
    origins: dict[str, float] = {}
    for arrived, message in received:
        source, moment = message["source"], message["time"]
        if message["type"] == "body.enter" and origins.setdefault(source, moment) != moment:
            yield math.nan
        elif source in origins and message["type"] in ("label", "action.start"):
            yield arrived - _due(
                start, sources.index(source), len(sources), moment - origins[source]
            )


def _receive(subscriber: zmq.Socket, end: float) -> list[tuple[float, dict[str, Any]]]:
    """Each decoded message after its time, until `end` and a pause."""
    subscriber.rcvtimeo, received = 100, []
    while True:
        try:
            message = msgpack.unpackb(subscriber.recv_multipart()[-1])
            received.append((perf_counter(), message))
        except zmq.Again:
            if perf_counter() > end:
                return received


def run_trial(
    pool: ProcessPoolExecutor,
    daemon: Daemon,
    sources: int,
    people: int,
    topic: str = DECISIONS,
    meanwhile: Callable[[Daemon, float, float], list[float]] | None = None,
    seconds: float = SECONDS,
) -> Trial:
    with zmq.Context() as context, context.socket(zmq.SUB) as subscriber:
        subscriber.rcvhwm = 0
        subscriber.subscribe(topic)
        subscriber.subscribe("body/")
        subscriber.connect(daemon.publish)
        start = perf_counter() + _LEAD_SECONDS + sources * seconds * _ENCODING_SECONDS
        sending = pool.submit(_send, daemon.sources[:sources], people, start, seconds)
        other = meanwhile and pool.submit(meanwhile, daemon, start, start + seconds)
        dropped = daemon.metric("recognizer_dropped_frames_total")
        cpu = daemon.metric("process_cpu_seconds_total")
        received = _receive(subscriber, start + seconds + _LEAD_SECONDS)
        sending.result()
    cpu = daemon.metric("process_cpu_seconds_total") - cpu
    dropped = daemon.metric("recognizer_dropped_frames_total") - dropped

    spent = other.result() if other else []
    latencies = list(_latencies(received, daemon.sources[:sources], start))
    messages = [message | {"time": arrived - start} for arrived, message in received]
    return Trial(latencies, spent, 100 * cpu / seconds, dropped, messages)


def _pass_on(source: str, publish: str, count: int) -> None:
    with (
        zmq.Context() as context,
        context.socket(zmq.ROUTER) as inlet,
        context.socket(zmq.PUB) as outlet,
    ):
        inlet.bind(source)
        outlet.bind(publish)
        for _ in range(count):
            outlet.send(inlet.recv_multipart()[1])


def bare_relay(pool: ProcessPoolExecutor, seconds: float) -> list[float]:
    """The latencies through a process that only passes frames on: the floor of this machine."""
    source, publish = (f"tcp://{address}" for address in _free_addresses(2))
    with zmq.Context() as context, context.socket(zmq.SUB) as subscriber:
        subscriber.subscribe("")
        subscriber.connect(publish)
        start, count = perf_counter() + _LEAD_SECONDS, round(seconds * RATE)
        jobs = (
            pool.submit(_pass_on, source, publish, count),
            pool.submit(_send, [source], 1, start, seconds),
        )
        received = _receive(subscriber, start + seconds)
    wait(jobs)
    return [arrived - start - frame["time"] for arrived, frame in received]


@contextmanager
def helpers() -> Iterator[ProcessPoolExecutor]:
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn"), _performances) as pool:
        for warming in [pool.submit(time.sleep, 1) for _ in range(2)]:
            warming.result()
        yield pool

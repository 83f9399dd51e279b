"""Times the daemon as a process, alone and while other things go on."""

import multiprocessing
import socket
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import zmq
from websockets.sync.client import connect

from benchmarks.common import examples
from benchmarks.speed.load import (
    ACTIONS,
    DECISIONS,
    SECONDS,
    SENSOR,
    Daemon,
    Trial,
    bare_relay,
    helpers,
    run_trial,
    serving,
)
from benchmarks.speed.material import taught
from benchmarks.speed.rows import Row, spread

_TURNS = 3


def _repeat(step: Callable[[], object], pause: float, start: float, end: float) -> list[float]:
    time.sleep(max(start - perf_counter(), 0))
    spent = []
    while (began := perf_counter()) < end:
        step()
        spent.append(perf_counter() - began)
        time.sleep(pause)
    return spent


def _swap(daemon: Daemon, start: float, end: float) -> list[float]:
    with daemon.client() as client:
        choice = {"name": "copy"}
        return _repeat(
            lambda: client.put("/model", json=choice).raise_for_status(), 0.5, start, end
        )


def _poll(daemon: Daemon, start: float, end: float) -> list[float]:
    with daemon.client() as client:
        return _repeat(lambda: client.get("/status").raise_for_status(), 0.1, start, end)


def _watch(daemon: Daemon, start: float, end: float) -> list[float]:
    """As a dashboard does."""
    events = f"ws://{daemon.http}/events?topic=action/&topic=body/&topic=status/"
    with connect(f"ws://{daemon.http}/live") as live, connect(events, max_queue=None):
        _repeat(live.recv, 0, start, end)
    return []


def _crowd_in(daemon: Daemon, start: float, end: float) -> list[float]:
    """Nine more subscribers."""
    context = zmq.Context()
    subscribers = [context.socket(zmq.SUB) for _ in range(9)]
    for subscriber in subscribers:
        subscriber.subscribe("")
        subscriber.connect(daemon.publish)
    _repeat(lambda: [subscriber.recv_multipart() for subscriber in subscribers], 0, start, end)
    context.destroy(0)
    return []


def _train_forever() -> None:
    from recognizer.service.teaching.processes import lower_priority
    from recognizer.training.train import train

    lower_priority()
    while True:
        train(examples("precog"))


def _train(_: Daemon, start: float, end: float) -> list[float]:
    """As the daemon does for its dashboard."""
    trainer = multiprocessing.get_context("spawn").Process(target=_train_forever)
    trainer.start()
    time.sleep(end - perf_counter())
    trainer.kill()
    return []


def _against_the_relay(pool: ProcessPoolExecutor, daemon: Daemon) -> Iterator[Row]:
    """By turns, so that all three meet the same machine."""
    relay, one, six = [], [], []
    for _ in range(_TURNS):
        relay += bare_relay(pool, SECONDS)
        six += run_trial(pool, daemon, 1, SENSOR).latencies
        one += (alone := run_trial(pool, daemon, 1, 1)).latencies
    yield Row("CPU, one person, every decision sent", "% of a core", alone.cpu_percent)
    yield spread("latency of a bare ZeroMQ relay", relay)
    for name, latencies in ("one person", one), ("a sensor of six", six):
        yield spread(f"latency, {name}", latencies)
        yield Row("that over the relay's", "×", median(latencies) / median(relay))


def _few(pool: ProcessPoolExecutor, model: str) -> Iterator[Row]:
    from recognizer.storage import load_model, model_to_bytes

    with serving(4, model) as daemon:
        trial = partial(run_trial, pool, daemon)
        yield Row("ready, warm", "s", daemon.ready)
        cpu = daemon.metric("process_cpu_seconds_total")
        time.sleep(SECONDS)
        idle = daemon.metric("process_cpu_seconds_total") - cpu
        yield Row("CPU, idle", "% of a core", 100 * idle / SECONDS)
        yield Row("resident memory", "MB", daemon.metric("process_resident_memory_bytes") / 1e6)
        yield from _against_the_relay(pool, daemon)
        with daemon.client() as client:
            client.put("/models/copy", content=model_to_bytes(load_model(model)))
        for name, meanwhile in {
            "two swaps a second": _swap,
            "live view open": _watch,
            "10 subscribers": _crowd_in,
            "beside a training": _train,
        }.items():
            result = trial(4, 1, meanwhile=meanwhile)
            yield spread(f"latency, 4 sensors of 1, {name}", result.latencies)
            if meanwhile is _swap:
                yield spread("a swap", result.meanwhile)


def _many(pool: ProcessPoolExecutor, model: str) -> Iterator[Row]:
    with serving(40, model) as daemon:
        crowd = run_trial(pool, daemon, 40, SENSOR, ACTIONS, _poll)
        yield Row(
            "CPU, 240 people",
            "% of a core",
            run_trial(pool, daemon, 40, SENSOR, ACTIONS).cpu_percent,
        )
        yield spread("latency of starts, 240 people", crowd.latencies)
        yield spread("GET /status, 240 people", crowd.meanwhile)


def _every_decision(pool: ProcessPoolExecutor) -> Iterator[Row]:
    """What it costs to send each person's scores and progress, by the number of labels."""
    from recognizer.storage import save_model

    with tempfile.TemporaryDirectory() as folder, socket.socket(type=socket.SOCK_DGRAM) as sink:
        sink.bind(("127.0.0.1", 0))
        osc = "--osc", f"127.0.0.1:{sink.getsockname()[1]}", "--osc-continuous"
        models = {"the shipped model": "everyday"}
        for name, labels in ("1 label", 1), ("100 labels", 100):
            models[name] = f"{folder}/{labels}.safetensors"
            save_model(taught(labels), Path(models[name]))
        for name, model in models.items():
            for way, options, topic in ("ZeroMQ", (), DECISIONS), ("OSC", osc, ACTIONS):
                with serving(40, model, *options) as daemon:
                    trial = run_trial(pool, daemon, 40, SENSOR, topic)
                    with daemon.client() as client:
                        outputs = client.get("/status").json()["outputs"]
                lost = trial.dropped + sum(output["lost"] for output in outputs)
                work = f"CPU, 240 people, {name}, every decision by {way} ({lost:.0f} lost)"
                yield Row(work, "% of a core", trial.cpu_percent)


def one_sensor(model: str) -> Trial:
    with helpers() as pool, serving(1, model) as daemon:
        return run_trial(pool, daemon, 1, 6)


def _cold_start(model: str) -> float:
    with tempfile.TemporaryDirectory() as empty, serving(1, model, NUMBA_CACHE_DIR=empty) as cold:
        return cold.ready


def measure(model: str = "everyday") -> Iterator[Row]:
    """Each row as soon as it is measured."""
    with helpers() as pool:
        with serving(1, model):  # so that everything is compiled
            pass
        yield from _few(pool, model)
        yield from _many(pool, model)
        yield from _every_decision(pool)
    yield Row("ready, nothing compiled", "s", median(_cold_start(model) for _ in range(3)))

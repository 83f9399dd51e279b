"""Times the daemon as a process, alone and while other things go on."""

import multiprocessing
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from time import perf_counter

import zmq
from websockets.sync.client import connect

from benchmarks.common import examples
from benchmarks.speed.load import (
    ACTIONS,
    RATE,
    SECONDS,
    Daemon,
    Trial,
    bare_relay,
    helpers,
    run_trial,
    serving,
)
from benchmarks.speed.rows import Row, spread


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


def _few(pool: ProcessPoolExecutor, model: str) -> Iterator[Row]:
    from recognizer.storage import load_model, model_to_bytes

    with serving(4, model) as daemon:
        trial = partial(run_trial, pool, daemon)
        yield Row("ready, warm", "s", daemon.ready)
        cpu = daemon.metric("process_cpu_seconds_total")
        time.sleep(SECONDS)
        idle = daemon.metric("process_cpu_seconds_total") - cpu
        yield Row("CPU, idle", "% of a core", 100 * idle / SECONDS)
        alone = trial(1, 1, seconds=2 * SECONDS)
        yield Row("CPU, one person, every decision sent", "% of a core", alone.cpu_percent)
        yield Row("resident memory", "MB", daemon.metric("process_resident_memory_bytes") / 1e6)
        yield spread("latency of a bare ZeroMQ relay", bare_relay(pool, 2 * SECONDS))
        yield spread("latency, one person", alone.latencies)
        with daemon.client() as client:
            inside = client.get("/status").json()["sources"][0]["latency_ms"]
        yield Row("of that, from a decoded frame to sending", "ms", inside["median"], inside["p99"])
        yield spread("latency, one sensor of 6", trial(1, 6).latencies)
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
        crowd = run_trial(pool, daemon, 40, 6, ACTIONS, _poll)
        yield spread("latency of starts, 240 people", crowd.latencies)
        yield Row("dropped, 240 people", "frames", crowd.dropped)
        yield Row("CPU, 240 people", "% of a core", crowd.cpu_percent)
        yield Row("memory, 240 people", "MB", daemon.metric("process_resident_memory_bytes") / 1e6)
        yield spread("GET /status, 240 people", crowd.meanwhile)
        flood = run_trial(pool, daemon, 40, 60, ACTIONS)
        yield Row("behind at the end, 2400 people", "s", flood.behind)
        yield Row(
            "dropped, 2400 people", "% of frames", 100 * flood.dropped / (40 * RATE * SECONDS)
        )


def one_sensor(model: str) -> Trial:
    with helpers() as pool, serving(1, model) as daemon:
        return run_trial(pool, daemon, 1, 6)


def measure(model: str = "everyday") -> Iterator[Row]:
    """Each row as soon as it is measured."""
    with helpers() as pool:
        with serving(1, model):  # so that everything is compiled
            pass
        yield from _few(pool, model)
        yield from _many(pool, model)
    with tempfile.TemporaryDirectory() as empty, serving(1, model, NUMBA_CACHE_DIR=empty) as cold:
        yield Row("ready, nothing compiled", "s", cold.ready)

"""The status in the format of Prometheus."""

from collections.abc import Callable, Iterator

from prometheus_client import PROCESS_COLLECTOR, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily as Counter
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.core import InfoMetricFamily as Info
from prometheus_client.registry import Collector

from recognizer.service.monitoring.status import SourceStatus, Status

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_OF_SOURCES: list[tuple[type[Counter | Gauge], str, str, Callable[[SourceStatus], float]]] = [
    (Gauge, "source_up", "1 while frames arrive", lambda each: each.state == "running"),
    (Gauge, "people", "People followed", lambda each: len(each.people)),
    (Gauge, "frames_per_second", "Measured frame rate", lambda each: each.rate),
    (Counter, "frames", "Frames recognised", lambda each: each.frames),
    (Counter, "dropped_frames", "Frames dropped to stay current", lambda each: each.dropped),
    (Counter, "bad_frames", "Frames refused", lambda each: each.bad_frames),
]


class _Snapshot(Collector):
    def __init__(self, status: Status) -> None:
        self._status = status

    def collect(self) -> Iterator[Metric]:
        status = self._status
        yield Info("recognizer", "The daemon", {"version": status.version, "model": status.model})
        for kind, name, meaning, value_of in _OF_SOURCES:
            family = kind(f"recognizer_{name}", meaning, labels=["source"])
            for source in status.sources:
                family.add_metric([source.source], value_of(source))
            yield family
        latency = Gauge("recognizer_latency_p99_seconds", "Of the latest frames", labels=["source"])
        for source in status.sources:
            if source.latency_ms:
                latency.add_metric([source.source], source.latency_ms.p99 / 1000)
        yield latency
        actions = Counter("recognizer_actions", "Actions started", labels=["label"])
        for label, count in status.actions.items():
            actions.add_metric([label], count)
        yield actions
        yield from PROCESS_COLLECTOR.collect()


def exposition(status: Status) -> bytes:
    return generate_latest(_Snapshot(status))

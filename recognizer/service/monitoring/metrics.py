"""The status in the format of Prometheus."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from prometheus_client import PROCESS_COLLECTOR, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily as Counter
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.core import InfoMetricFamily as Info
from prometheus_client.registry import Collector

from recognizer.service.monitoring.status import Status

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_Figures = list[tuple[type[Counter | Gauge], str, str, Callable[[Any], float]]]
_OF_SOURCES: _Figures = [
    (Gauge, "source_up", "1 while frames arrive", lambda each: each.state == "running"),
    (Gauge, "people", "People followed", lambda each: len(each.people)),
    (Gauge, "frames_per_second", "Measured frame rate", lambda each: each.rate),
    (Counter, "frames", "Frames recognised", lambda each: each.frames),
    (Counter, "dropped_frames", "Frames dropped to stay current", lambda each: each.dropped),
    (Counter, "bad_frames", "Frames refused", lambda each: each.bad_frames),
]
_OF_LATENCIES: _Figures = [
    (Gauge, "latency_p99_seconds", "Of the latest frames", lambda each: each.p99 / 1000),
]
_OF_RECORDINGS: _Figures = [
    (Gauge, "recording_up", "1 while frames are saved", lambda each: each.error is None),
    (Counter, "recording_lost_frames", "Frames that were not saved", lambda each: each.lost),
]
_OF_OUTPUTS: _Figures = [
    (Gauge, "output_up", "1 while messages are written", lambda each: each.error is None),
    (Counter, "output_lost_messages", "Messages that were not written", lambda each: each.lost),
]
_OF_LABELS: _Figures = [(Counter, "actions", "Actions started", float)]


def _families(figures: _Figures, key: str, parts: Mapping[str, object]) -> Iterator[Metric]:
    for kind, name, meaning, value_of in figures:
        family = kind(f"recognizer_{name}", meaning, labels=[key])
        for part_name, part in parts.items():
            if part is not None:
                family.add_metric([part_name], value_of(part))
        yield family


class _Snapshot(Collector):
    def __init__(self, status: Status, labels: Sequence[str]) -> None:
        self._status, self._labels = status, labels

    def collect(self) -> Iterator[Metric]:
        status, sources = self._status, self._status.sources
        yield Info("recognizer", "The daemon", {"version": status.version, "model": status.model})
        yield from _families(_OF_SOURCES, "source", {each.source: each for each in sources})
        yield from _families(
            _OF_LATENCIES, "source", {each.source: each.latency_ms for each in sources}
        )
        yield from _families(
            _OF_RECORDINGS, "source", {each.source: each.recording for each in sources}
        )
        yield from _families(_OF_OUTPUTS, "output", {each.name: each for each in status.outputs})
        yield from _families(_OF_LABELS, "label", dict.fromkeys(self._labels, 0) | status.actions)
        yield from PROCESS_COLLECTOR.collect()


def exposition(status: Status, labels: Sequence[str]) -> bytes:
    """Each of `labels` has a counter from the start, or Prometheus would miss its first action."""
    return generate_latest(_Snapshot(status, labels))

"""How the daemon is doing. It is read beside the frame path, and holds up no frame."""

import math
from bisect import bisect
from time import perf_counter
from typing import Literal

from pydantic import BaseModel

from recognizer.service.inputs.feed import Feed
from recognizer.service.monitoring.activity import Activity
from recognizer.service.outputs.output import OutputStatus
from recognizer.service.outputs.recorder import Recorder, RecordingStatus
from skeleton_drivers.clock import SILENCE
from skeleton_drivers.source import Seekable, encodable

Scene = Literal["no_frames", "empty", "nothing_known", "action"]

_RATE_SECONDS = 2.0


class PersonStatus(BaseModel):
    body: int
    label: str | None


class Latency(BaseModel):
    """Milliseconds from a frame's arrival until its events were sent, over the latest frames."""

    median: float
    p99: float


class ReplayStatus(BaseModel):
    """Seconds within `source`, which is the one of `files` that is playing."""

    source: str
    files: int
    position: float
    duration: float
    speed: float | Literal["max"]
    paused: bool
    loop: bool


class SourceStatus(BaseModel):
    """`state` is the source's health, `scene` what it sees, and `rate` its frames a second."""

    source: str
    state: Literal["waiting", "running", "lost", "ended"]
    detail: str
    scene: Scene
    people: list[PersonStatus]
    rate: float
    frames: int
    dropped: int
    bad_frames: int
    latency_ms: Latency | None
    replay: ReplayStatus | None
    recording: RecordingStatus | None


class Status(BaseModel):
    """`actions` counts each label's starts in this run; `uptime` is in seconds."""

    run: str
    version: str
    uptime: float
    publish: str
    awaits_subscriber: bool
    model: str
    sensitivity: float
    action_seq: int
    actions: dict[str, int]
    sources: list[SourceStatus]
    outputs: list[OutputStatus]


def source_status(feed: Feed, activity: Activity, recorder: Recorder | None) -> SourceStatus:
    name, health = feed.source.name, feed.health()
    people = activity.people(name)
    scene: Scene = "action" if any(people.values()) else "nothing_known" if people else "empty"
    return SourceStatus(
        source=name,
        state=health.state,
        detail=encodable(health.detail),
        scene=scene if health.state == "running" and feed.frames else "no_frames",
        people=[PersonStatus(body=body, label=label) for body, label in people.items()],
        rate=_rate(list(feed.arrivals)),
        frames=feed.frames,
        dropped=health.dropped,
        bad_frames=health.bad_frames,
        latency_ms=_latency(sorted(feed.latencies)),
        replay=replay_status(feed.replay) if feed.replay else None,
        recording=recorder.status(name) if recorder else None,
    )


def replay_status(replay: Seekable) -> ReplayStatus:
    return ReplayStatus(
        source=replay.name,
        files=len(replay.names),
        position=replay.position,
        duration=replay.duration,
        speed="max" if math.isinf(replay.speed) else replay.speed,
        paused=replay.paused,
        loop=replay.loop,
    )


def _rate(arrivals: list[float]) -> float:
    now = perf_counter()
    recent = arrivals[bisect(arrivals, now - _RATE_SECONDS) :]
    if not recent or now - recent[-1] > SILENCE or recent[-1] == recent[0]:
        return 0.0
    return round((len(recent) - 1) / (recent[-1] - recent[0]), 1)


def _latency(ordered: list[float]) -> Latency | None:
    if not ordered:
        return None
    median, p99 = (round(1000 * ordered[int(share * len(ordered))], 3) for share in (0.5, 0.99))
    return Latency(median=median, p99=p99)

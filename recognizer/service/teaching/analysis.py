"""The process that reads a recording or a video, and tells what a model sees in it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from recognizer.core.events import Event
from recognizer.core.following import EVERYBODY, Following
from recognizer.core.recognizer import Recognizer
from recognizer.service.teaching.processes import Progress, receive, send
from recognizer.service.teaching.sightings import Observer, Sighting, footage_of
from recognizer.storage import model_from_bytes
from skeleton_drivers import Frame, InputError, Recording
from skeleton_drivers.files import Hints, read_recording
from skeleton_drivers.video import is_video, open_video

MAX_SECONDS = 2 * 3600
_REPORT_SECONDS = 0.2


class Upload(NamedTuple):
    path: Path
    hints: Hints
    following: Following


class Job(NamedTuple):
    """`source` is a file, or the footage of an earlier analysis; `model` a name and a file."""

    source: Upload | Recording
    model: tuple[str, bytes]
    sensitivity: float


class Analysis(NamedTuple):
    """The ids and times of `footage` are those of the `events`."""

    footage: Recording
    events: list[Event]


def main(daemon: Connection) -> Analysis:
    job: Job = receive(daemon)
    source = job.source
    following = source.following if isinstance(source, Upload) else EVERYBODY
    model = model_from_bytes(job.model[1], job.model[0])
    recognizer = Recognizer(model, sensitivity=job.sensitivity, following=following)
    observer = Observer(recognizer, following.mirror)
    events: list[Event] = []
    ids: dict[int, int] = {}

    def sightings() -> Iterator[Sighting]:
        for frame in _reported(daemon, *_opened(source)):
            events.extend(recognizer.push(frame))
            sighting = observer.see(frame)
            ids.update(sighting.ids)
            yield sighting
        events.extend(recognizer.stop())

    footage = footage_of(sightings())
    if isinstance(source, Recording):  # its people keep their numbers
        return Analysis(source, [replace(event, body=ids[event.body]) for event in events])
    if not ids:
        raise InputError(f"nobody is in view in {source.path.name}")
    return Analysis(footage, events)


def _opened(source: Upload | Recording) -> tuple[Iterable[Frame], float]:
    """The frames, and the seconds that they last."""
    if isinstance(source, Recording):
        return source, source.seconds
    if is_video(source.path):
        video = open_video(source.path, source.hints)
        return video, video.duration
    recording = read_recording(source.path, replace(source.hints, field_of_view=None))
    return recording, recording.seconds


def _reported(daemon: Connection, frames: Iterable[Frame], seconds: float) -> Iterator[Frame]:
    if seconds > MAX_SECONDS:
        raise InputError(
            f"a review holds {MAX_SECONDS // 60} minutes at most, not {seconds / 60:.0f}"
        )
    due = 0.0
    for frame in frames:
        if monotonic() >= due:
            due = monotonic() + _REPORT_SECONDS
            send(daemon, Progress("Recognising", min(frame.time / (seconds or 1), 1)))
        yield frame

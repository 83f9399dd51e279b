"""Saves the frames that the daemon recognises, so that a replay gives the same events."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from recognizer.service.threads import Spool, Threads
from skeleton_drivers import Frame, InputError
from skeleton_drivers.skel import SkelWriter

log = logging.getLogger(__name__)

_SUFFIX = ".skel"


class RecordingStatus(BaseModel):
    """`error` says why the recording stopped. Recognition goes on."""

    path: str
    frames: int
    error: str | None


class Recorder:
    """One file for each source, numbered if there are several.

    Args:
        target: A `.skel` file that must not exist yet, or a folder for files named by the time.
    """

    def __init__(self, target: Path, sources: Sequence[str], threads: Threads) -> None:
        paths = _paths(target, len(sources))
        self._writers = {name: SkelWriter(path) for name, path in zip(sources, paths, strict=True)}
        self._errors: dict[str, str] = {}
        self.spool = Spool(threads, "recorder", self._write, self._finish)

    def status(self, source: str) -> RecordingStatus:
        writer = self._writers[source]
        error = self._errors.get(source)
        return RecordingStatus(path=str(writer.path), frames=writer.frames, error=error)

    def _write(self, frame: Frame) -> None:
        if frame.source not in self._errors:
            try:
                self._writers[frame.source].write(frame)
            except (InputError, OSError) as error:
                self._errors[frame.source] = str(error)
                log.error("Stopped recording %s: %s", frame.source, error)

    def _finish(self) -> None:
        for writer in self._writers.values():
            writer.close()


def _paths(target: Path, count: int) -> list[Path]:
    if target.suffix.lower() != _SUFFIX:
        if target.suffix and not target.is_dir():
            raise InputError(f"--record takes a {_SUFFIX} file or a folder, not {target}")
        target.mkdir(parents=True, exist_ok=True)
        target /= time.strftime(f"%Y%m%dT%H%M%SZ{_SUFFIX}", time.gmtime())
    numbered = [target.with_stem(f"{target.stem}-{number + 1}") for number in range(count)]
    paths = numbered if count > 1 else [target]
    if taken := [path for path in paths if path.exists()]:
        raise InputError(f"{taken[0]} already exists; give --record another name, or a folder")
    return paths

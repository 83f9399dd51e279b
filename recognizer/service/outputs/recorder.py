"""Saves the frames that the daemon recognises, so that a replay gives the same events."""

import errno
import logging
import time
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from recognizer.service.threads import Spool, Threads
from skeleton_drivers import Frame, InputError
from skeleton_drivers.backoff import Backoff
from skeleton_drivers.skel import SkelWriter, new_skel
from skeleton_drivers.source import encodable

log = logging.getLogger(__name__)

_SUFFIX = ".skel"
_NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


class RecordingStatus(BaseModel):
    """`error` says why frames are not being saved now, and `lost` how many were not."""

    path: str
    frames: int
    lost: int
    error: str | None


class Recorder:
    """One file for each source, numbered if there are several. No file is ever replaced.

    Args:
        target: A `.skel` file, or a folder for files named by the time.
    """

    def __init__(self, target: Path, sources: Sequence[str], threads: Threads) -> None:
        paths = _paths(target, len(sources))
        self._files = {name: _SourceFile(path) for name, path in zip(sources, paths, strict=True)}
        self.spool = Spool(threads, "recorder", self._write, self._finish)

    def status(self, source: str) -> RecordingStatus:
        return self._files[source].status()

    def _write(self, frame: Frame) -> None:
        self._files[frame.source].write(frame)

    def _finish(self) -> None:
        for file in self._files.values():
            file.close()


class _SourceFile:
    """While the disk refuses, frames are counted as lost, and it is tried again now and then."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._writer: SkelWriter | None = None
        self._error: str | None = None
        self._lost, self._backoff, self._retry_at = 0, Backoff(), 0.0
        try:
            self._open()
        except OSError as error:
            if error.errno not in _NO_ROOM:
                raise
            self._fail(error)

    def status(self) -> RecordingStatus:
        path, frames = encodable(str(self._path)), self._writer.frames if self._writer else 0
        return RecordingStatus(path=path, frames=frames, lost=self._lost, error=self._error)

    def write(self, frame: Frame) -> None:
        if self._error and time.monotonic() < self._retry_at:
            self._lost += 1
            return
        try:
            (self._writer if self._writer and not self._error else self._open()).write(frame)
        except (InputError, OSError) as error:
            self._lost += 1
            self._fail(error)
            return
        if self._error:
            log.info("Recording to %s again; %d frames were lost", self._path, self._lost)
            self._error = None
            self._backoff.reset()

    def close(self) -> None:
        if self._writer:
            self._writer.close()

    def _open(self) -> SkelWriter:
        if self._writer and self._path.exists():  # it may have been deleted to make room
            self._writer.resume()
        else:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._writer = new_skel(self._path)
            self._path = self._writer.path
            log.info("Recording to %s", self._path)
        return self._writer

    def _fail(self, error: Exception) -> None:
        if not self._error:
            log.error("Cannot record for now: %s", error)
        self._error = encodable(str(error))
        self._retry_at = time.monotonic() + self._backoff.fail()


def _paths(target: Path, count: int) -> list[Path]:
    if target.suffix.lower() != _SUFFIX:
        if target.suffix and not target.is_dir():
            raise InputError(f"--record takes a {_SUFFIX} file or a folder, not {target}")
        target /= time.strftime(f"%Y%m%dT%H%M%SZ{_SUFFIX}", time.gmtime())
    numbered = [target.with_stem(f"{target.stem}-{number + 1}") for number in range(count)]
    return numbered if count > 1 else [target]

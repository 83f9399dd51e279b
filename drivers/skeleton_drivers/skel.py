"""The `.skel` recording: a header, then frames as on the wire, and only ever appended to."""

import itertools
import math
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Self

import msgpack

from skeleton_drivers.errors import InputError
from skeleton_drivers.frame import Frame
from skeleton_drivers.wire import MAX_FRAME_BYTES, MAX_LIST, encode_frame, frame_of

VERSION = 1
_FORMAT = "skel"
_LAST_TIME = 2**34  # Unix time; any system can give a date up to this one
_READ_BYTES = 64 * 1024


class SkelWriter:
    """Writes the frames of one source. Each reaches the system at once, so a kill loses none.

    `frames` counts those written. Use it as a context manager, or call `close`.

    Args:
        header: More for the header. Frames that are not live give `started`, the Unix time of the
            first one, or None if that is not known.
    """

    def __init__(
        self, path: str | Path, *, overwrite: bool = False, **header: float | None
    ) -> None:
        opening = {"format": _FORMAT, "v": VERSION, "created": time.time(), **header}
        self.path = Path(path)
        self.frames = 0
        self._latest = -math.inf
        try:
            self._file = self.path.open("wb" if overwrite else "xb")
        except FileExistsError:
            raise InputError(f"{path} already exists; choose another name") from None
        self._whole_bytes = 0
        try:
            self._append(msgpack.packb(opening))
        except OSError:
            if not overwrite:
                self.path.unlink()
            raise

    def write(self, frame: Frame) -> None:
        """Appends a frame. If the disk refuses, raises `OSError` and closes a readable file."""
        if frame.time < self._latest:
            raise InputError(f"{self.path}: time runs back from {self._latest} to {frame.time}")
        self._append(encode_frame(frame))
        self._latest = frame.time
        self.frames += 1

    def resume(self) -> None:
        """After the disk has refused a frame, opens the file again behind its last whole one."""
        self._file.close()
        os.truncate(self.path, self._whole_bytes)
        self._file = self.path.open("ab")

    def close(self) -> None:
        if not self._file.closed:
            with self._file:
                if self.path.is_file():  # a pipe or a device cannot be synchronised
                    os.fsync(self._file)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _append(self, data: bytes) -> None:
        try:
            self._file.write(data)
            self._file.flush()
        except OSError as error:
            with suppress(OSError):
                self._file.close()
            cause = f"{error.strerror}; the recording stopped and keeps its {self.frames} frames"
            raise OSError(error.errno, cause, str(self.path)) from error
        self._whole_bytes += len(data)


def new_skel(path: Path) -> SkelWriter:
    """Writes to `path` or, if that exists, to a free name like it, such as `visit.2.skel`."""
    numbered = (path.with_stem(f"{path.stem}.{number}") for number in itertools.count(2))
    names = itertools.chain([path], numbered)
    while True:
        with suppress(InputError):
            return SkelWriter(next(names))


def read_skel(path: str | Path) -> Iterator[Frame]:
    """Streams a recording in constant memory. A cut-off file ends at its last whole frame."""
    source = str(path)
    with Path(path).open("rb") as file:
        messages = msgpack.Unpacker(
            file,
            use_list=False,
            max_array_len=MAX_LIST,
            read_size=_READ_BYTES,
            max_buffer_size=2 * MAX_FRAME_BYTES,
        )
        _check_header(messages, source)
        count, latest, offset = 0, -math.inf, messages.tell()
        try:
            for message in messages:
                frame = frame_of(message, source)
                if frame.time < latest:
                    raise InputError(f"time runs back from {latest} to {frame.time}")
                count, latest, offset = count + 1, frame.time, messages.tell()
                yield frame
        except (ValueError, msgpack.UnpackException) as error:
            if _is_blank_from(file, messages.tell()):
                return
            cause = str(error) if isinstance(error, InputError) else "this is not msgpack"
        else:
            if _frames_begun_from(file, offset) <= 1:
                return
            cause = "its length runs past the end of the file"
    raise InputError(f"{source}: frame {count + 1}, at byte {offset}, is damaged: {cause}")


def skel_started(path: str | Path) -> float | None:
    """The Unix time of a recording's first frame, if its header tells it."""
    with Path(path).open("rb") as file:
        header = _check_header(msgpack.Unpacker(file, max_buffer_size=MAX_FRAME_BYTES), str(path))
    started = header.get("started", header.get("created"))
    return started if isinstance(started, float | int) and 0 < started < _LAST_TIME else None


def begins_skel(head: bytes) -> bool:
    """Whether a file that begins with `head` is a `.skel` recording."""
    return head[1:].startswith(msgpack.packb("format") + msgpack.packb(_FORMAT))


def _check_header(messages: msgpack.Unpacker, source: str) -> dict[str, object]:
    try:
        header = messages.unpack()
    except (ValueError, msgpack.UnpackException):
        header = None
    if type(header) is not dict or header.get("format") != _FORMAT:
        raise InputError(f"{source}: not a .skel recording, since it does not start with a header")
    if (version := header.get("v")) != VERSION:
        found = version if type(version) is int else "unknown"
        raise InputError(f"{source}: .skel version {found}; this release reads version {VERSION}")
    return header


def _is_blank_from(file: BinaryIO, offset: int) -> bool:
    """Whether only zeros follow, which is how a power cut leaves a file that was growing."""
    file.seek(offset)
    blocks = iter(lambda: file.read(_READ_BYTES), b"")
    return file.read(1) == b"\0" and not any(block.strip(b"\0") for block in blocks)


def _frames_begun_from(file: BinaryIO, offset: int) -> int:
    """How many frames start between `offset` and where reading stopped."""
    length = file.tell() - offset
    file.seek(offset)
    return file.read(length).count(msgpack.packb("layout"))

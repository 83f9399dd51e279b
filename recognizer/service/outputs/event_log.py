"""A history of actions, people and postures on disk, as JSON Lines."""

import json
import os
from contextlib import suppress
from pathlib import Path

from recognizer.service.messages import HISTORY_TOPICS, Message

FILE_BYTES = 10 * 2**20
OLD_FILES = 20


def log_files(path: Path) -> list[Path]:
    """Newest first: `path`, `path.0` while a rotation is under way, then `path.1` and so on."""
    return [path, *(Path(f"{path}.{age}") for age in range(OLD_FILES + 1))]


class EventLog:
    """Appends to `path`, which it holds open only while it writes, and rotates it when full.

    Windows cannot rename a file that a reader has open. The log then grows until it can be, and
    the oldest file goes only once a full one is ready to take its place.
    """

    name = "event log"
    topics = HISTORY_TOPICS

    def __init__(self, path: Path) -> None:
        self._path, self._full, *self._old = log_files(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.open("ab").close()

    def write(self, message: Message) -> None:
        line = json.dumps(message.fields, ensure_ascii=False).encode(errors="replace") + b"\n"
        with suppress(OSError):
            self._rotate(len(line))
        with self._path.open("ab") as file:
            file.write(b"\n" + line if self._ends_mid_line() else line)

    def close(self) -> None:
        pass

    def _ends_mid_line(self) -> bool:
        """As a crash or a full disk leaves it."""
        if not self._path.stat().st_size:
            return False
        with self._path.open("rb") as file:
            file.seek(-1, os.SEEK_END)
            return file.read(1) != b"\n"

    def _rotate(self, coming: int) -> None:
        if not self._full.exists():
            if self._path.stat().st_size + coming <= FILE_BYTES:
                return
            self._path.rename(self._full)
        files = [self._full, *self._old]
        gap = next((age for age, file in enumerate(files) if not file.exists()), OLD_FILES)
        for age in range(gap, 0, -1):
            files[age - 1].replace(files[age])

"""A history of actions and people on disk, as JSON Lines."""

import contextlib
import json
import logging
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path

from recognizer.service.messages import DEFAULT_TOPICS, Message

log = logging.getLogger(__name__)

FILE_BYTES = 10 * 2**20
OLD_FILES = 20


class EventLog(RotatingFileHandler):
    """Appends to `path`. When that is full it becomes `path.1`, and so on up to `OLD_FILES`."""

    name = "event log"
    topics = DEFAULT_TOPICS

    def __init__(self, path: Path) -> None:
        super().__init__(path, maxBytes=FILE_BYTES, backupCount=OLD_FILES, encoding="utf-8")
        self._complaint = ""
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - 1, 0))
            if file.read(1) not in b"\n":  # a crash cut the last line; it must not spoil the next
                self._append("")

    def write(self, message: Message) -> None:
        self._append(json.dumps(message.fields, ensure_ascii=False))

    def close(self) -> None:
        with contextlib.suppress(OSError):  # `handleError` has told of the full disk already
            super().close()

    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        complaint = f"Cannot write events to {self.baseFilename}: {sys.exception()}"
        if complaint != self._complaint:
            self._complaint = complaint
            log.error("%s", complaint)

    def _append(self, line: str) -> None:
        self.handle(logging.makeLogRecord({"msg": line}))

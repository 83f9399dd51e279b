"""The daemon's log, on standard error."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from logging.handlers import QueueHandler, QueueListener
from queue import SimpleQueue

from recognizer.cli.output import printable


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created).astimezone()
        text = super().format(record)
        if self._as_json:
            time = moment.isoformat(timespec="milliseconds")
            return json.dumps({"time": time, "level": record.levelname.lower(), "message": text})
        if not record.exc_info:  # a name from the network must not forge a line or steer a terminal
            text = printable(text)
        return f"{moment:%Y-%m-%d %H:%M:%S} {record.levelname:<7} {text}"


@contextmanager
def logging_to_stderr(level: str, as_json: bool) -> Iterator[None]:
    """A thread does the writing, since selecting text in a Windows console blocks it."""
    records: SimpleQueue[logging.LogRecord] = SimpleQueue()
    handler = QueueHandler(records)
    handler.setFormatter(_Formatter(as_json))
    handler.setLevel(level.upper())
    for name in ("recognizer", "skeleton_drivers"):
        logging.getLogger(name).setLevel(level.upper())
    listener = QueueListener(records, logging.StreamHandler())
    listener.start()
    logging.getLogger().addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger().removeHandler(handler)
        listener.stop()

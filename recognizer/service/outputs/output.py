"""What an output of messages offers, and how it is kept off the frame path."""

import logging
from typing import Protocol

from pydantic import BaseModel

from recognizer.service.messages import Message
from recognizer.service.threads import Spool, Threads
from skeleton_drivers.source import encodable

log = logging.getLogger(__name__)


class Output(Protocol):
    """It is written to and closed on a thread of its own, so it may be slow."""

    @property
    def name(self) -> str:
        """What the log calls it."""

    @property
    def topics(self) -> tuple[str, ...]:
        """It gets the events whose topic begins with one of these."""

    def write(self, message: Message, /) -> None:
        """An `OSError` loses this message, and shows in the status until one gets through."""

    def close(self) -> None: ...


class OutputStatus(BaseModel):
    """`error` says why the latest message was not written, and `lost` how many were not."""

    name: str
    error: str | None
    lost: int


class SpooledOutput(Spool[Message]):
    """An output as the frame path sees it: `send` never waits."""

    def __init__(self, output: Output, threads: Threads) -> None:
        self.topics = output.topics
        self._output = output
        self._error: str | None = None
        self._failures = 0
        super().__init__(threads, output.name, self._write, output.close)

    def status(self) -> OutputStatus:
        lost = self._failures + self.dropped
        return OutputStatus(name=self._output.name, error=self._error, lost=lost)

    def _write(self, message: Message) -> None:
        try:
            self._output.write(message)
        except OSError as error:
            self._failures += 1
            if self._error is None:
                log.error("Cannot write events to the %s: %s", self._output.name, error)
            self._error = encodable(str(error))
        else:
            self._error = None

"""What an output of messages offers, and how it is kept off the frame path."""

from typing import Protocol

from recognizer.service.messages import Message
from recognizer.service.threads import Spool, Threads


class Output(Protocol):
    """It is written to and closed on a thread of its own, so it may be slow."""

    @property
    def name(self) -> str:
        """What the log calls it."""

    @property
    def topics(self) -> tuple[str, ...]:
        """It gets the events whose topic begins with one of these."""

    def write(self, message: Message, /) -> None: ...

    def close(self) -> None: ...


class SpooledOutput(Spool[Message]):
    """An output as the frame path sees it: `send` never waits."""

    def __init__(self, output: Output, threads: Threads) -> None:
        super().__init__(threads, output.name, output.write, output.close)
        self.topics = output.topics

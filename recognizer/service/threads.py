"""The daemon's threads. None may die unnoticed."""

import logging
import threading
import time
from collections.abc import Callable
from queue import SimpleQueue
from typing import Generic, TypeVar

log = logging.getLogger(__name__)

MAX_SPOOLED = 20_000
_Item = TypeVar("_Item")


class Threads:
    """Starts threads, and keeps the first `failure` among them."""

    def __init__(self) -> None:
        self.failure: str | None = None
        self._threads: list[threading.Thread] = []

    def start(self, name: str, work: Callable[[], object]) -> threading.Thread:
        # Daemonic, so that a driver stuck in native code cannot keep the process alive.
        thread = threading.Thread(target=self._run, args=(name, work), name=name, daemon=True)
        self._threads.append(thread)
        thread.start()
        return thread

    def join(self, seconds: float) -> bool:
        """Waits up to `seconds` in all. Returns whether every thread has ended."""
        deadline = time.perf_counter() + seconds
        for thread in self._threads:
            thread.join(max(deadline - time.perf_counter(), 0))
        return not any(thread.is_alive() for thread in self._threads)

    def _run(self, name: str, work: Callable[[], object]) -> None:
        try:
            work()
        except BaseException as error:
            self.failure = self.failure or f"the {name} thread died of {error!r}"
            log.exception("The %s thread died", name)


class Spool(Generic[_Item]):
    """Hands items to a thread of their own, so that a slow disk or terminal delays nothing."""

    def __init__(
        self,
        threads: Threads,
        name: str,
        handle: Callable[[_Item], object],
        finish: Callable[[], object] | None = None,
    ) -> None:
        self._name, self._handle, self._finish = name, handle, finish
        self._items: SimpleQueue[_Item | None] = SimpleQueue()
        self.dropped = 0
        threads.start(name, self._drain)

    def send(self, item: _Item) -> None:
        """Never waits. Past `MAX_SPOOLED` waiting items, drops this one and logs the loss."""
        if self._items.qsize() < MAX_SPOOLED:
            self._items.put(item)
        else:
            self.dropped += 1

    def close(self) -> None:
        """The thread ends once it has handled all that was sent."""
        self._items.put(None)

    def _drain(self) -> None:
        reported = 0
        while (item := self._items.get()) is not None:
            self._handle(item)
            if self.dropped > reported and self._items.qsize() <= 1:
                log.warning("The %s fell behind and lost %d items", self._name, self.dropped)
                reported = self.dropped
        if self._finish:
            self._finish()

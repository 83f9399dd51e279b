"""Tells the frames that a sender queued while nobody was reading from those of the present."""

import math
from collections import deque
from collections.abc import Sequence
from time import perf_counter

from skeleton_drivers.clock import SILENCE
from skeleton_drivers.errors import InputError
from skeleton_drivers.wire import decode_frame

Received = tuple[bytes, bytes]
"""A sender's identity, and its message."""

_HOLD_SECONDS = 0.1  # within which the start of a backlog arrives
_MOST_HOLDS = 20  # in a row; a sender that stays so fast is no backlog
_STALE_SECONDS = 2.0


class BacklogFilter:
    """Holds the first messages after a silence for a moment, to see how many follow.

    More than `limit` of them that span seconds are a backlog, of which only the newest is kept.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._held: deque[Received] = deque(maxlen=limit)
        self._first = b""
        self._count = self._holds = 0
        self._heard = -math.inf
        self._due = math.inf

    @property
    def wait(self) -> float:
        """Seconds until held messages are due; infinite if there are none."""
        return max(self._due - perf_counter(), 0.0)

    def filter(self, messages: Sequence[Received]) -> tuple[Sequence[Received], int]:
        """The messages to use now, and how many were dropped."""
        now = perf_counter()
        if messages:
            if not self._held and now - self._heard > SILENCE:
                self._first, self._due = messages[0][1], now + _HOLD_SECONDS
            self._heard = now
        if self._due == math.inf:
            return messages, 0
        self._held.extend(messages)
        self._count += len(messages)
        return self._release(now) if now >= self._due else ((), 0)

    def _release(self, now: float) -> tuple[Sequence[Received], int]:
        held, count = list(self._held), self._count
        self._held.clear()
        stale = count > self._limit and _seconds_between(self._first, held[-1][1]) > _STALE_SECONDS
        if stale and self._holds < _MOST_HOLDS:  # more of it may be on its way
            self._held.append(held[-1])
            self._first, self._due = held[-1][1], now + _HOLD_SECONDS
            self._count, self._holds = 1, self._holds + 1
            return (), count - 1
        kept = held[-1:] if self._holds else held
        self._count, self._holds, self._due = 0, 0, math.inf
        return kept, count - len(kept)


def _seconds_between(first: bytes, last: bytes) -> float:
    try:
        return decode_frame(last).time - decode_frame(first).time
    except InputError:
        return 0.0

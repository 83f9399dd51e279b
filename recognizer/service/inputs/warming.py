"""Brings the frame path back into the processor's caches just before a frame is due.

After a pause of 30 ms a decision takes ten times as long, since its code and weights must be
fetched from memory again. So a made-up frame goes first, to a recognizer whose events nobody gets.
"""

import math
from collections.abc import Collection
from time import perf_counter

import msgpack

from recognizer.core.recognizer import Recognizer, somebody_at_rest
from recognizer.service.engine import Engine
from recognizer.service.inputs.feed import Feed
from recognizer.service.messages import Stamper
from skeleton_drivers.wire import decode_frame, encode_frame

_LEAD = 0.002  # seconds before a frame is due; a wait may be a millisecond longer than asked
_COOLED = 0.005  # seconds of rest after which it is worth doing
_MOST_FEEDS = 8  # the frames of more keep the caches warm by themselves


class CacheWarmer:
    """For the thread that delivers to `feeds`. It changes nothing but how long a frame takes."""

    def __init__(self, feeds: Collection[Feed], engine: Engine) -> None:
        self._feeds, self._engine = feeds if len(feeds) <= _MOST_FEEDS else (), engine
        self._recognizer, self._stamper = Recognizer(engine.model, decisions=True), Stamper()
        self._data, self._time = encode_frame(somebody_at_rest(0)), 0.0
        self.due = math.inf
        """When to `run`, by `perf_counter`."""

    def plan(self) -> None:
        """After frames have been delivered."""
        now = perf_counter()
        expected = (feed.expected for feed in self._feeds if feed.expected > now)
        self.due = min(expected, default=math.inf) - _LEAD
        if self.due < now + _COOLED:
            self.due = math.inf

    def run(self) -> None:
        self.due, model = math.inf, self._engine.model
        if model is not self._recognizer.model:
            self._recognizer.swap(model)
        frame = decode_frame(self._data)
        frame.time = self._time = self._time + 1 / model.method.rate
        for event in self._recognizer.push(frame):
            msgpack.packb(self._stamper.message(event).fields, unicode_errors="replace")

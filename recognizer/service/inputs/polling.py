"""Serves every source that can be polled, such as network addresses, on one thread.

Each round takes all the frames that have come. A round that takes long leaves more for the next,
so its length shows how far behind the daemon is. Past `CATCH_UP`, every source's frames are thinned
alike: first to the model's rate, which loses no decision, and then to ever less.
"""

import math
from collections.abc import Mapping
from contextlib import closing
from threading import Event
from time import perf_counter

from recognizer.service.engine import Engine
from recognizer.service.inputs.feed import Feed
from recognizer.service.inputs.warming import CacheWarmer
from skeleton_drivers import Frame
from skeleton_drivers.clock import SILENCE
from skeleton_drivers.sensors.network import Receiver
from skeleton_drivers.source import Pollable

CATCH_UP = 0.25
"""Seconds that a round may take before frames are left out."""

_THINNER = 0.05  # for each so many seconds more, the frames kept are one more pose apart
# Beginning to follow somebody costs several frames. Without these two limits, one long round would
# lose everybody, and following them all anew would make every later round as long.
_ADMITTING = 0.35  # seconds into a round, after which a new or lost source waits for the next
_STALLED = 0.6  # seconds behind, from which only each source's newest frame is kept
_JITTER = 0.005  # seconds by which a frame may be early
_WAKE_SECONDS = 0.2


def poll(feeds: Mapping[Pollable, Feed], engine: Engine, stopping: Event) -> None:
    """Delivers each source's frames to its feed, until `stopping`."""
    by_name = {source.name: feed for source, feed in feeds.items()}
    last_round, warmer = 0.0, CacheWarmer(feeds.values(), engine)
    with closing(Receiver(feeds)) as receiver:
        while not stopping.is_set():
            frames = receiver.poll(max(min(warmer.due - perf_counter(), _WAKE_SECONDS), 0))
            arrived = perf_counter()
            if len(frames) == 1:
                by_name[frames[0].source].deliver(frames[0], arrived)
            elif frames:
                deliver_thinned(frames, by_name, engine.model.method.rate, arrived, last_round)
            elif arrived >= warmer.due:
                warmer.run()
                receiver.look_again()  # which warms the reading of the sockets, too
            if frames:
                warmer.plan()
            last_round = perf_counter() - arrived


def deliver_thinned(
    frames: list[Frame], feeds: Mapping[str, Feed], rate: float, arrived: float, last_round: float
) -> None:
    for age, next_age, frame in oldest_first(frames):
        feed, spent = feeds[frame.source], perf_counter() - arrived
        behind = max(last_round, spent)
        apart = math.ceil((behind - CATCH_UP) / _THINNER)  # poses
        kept = apart <= 0 or (
            is_kept(age, next_age, apart / rate) if behind < _STALLED else not age
        )
        if kept and (spent < _ADMITTING or frame.time - feed.latest <= SILENCE):
            feed.deliver(frame, arrived, hurried=apart > 1)
        else:
            feed.skip(arrived)


def oldest_first(frames: list[Frame]) -> list[tuple[float, float, Frame]]:
    """Each frame after its age and that of its source's next frame, so that sources take turns.

    An age is the seconds before the source's newest frame. After that one comes minus infinity.
    """
    later: dict[str, tuple[float, float]] = {}
    aged = []
    for frame in reversed(frames):
        newest, next_age = later.get(frame.source) or (frame.time, -math.inf)
        aged.append((newest - frame.time, next_age, frame))
        later[frame.source] = newest, newest - frame.time
    return sorted(aged, key=lambda entry: -entry[0])


def is_kept(age: float, next_age: float, spacing: float) -> bool:
    """Whether a frame is one of those that lie `spacing` seconds apart, back from the newest."""
    return next_age + _JITTER < spacing * ((age + _JITTER) // spacing)

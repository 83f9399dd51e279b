"""Serves every source that can be polled, such as network addresses, on one thread."""

from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from threading import Event
from time import perf_counter

from recognizer.service.inputs.feed import Feed
from skeleton_drivers import Frame
from skeleton_drivers.sensors.network import Receiver
from skeleton_drivers.source import Pollable

CATCH_UP = 0.2
"""Seconds spent on a backlog of frames before all but each source's newest are dropped."""

_WAKE_SECONDS = 0.2


def poll(feeds: Mapping[Pollable, Feed], stopping: Event) -> None:
    """Delivers each source's frames to its feed, until `stopping`."""
    by_name = {source.name: feed for source, feed in feeds.items()}
    with closing(Receiver(feeds)) as receiver:
        while not stopping.is_set():
            frames = receiver.poll(_WAKE_SECONDS)
            arrived = perf_counter()
            for newer, frame in _oldest_first(frames):
                feed = by_name[frame.source]
                if newer and perf_counter() - arrived > CATCH_UP:
                    feed.skipped += 1
                else:
                    feed.deliver(frame, arrived)


def _oldest_first(frames: list[Frame]) -> list[tuple[int, Frame]]:
    """Each frame after the count of newer ones from its source, so that sources take turns."""
    if len(frames) == 1:
        return [(0, frames[0])]
    newer = Counter(frame.source for frame in frames)
    ranked = []
    for frame in frames:
        newer[frame.source] -= 1
        ranked.append((newer[frame.source], frame))
    return sorted(ranked, key=lambda entry: -entry[0])

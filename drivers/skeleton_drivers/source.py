"""What every source of frames offers, and what some offer besides."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

from skeleton_drivers.frame import Frame


def gist(detail: str) -> str:
    """Without its numbers, since a report in which only those have changed is no news."""
    return re.sub(r"[-\d.]+", "", detail)


def encodable(text: str) -> str:
    """With `?` for each byte of a file's name that is not UTF-8, which no message could carry."""
    return text.encode(errors="replace").decode()


@dataclass(frozen=True, slots=True)
class Health:
    """How a source is doing.

    Attributes:
        state: `waiting` for its first frame, `running`, `lost` since frames stopped, or `ended`.
        detail: The cause in a user's words, when not running.
        bad_frames: How many frames were refused.
        dropped: How many were left out, because they came faster than they were taken.
    """

    state: Literal["waiting", "running", "lost", "ended"]
    detail: str = ""
    bad_frames: int = 0
    dropped: int = 0


class Source(Protocol):
    """A sensor, a socket, a file or the simulator."""

    @property
    def name(self) -> str:
        """The source as the user gave it; each frame's `source`."""

    def __iter__(self) -> Iterator[Frame]:
        """Frames with rising times, until the source ends or is closed. A sensor never ends."""

    def health(self) -> Health:
        """May be called from any thread."""

    def close(self) -> None:
        """Ends the iteration promptly. May be called from any thread, and more than once."""


@runtime_checkable
class Pollable(Source, Protocol):
    """A source that can be read without waiting, so that one thread can serve many."""

    def fileno(self) -> int:
        """A socket that becomes readable when `receive` may have frames."""

    def receive(self, frames: list[Frame]) -> float:
        """Adds the waiting frames to `frames`.

        Returns the seconds, mostly infinite, after which to call again even if nothing has come.
        """


@runtime_checkable
class Seekable(Source, Protocol):
    """Recordings, which any thread may steer. A pause in their frames is no fault.

    Attributes:
        speed: Seconds of frames played in a second.
        on_jump: Called between two frames that do not continue one another, and after the last.
    """

    speed: float
    paused: bool
    loop: bool
    on_jump: Callable[[], object]

    @property
    def names(self) -> Sequence[str]:
        """Of the recordings, in order. `name` is the one that is playing."""

    @property
    def position(self) -> float:
        """Seconds into the recording that is playing."""

    @property
    def duration(self) -> float:
        """Seconds that this recording lasts."""

    @property
    def finished(self) -> bool:
        """Whether all has been played. The iteration then waits for a seek, a loop or `close`."""

    def seek(self, position: float) -> None:
        """Within the recording that is playing, or that played last."""

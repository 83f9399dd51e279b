"""What every source of frames offers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Protocol

from skeleton_drivers.frame import Frame


@dataclass(frozen=True, slots=True)
class Health:
    """How a source is doing.

    Attributes:
        state: `waiting` for its first frame, `running`, `lost` since frames stopped, or `ended`.
        detail: The cause in a user's words, when not running.
        bad_frames: How many frames were refused.
    """

    state: Literal["waiting", "running", "lost", "ended"]
    detail: str = ""
    bad_frames: int = 0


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

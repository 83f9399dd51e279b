"""What a reader finds in a file, before it is put into our units and axes."""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.layouts import Layout

Maker = Literal["contract", "sensor", "studio"]

USUAL_RATE = 30.0
RATE_NAME = re.compile(r"(video|mocap)?(fps|(frame|sample|sampling|data)?rate|hz|fs|frequency)")


@dataclass(frozen=True, slots=True, eq=False)
class Rows:
    """Bodies, one a row. A row with no joint is an empty room.

    Attributes:
        joints: (rows, joints, 3); NaN or three zeros where a joint is missing.
        seconds: (rows,) from the file's clock, if it has one.
        frames: (rows,) frame numbers at `rate`. Without them or `seconds`, each row is a frame.
        ids: (rows,) without them, there is one person.
        states: (rows, joints), as in `Frame`.
        units: A key of `METRES`, if the file says.
        axes: As in `Hints`, if the format says.
        maker: Settles what the body's shape leaves open. Our own `contract` is taken at its word;
            a `sensor` is faced; a motion capture `studio` has no sensor and units of its own.
        clock: Where `seconds` came from, in a user's words.
        lines: (rows,) the line of each row, for messages.
        order: The name of the order in which the file lists its joints, if it does not name them.
        time_unit: That of the numbers from which `seconds` came.
        started: The Unix time at which `seconds` is 0, if the clock tells it.
    """

    format: str
    layout: Layout
    joints: NDArray[np.floating]
    seconds: NDArray[np.float64] | None = None
    frames: NDArray[np.float64] | None = None
    rate: float = USUAL_RATE
    ids: NDArray[np.uint64] | None = None
    states: NDArray[np.uint8] | None = None
    units: str | None = None
    axes: str | None = None
    maker: Maker = "sensor"
    clock: str = "the file's own"
    lines: NDArray[np.int64] | None = None
    order: str | None = None
    time_unit: str | None = None
    started: float | None = None

    def where(self, row: int) -> str:
        """For a message."""
        return f"frame {row + 1}" if self.lines is None else f"line {self.lines[row]}"

    def at_stated_rate(self, rate: float | None) -> "Rows":
        """With the frame rate that the file states, unless it has a clock."""
        if self.seconds is not None or not (rate and 0 < rate < np.inf):
            return self
        frames = np.arange(len(self.joints)) if self.frames is None else self.frames
        return replace(self, seconds=frames / rate, clock=f"{rate:g} Hz, as the file states")

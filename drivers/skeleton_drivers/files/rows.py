"""What a reader finds in a file, before it is put into our units and axes."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.layouts import Layout

USUAL_RATE = 30.0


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
    maker: Literal["contract", "sensor", "studio"] = "sensor"
    clock: str = "the file's own"
    lines: NDArray[np.int64] | None = None

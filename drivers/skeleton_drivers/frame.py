"""One moment as a sensor saw it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.layouts import Layout

MAX_BODIES = 64
NOT_TRACKED, INFERRED, TRACKED = 0, 1, 2


@dataclass(slots=True, eq=False)
class Frame:
    """Everybody in view at one time. A frame with no bodies means an empty room.

    Attributes:
        time: Seconds on the source's own clock, rising from frame to frame.
        layout: Names the second axis of `joints`.
        ids: The sensor's id for each body. Their order means nothing.
        joints: (bodies, joints, 3), copied on construction. Metres, y up, z away from the sensor;
            the right shoulder of someone who faces it is at larger x. NaN where a joint is missing.
        source: The source as the user gave it.
        states: (bodies, joints) of `NOT_TRACKED`, `INFERRED` or `TRACKED`, if the sensor says.
        floor: The floor's y in metres, if the sensor sees one and has levelled the joints by it.
    """

    time: float
    layout: Layout
    ids: tuple[int, ...]
    joints: NDArray[np.float32]
    source: str = ""
    states: NDArray[np.uint8] | None = None
    floor: float | None = None

    def __post_init__(self) -> None:
        self.time = float(self.time)
        if not math.isfinite(self.time):
            raise InputError(f"a frame's time must be a number of seconds, not {self.time}")
        if self.floor is not None:
            self.floor = float(self.floor) if math.isfinite(self.floor) else None
        if self.states is not None:
            self.states = np.array(self.states, np.uint8, order="C")
        count = len(self.ids)
        if count > MAX_BODIES:
            raise InputError(f"a frame holds at most {MAX_BODIES} bodies, not {count}")
        if count > 1 and len(set(self.ids)) < count:
            raise InputError(f"two bodies in one frame share an id: {self.ids}")
        shape = (count, len(self.layout.joints), 3)
        joints = np.array(self.joints, np.float32, order="C")
        if count == 0 == joints.size:
            joints = joints.reshape(shape)
        if joints.shape != shape:
            raise InputError(f"a frame's joints have the shape {joints.shape}; expected {shape}")
        self.joints = joints
        if self.states is not None and count and self.states.shape != shape[:2]:
            raise InputError(
                f"a frame's states have the shape {self.states.shape}; expected {shape[:2]}"
            )

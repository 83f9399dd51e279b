"""A whole recording in memory, in columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.frame import Frame
from skeleton_drivers.layouts import STANDARD, Layout


@dataclass(frozen=True, slots=True, eq=False)
class Recording:
    """The frames of one source. Each body of each frame is a row; iterating gives `Frame`s.

    Attributes:
        times: (frames,) rising seconds.
        offsets: (frames + 1,) frame `i` owns the rows from `offsets[i]` up to `offsets[i + 1]`.
        ids: (rows,) the body that each row belongs to.
        joints: (rows, joints, 3), as in `Frame`.
        states: (rows, joints), as in `Frame`.
        started: The Unix time at which `times` is 0, if the file tells it.
        floors: (frames,) each frame's `floor`, with NaN for none.
    """

    source: str
    layout: Layout
    times: NDArray[np.float64]
    offsets: NDArray[np.int64]
    ids: NDArray[np.uint64]
    joints: NDArray[np.float32]
    states: NDArray[np.uint8] | None = None
    started: float | None = None
    floors: NDArray[np.float64] | None = None

    @classmethod
    def of_one_body(
        cls,
        joints: NDArray[np.floating],
        times: NDArray[np.floating],
        layout: Layout = STANDARD,
        source: str = "",
    ) -> "Recording":
        """From `joints` (frames, joints, 3) and `times` (frames,)."""
        count = len(times)
        if np.shape(joints) != (count, len(layout.joints), 3):
            raise InputError(
                f"joints have the shape {np.shape(joints)}; "
                f"expected {(count, len(layout.joints), 3)}"
            )
        return cls(
            source,
            layout,
            np.ascontiguousarray(times, np.float64),
            np.arange(count + 1, dtype=np.int64),
            np.ones(count, np.uint64),
            np.ascontiguousarray(joints, np.float32),
        )

    @classmethod
    def of_frames(cls, frames: Iterable[Frame]) -> "Recording":
        """Gathers frames, which must be of one source and one layout."""
        gathered = list(frames)
        if not gathered:
            raise InputError("there are no frames")
        peopled = [frame for frame in gathered if frame.ids] or gathered[:1]
        first = peopled[0]
        if any(frame.layout.joints != first.layout.joints for frame in peopled):
            raise InputError(f"{first.source}: the joint layout changes part of the way through")
        states = [frame.states for frame in peopled if frame.states is not None]
        floors = np.array([frame.floor for frame in gathered], np.float64)
        return cls(
            first.source,
            first.layout,
            np.array([frame.time for frame in gathered]),
            np.cumsum([0, *(len(frame.ids) for frame in gathered)], dtype=np.int64),
            np.array([body for frame in peopled for body in frame.ids], np.uint64),
            np.concatenate([frame.joints for frame in peopled]),
            np.concatenate(states) if len(states) == len(peopled) else None,
            floors=None if np.isnan(floors).all() else floors,
        )

    def __len__(self) -> int:
        return len(self.times)

    def __iter__(self) -> Iterator[Frame]:
        ids = self.ids.tolist()
        bounds = pairwise(self.offsets.tolist())
        floors = [None] * len(self) if self.floors is None else self.floors.tolist()
        for time, (first, last), floor in zip(self.times.tolist(), bounds, floors, strict=True):
            yield Frame(
                time,
                self.layout,
                tuple(ids[first:last]),
                self.joints[first:last],
                self.source,
                None if self.states is None else self.states[first:last],
                floor,
            )

    def part(self, first: int, last: int) -> "Recording":
        """The frames from `first` up to `last`."""
        rows = slice(self.offsets[first], self.offsets[last])
        return replace(
            self,
            times=self.times[first:last],
            offsets=self.offsets[first : last + 1] - self.offsets[first],
            ids=self.ids[rows],
            joints=self.joints[rows],
            states=None if self.states is None else self.states[rows],
            floors=None if self.floors is None else self.floors[first:last],
        )

    @property
    def seconds(self) -> float:
        return float(self.times[-1] - self.times[0]) if len(self) else 0.0

    @property
    def row_times(self) -> NDArray[np.float64]:
        """(rows,) the time of each row's frame."""
        return np.repeat(self.times, np.diff(self.offsets))

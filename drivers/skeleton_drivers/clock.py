"""One rising time line for a source, whatever its own clock does."""

import math

from skeleton_drivers.errors import InputError
from skeleton_drivers.frame import Frame

SILENCE = 0.75
"""Seconds without a frame after which a live source counts as lost, as its people do."""

BREAK = 2.0
"""Seconds that time leaps where frames do not continue one another, so that no track spans it."""

_MAX_LEAD = 1.0  # seconds that one step of the source's clock may exceed the time that passed
_TICK = 0.001


class Splicer:
    """Joins runs of frames whose times start again, as after a seek, a loop or a reopening."""

    def __init__(self) -> None:
        self._latest = -math.inf
        self._shift: float | None = None

    def cut(self) -> None:
        """Says that the next frame begins a new run."""
        self._shift = None

    def place(self, frame: Frame) -> Frame:
        """The first run keeps its times. Each later one begins `BREAK` after the last ended."""
        if self._shift is None:
            self._shift = self._latest + BREAK - frame.time if self._latest > -math.inf else 0.0
        frame.time += self._shift
        self._latest = max(self._latest, frame.time)
        return frame


class Clock:
    """Turns a live source's timestamps into seconds from its first frame.

    Intervals are the source's own. A timestamp that is out of line is refused; if the next one
    follows on from it, the source's clock was reset, and the time line carries on from there.
    A silence on arrival always shows as a gap, so a recording ends tracks where the live run did.
    """

    def __init__(self) -> None:
        self._time = -math.inf
        self._arrival = self._stamp = 0.0
        self._anchor_stamp = self._anchor_time = 0.0
        self._stray_stamp = self._stray_arrival = math.nan
        self._broken = False

    def restart(self) -> None:
        """Says that the next frame has nothing to do with the last: other people, another clock."""
        self._broken = True

    def place(self, stamp: float, arrival: float) -> float:
        """The time of a frame that the source stamped `stamp` and that came at `arrival`."""
        passed = arrival - self._arrival
        time = self._anchor_time + (stamp - self._anchor_stamp)
        step = time - self._time
        if self._broken or passed > SILENCE or not 0 < step <= passed + _MAX_LEAD:
            time = self._anchor_time = self._resume(stamp, arrival)
            self._anchor_stamp = stamp
        self._time, self._stamp, self._arrival = time, stamp, arrival
        self._broken, self._stray_stamp = False, math.nan
        return time

    def _resume(self, stamp: float, arrival: float) -> float:
        if self._time == -math.inf:
            return 0.0
        passed, step = arrival - self._arrival, stamp - self._stamp
        if self._broken:
            return self._time + max(passed, BREAK)
        if 0 < step <= passed + _MAX_LEAD:
            return self._time + max(passed, step, _TICK)
        if 0 < stamp - self._stray_stamp <= arrival - self._stray_arrival + _MAX_LEAD:
            return self._time + max(passed, BREAK if step > 0 else _TICK)
        self._stray_stamp, self._stray_arrival = stamp, arrival
        raise InputError(
            f"a frame's time went from {self._stamp} to {stamp} while {passed:.2f} s passed; "
            "it must be in seconds and rise with every frame"
        )

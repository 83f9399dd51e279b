"""One rising time line for a source, whatever its own clock does."""

import math

from skeleton_drivers.errors import InputError
from skeleton_drivers.frame import Frame

SILENCE = 0.75
"""Seconds without a frame after which a live source counts as lost, as its people do."""

BREAK = 2.0
"""Seconds that time leaps where frames do not continue one another, so that no track spans it."""

# Seconds that one step of the source's clock may exceed the time that passed. A frame counter,
# whose steps are 1, must not pass for seconds.
_MAX_LEAD = 0.75
_PACE_FRAMES, _PACE_SECONDS = 30, 1.0  # over which the pace of the source's clock is measured
_SLOWEST_PACE = 0.05  # a clock in minutes runs at a third of this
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


class _Pace:
    """Notices a clock that rises far too slowly to be in seconds."""

    def __init__(self) -> None:
        self._stamp = self._began = self._arrival = -math.inf
        self._frames = 0
        self._fault = ""

    def check(self, stamp: float, arrival: float) -> None:
        gained, passed = stamp - self._stamp, arrival - self._began
        resumed, self._arrival = arrival - self._arrival > SILENCE, arrival
        self._frames += 1
        if resumed or (self._frames >= _PACE_FRAMES and passed >= _PACE_SECONDS):
            self._stamp, self._began, self._frames, self._fault = stamp, arrival, 0, ""
            if not resumed and 0 < gained < _SLOWEST_PACE * passed:
                self._fault = f"the frames' time rose by {gained:.2g} while {passed:.2f} s passed"
        if self._fault:
            raise InputError(f"{self._fault}; it must be in seconds")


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
        self._pace = _Pace()

    def restart(self) -> None:
        """Says that the next frame has nothing to do with the last: other people, another clock."""
        self._broken, self._pace = True, _Pace()

    def place(self, stamp: float, arrival: float) -> float:
        """The time of a frame that the source stamped `stamp` and that came at `arrival`."""
        self._pace.check(stamp, arrival)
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
            "it must be in seconds, not a count of frames or milliseconds, and rise with each frame"
        )

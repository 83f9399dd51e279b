"""What all live sources share: a time line, and health that is judged by arrival."""

import logging
import math
from time import perf_counter

from skeleton_drivers.clock import SILENCE, Clock
from skeleton_drivers.frame import Frame
from skeleton_drivers.source import Health

_FAULT_SHOWN = 10.0  # seconds for which a fault stays in the health, and before it is logged again

logger = logging.getLogger(__name__)


class LiveSource:
    """The part of a `Source` that does not depend on where frames come from.

    Attributes:
        dropped: How many frames were left out to stay current.
    """

    def __init__(self, name: str, explanation: str) -> None:
        self.name = name
        self.dropped = 0
        self._explanation = explanation  # why no frames come, if none do
        self._clock = Clock()
        self._closed = False
        self._arrival = -math.inf
        self._bad_frames = 0
        self._fault = ""
        self._fault_at = self._logged_at = -math.inf

    def health(self) -> Health:
        now = perf_counter()
        fault = self._fault if now - self._fault_at < _FAULT_SHOWN else ""
        counts = self._bad_frames, self.dropped
        if self._closed:
            return Health("ended", "", *counts)
        if now - self._arrival <= SILENCE:
            return Health("running", fault, *counts)
        detail = fault or self._explanation
        return Health("waiting" if self._arrival == -math.inf else "lost", detail, *counts)

    def close(self) -> None:
        self._closed = True

    def _admit(self, frame: Frame, arrival: float) -> Frame:
        """Puts `frame` on this source's time line, or raises `InputError`."""
        frame.time = self._clock.place(frame.time, arrival)
        frame.source = self.name
        self._arrival = arrival
        return frame

    def _refuse(self, cause: str) -> None:
        """Counts a frame that cannot be used."""
        self._bad_frames += 1
        self._report(cause)

    def _report(self, fault: str) -> None:
        self._fault, self._fault_at = fault, perf_counter()
        if self._fault_at - self._logged_at > _FAULT_SHOWN:
            self._logged_at = self._fault_at
            logger.warning("%s: %s", self.name, fault)

"""Keeps a sensor running: opens it, reads it, and opens it again when it fails or falls silent."""

from collections.abc import Callable, Iterator
from contextlib import closing
from time import perf_counter, sleep
from typing import Protocol

from skeleton_drivers.clock import SILENCE
from skeleton_drivers.errors import InputError
from skeleton_drivers.frame import Frame
from skeleton_drivers.sensors.live import LiveSource

_FIRST_RETRY, _LAST_RETRY = 0.5, 30.0  # seconds; the wait doubles from one to the other
_NAP = 0.1


class DeviceError(Exception):
    """A sensor failed, in a user's words."""


class Device(Protocol):
    """An open sensor. It is made, read and closed on one thread."""

    def read(self) -> Frame | None:
        """The next frame, on the sensor's own clock, or None after a short wait."""

    def explain(self) -> str:
        """Why no frames come."""

    def close(self) -> None: ...


class SensorSource(LiveSource):
    """A source that outlives its sensor's faults, and says in its health what they are.

    Args:
        connect: Opens the sensor, on the iterating thread.
        patience: Seconds without a frame after which the sensor is opened again.
    """

    def __init__(self, name: str, connect: Callable[[], Device], patience: float) -> None:
        super().__init__(name, "the sensor is starting")
        self._connect = connect
        self._patience = patience

    def __iter__(self) -> Iterator[Frame]:
        delay, failures = _FIRST_RETRY, 0
        while not self._closed:
            began = perf_counter()
            try:
                with closing(self._connect()) as device:
                    yield from self._read(device)
            except (Exception, SystemExit) as error:  # whatever a driver does, the daemon goes on
                if self._arrival > began:
                    delay, failures = _FIRST_RETRY, 0
                failures += 1
                cause = str(error) if isinstance(error, DeviceError) else repr(error)
                self._explanation = f"{cause} (attempt {failures}; trying again in {delay:g} s)"
                self._report(self._explanation)
            retry = perf_counter() + delay
            while not self._closed and perf_counter() < retry:
                sleep(_NAP)
            delay = min(2 * delay, _LAST_RETRY)

    def _read(self, device: Device) -> Iterator[Frame]:
        latest = perf_counter()
        while not self._closed:
            try:
                frame, now = device.read(), perf_counter()
                if frame is not None:
                    yield self._admit(frame, now)
                    latest = now
                    continue
            except InputError as error:
                self._refuse(str(error))
            silence = perf_counter() - latest
            if silence > self._patience:
                raise DeviceError(device.explain())
            if silence > SILENCE / 2:
                self._explanation = device.explain()

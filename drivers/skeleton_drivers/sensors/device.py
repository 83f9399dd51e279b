"""Keeps a sensor running: opens it, reads it, and opens it again when it fails or falls silent."""

from collections.abc import Callable, Iterator
from contextlib import closing
from time import perf_counter, sleep
from typing import Protocol

from skeleton_drivers.backoff import Backoff
from skeleton_drivers.clock import SILENCE
from skeleton_drivers.errors import InputError
from skeleton_drivers.frame import Frame
from skeleton_drivers.sensors.live import LiveSource

_NAP, _NAP_AFTER_BAD_FRAME = 0.1, 0.01


class DeviceError(Exception):
    """A sensor failed and must be opened again. The text is in a user's words."""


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
        self._backoff = Backoff()

    def __iter__(self) -> Iterator[Frame]:
        while not self._closed:
            try:
                with closing(self._connect()) as device:
                    yield from self._read(device)
            except (Exception, SystemExit) as error:  # whatever a driver does, the daemon goes on
                retry = perf_counter() + self._backoff.fail()
                attempt = self._backoff.failures
                self._explanation = f"{_cause(error)} (attempt {attempt}; trying again)"
                self._report(self._explanation)
                while not self._closed and perf_counter() < retry:
                    sleep(_NAP)

    def _read(self, device: Device) -> Iterator[Frame]:
        opened = perf_counter()
        self._clock.restart()
        while not self._closed:
            if (frame := self._next(device)) is not None:
                yield frame
                continue
            silence = perf_counter() - max(opened, self._arrival)
            if silence > self._patience:
                raise DeviceError(device.explain())
            if silence > SILENCE / 2:
                self._explanation = device.explain()

    def _next(self, device: Device) -> Frame | None:
        try:
            frame = device.read()
            if frame is None:
                return None
            self._admit(frame, perf_counter())
        except DeviceError:
            raise
        except Exception as error:  # one bad frame is no reason to restart the sensor
            self._refuse(f"a frame could not be read: {_cause(error)}")
            sleep(_NAP_AFTER_BAD_FRAME)
            return None
        if self._backoff.failures:
            self._backoff.reset()
            self._fault = ""
        return frame


def _cause(error: BaseException) -> str:
    return str(error) if isinstance(error, DeviceError | InputError) else repr(error)

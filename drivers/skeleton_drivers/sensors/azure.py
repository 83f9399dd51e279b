"""Azure Kinect and Orbbec Femto. Their library exits on any error, so it runs in a child."""

import queue
import subprocess
import sys
import threading
from contextlib import suppress
from importlib.util import find_spec
from typing import IO

import msgpack

from skeleton_drivers.errors import InputError
from skeleton_drivers.frame import Frame
from skeleton_drivers.sensors.device import DeviceError, SensorSource
from skeleton_drivers.wire import frame_of

_CHILD = "skeleton_drivers.sensors.azure_child"
_PATIENCE = 60.0  # the tracker loads its network before the first frame
_WAIT_SECONDS = 0.1
_EXIT_SECONDS = 1.0
_QUEUE = 64  # frames


def open_azure(name: str, patience: float = _PATIENCE) -> SensorSource:
    """Needs the `azure` extra, but no sensor yet."""
    if find_spec("pykinect_azure") is None:
        raise InputError(
            'the azure source needs pykinect-azure: run `pip install ".[azure]"` in the checkout'
        )
    return SensorSource(name, _Azure, patience)


class _Azure:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", _CHILD],
            bufsize=0,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
        )
        self._messages: queue.Queue[object] = queue.Queue()
        self._closing = False
        threading.Thread(
            target=self._listen, args=(self._process.stdout,), name="azure", daemon=True
        ).start()

    def read(self) -> Frame | None:
        try:
            message = self._messages.get(timeout=_WAIT_SECONDS)
        except queue.Empty:
            return None
        if isinstance(message, str):
            raise DeviceError(f"the Azure Kinect library stopped: {message}")
        return frame_of(message, "")

    def explain(self) -> str:
        return "the body tracker sends no frames"

    def close(self) -> None:
        self._closing = True
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        self._process.kill()
        self._process.wait()

    def _listen(self, pipe: IO[bytes]) -> None:
        """Queues the child's messages. Closing the pipe tells it to stop the cameras and leave."""
        with pipe:
            for message in msgpack.Unpacker(pipe, use_list=False):
                if self._closing:
                    return
                if self._messages.qsize() >= _QUEUE:
                    with suppress(queue.Empty):
                        self._messages.get_nowait()
                self._messages.put(message)
        self._messages.put(f"its process ended with status {self._process.wait()}")

"""Processes for slow work, which keep out of the daemon's way and end with it."""

import ctypes
import multiprocessing
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any, NamedTuple

import numpy as np

from skeleton_drivers import InputError

_NICENESS = 10
_BELOW_NORMAL = 0x4000  # Windows' priority class
_PIECE = 2**20  # bytes


class Progress(NamedTuple):
    stage: str
    fraction: float


def send(pipe: Connection, message: object) -> None:
    """Arrays go in pieces, since copying an hour's frames at once would hold the GIL too long."""
    buffers: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(message, 5, buffer_callback=buffers.append)
    arrays = [buffer.raw() for buffer in buffers]
    pipe.send((rest, [len(array) for array in arrays]))
    for array in arrays:
        for start in range(0, len(array), _PIECE):
            pipe.send_bytes(array[start : start + _PIECE])


def receive(pipe: Connection) -> Any:
    """What `send` has sent."""
    rest, sizes = pipe.recv()
    arrays = [np.empty(size, np.uint8).data for size in sizes]
    for array in arrays:
        for start in range(0, len(array), _PIECE):
            pipe.recv_bytes_into(array, start)
    return pickle.loads(rest, buffers=arrays)


class Worker:
    """Runs `main(daemon)` in a new process, at once.

    `main` receives one job, sends any `Progress`, and returns the result or raises `InputError`.

    Args:
        task: What errors call the work.
    """

    def __init__(self, task: str, main: Callable[[Connection], object]) -> None:
        self._task = task
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=[main, far_end], daemon=True)
        with far_end:
            self.process.start()

    def do(self, job: object, on_progress: Callable[[Progress], object]) -> Any:
        """Waits for the result."""
        try:
            send(self._pipe, job)
            while isinstance(answer := receive(self._pipe), Progress):
                on_progress(answer)
        except (EOFError, OSError):
            message = f"the {self._task} process ended early; see the daemon's log"
            raise InputError(message) from None
        if isinstance(answer, InputError):
            raise answer
        return answer

    def close(self, waiting: Thread | None) -> None:
        """Ends the process, and so the thread that is `waiting` in `do`."""
        self.process.kill()
        if waiting:
            waiting.join()
        self.process.join()
        self._pipe.close()


def _serve(main: Callable[[Connection], object], daemon: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the daemon
    Thread(target=_end_with_daemon, daemon=True).start()
    lower_priority()
    with suppress(EOFError, ConnectionError):
        try:
            send(daemon, main(daemon))
        except InputError as error:
            send(daemon, InputError(str(error)))


def _end_with_daemon() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def lower_priority() -> None:
    """Lets the daemon go first. On Linux even a low priority can hold it up for milliseconds."""
    if sys.platform == "win32":
        kernel32 = ctypes.windll.kernel32
        kernel32.SetPriorityClass(ctypes.c_void_p(kernel32.GetCurrentProcess()), _BELOW_NORMAL)
    else:
        os.nice(max(_NICENESS - os.nice(0), 0))
    if sys.platform == "linux":
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, cores[1:] or cores)

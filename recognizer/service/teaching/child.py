"""The process that trains. It imports what is heavy only once it has lowered its priority."""

import ctypes
import hashlib
import multiprocessing
import os
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from threading import Thread
from typing import NamedTuple

from skeleton_drivers import Example, InputError

TAUGHT = "taught"
"""A key in the `about` of each model that was trained on the takes folder."""

BASE_DIGEST = "extends_sha256"
"""A key in that `about`: the `digest` of the model that it extends, if any."""

_IDLE_SECONDS = 600  # without a job, before the memory is given back
_NICENESS = 10
_BELOW_NORMAL = 0x4000  # Windows' priority class


class Job(NamedTuple):
    """`base` is the name and the file of a model to extend; `warnings` are known beforehand."""

    examples: list[Example]
    either_hand: bool
    base: tuple[str, bytes] | None
    warnings: list[str]


class Progress(NamedTuple):
    stage: str
    fraction: float


def digest(file: bytes) -> str:
    return hashlib.sha256(file).hexdigest()


def main(daemon: Connection) -> None:
    """Does one `Job`: sends `Progress`s, and then the model's file or an `InputError`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the daemon
    Thread(target=_end_with_daemon, daemon=True).start()
    lower_priority()
    with suppress(EOFError, ConnectionError):
        if not daemon.poll():
            _warm_up()
        if daemon.poll(_IDLE_SECONDS):
            try:
                daemon.send(_train(daemon.recv(), daemon))
            except InputError as error:
                daemon.send(error)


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


def _warm_up() -> None:
    """Compiles every kernel of training while the user is still performing."""
    from recognizer.training.train import train
    from skeleton_drivers.simulator import perform

    examples = [Example(perform(["circle"], seed=0).recording, "circle")]
    brief = {"effort": 0.1}
    train(examples, settings=brief, extend=train(examples, settings=brief))


def _train(job: Job, daemon: Connection) -> bytes:
    from recognizer.storage import model_from_bytes, model_to_bytes
    from recognizer.training.train import train

    model = train(
        job.examples,
        either_hand=job.either_hand,
        extend=model_from_bytes(job.base[1], job.base[0]) if job.base else None,
        progress=lambda stage, fraction: daemon.send(Progress(stage, fraction)),
    )
    lineage = {BASE_DIGEST: digest(job.base[1])} if job.base else {}
    return model_to_bytes(replace(model, about={**model.about, **lineage, TAUGHT: True}))

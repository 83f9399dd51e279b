"""Locks that let daemons share a models folder. The system releases those of a killed process."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from recognizer.service.errors import ConflictError

_FOLDER = ".locks"
_WAIT_SECONDS = 30


def _lock(folder: Path, name: str) -> BaseFileLock:
    (folder / _FOLDER).mkdir(parents=True, exist_ok=True)
    return FileLock(folder / _FOLDER / name, thread_local=False)


def try_lock(folder: Path, name: str) -> BaseFileLock | None:
    """The lock of that name, which any thread may `release`; None if somebody else holds it."""
    lock = _lock(folder, name)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Meanwhile no other thread or daemon changes the models folder. It cannot be nested."""
    lock = _lock(folder, "writing")
    try:
        lock.acquire(_WAIT_SECONDS)
    except Timeout:
        raise ConflictError(f"another daemon keeps writing to {folder}") from None
    try:
        yield
    finally:
        lock.release()

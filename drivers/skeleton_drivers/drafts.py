"""Writes a file as a draft, which takes the old file's place only once it is whole."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_ANY_DRAFT = f".{'[0-9a-f]' * 32}.partial"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a file to write, which takes the place of `path` if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield draft
        with draft.open("rb+") as file:  # or a power cut could leave an empty file in its place
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        with suppress(OSError):  # or it would hide the reason why nothing could be written
            draft.unlink()


def remove_drafts(folder: Path, age: float) -> None:
    """Deletes what killed writers left: drafts that nobody has written to for `age` seconds."""
    for draft in folder.glob(_ANY_DRAFT):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > age:
                draft.unlink()

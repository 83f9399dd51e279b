"""The one rule for every file that a command writes.

An output is never one of the command's inputs, and never replaces a file of another kind. An old
file of its own kind stays until the new one is whole, which `skeleton_drivers.drafts` sees to.
"""

import os
import re
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path

from skeleton_drivers import InputError
from skeleton_drivers.drafts import remove_drafts
from skeleton_drivers.skel import begins_skel

_HEAD_BYTES = 4096
_ABANDONED_SECONDS = 24 * 3600


class Kind(StrEnum):
    RECORDING = "a .skel recording"
    TABLE = "a table of joints"
    LABELS = "a labels file"
    ELAN = "an ELAN file"
    MODEL = "a model"
    EVENT_LOG = "an event log"
    PICTURE = "a picture"
    PAGE = "a web page"


_SIGNATURES = {
    Kind.MODEL: rb'(?s:.{8})\{"',
    Kind.EVENT_LOG: rb'(.*\n)?\{"v": \d+, "type": |\{"[^}\n]*\Z',  # or one line, cut by a crash
    Kind.PICTURE: rb"\x89PNG|%PDF|(<\?xml[^>]*>\s*)?<(!doctype )?svg",
    Kind.ELAN: rb"(?s:.*)<ANNOTATION_DOCUMENT",
    Kind.PAGE: rb"\s*<(!doctype )?html",
    Kind.TABLE: rb".*\w_[xyz]\b",
}


def check_destination(
    path: Path, kind: Kind, inputs: Iterable[str | Path | None], *, overwrite: bool = True
) -> None:
    """Raises `InputError` unless a file of `kind` may be written at `path`. Call it before work.

    Args:
        inputs: All that the command reads. Any that name no file are passed over.
        overwrite: False for a command that has `--overwrite` and was not given it.
    """
    remove_drafts(path.parent, _ABANDONED_SECONDS)
    if path.is_dir():
        raise InputError(f"{path} is a folder; give the name of a file")
    if not path.is_file():
        return
    if any(given and os.path.isfile(given) and path.samefile(given) for given in inputs):  # noqa: PTH113 (it never raises)
        raise InputError(f"{path} is also an input; choose another name")
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    found = _kind_of(path, head)
    # A log may have any name, so only its content can show that it is one.
    if found != kind and (found or (head and kind is Kind.EVENT_LOG)):
        raise InputError(
            f"{path} is {f'{found}, and ' if found else ''}not {kind}; choose another name"
        )
    if not overwrite:
        raise InputError(f"{path} already exists; choose another name, or give --overwrite")


def _kind_of(path: Path, head: bytes) -> Kind | None:
    from skeleton_drivers.files.labels import is_labels_file

    if begins_skel(head):
        return Kind.RECORDING
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, head, re.IGNORECASE):
            return kind
    return Kind.LABELS if is_labels_file(path) else None

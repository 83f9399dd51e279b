"""Recognises a recording by its content, and reads it."""

import re
from collections.abc import Iterator
from pathlib import Path

from skeleton_drivers.errors import InputError
from skeleton_drivers.files import dataset_files
from skeleton_drivers.files.hints import NO_HINTS, Hints
from skeleton_drivers.files.reading import assemble
from skeleton_drivers.frame import Frame
from skeleton_drivers.recording import Recording

_NUMBER = rb"[-+.\deE]+"
_SIGNATURES = (
    (rb"\d+ 20\s*\n(0|40|80)\s", dataset_files.read_daily),
    (rb"(%b +){2}%b\s*\n" % (_NUMBER, _NUMBER), dataset_files.read_kard),
    (rb"(%b +){3}%b\s*\n" % (_NUMBER, _NUMBER), dataset_files.read_action3d),
    (rb"\d+( +%b){60}\s*\n" % _NUMBER, dataset_files.read_utkinect),
    (rb"\d+(,%b){170},\s*\n" % _NUMBER, dataset_files.read_cad60),
    (rb"HipCenter; ?Spine;", dataset_files.read_precog),
)


def read_recording(path: str | Path, hints: Hints = NO_HINTS) -> Recording:
    """A whole recording, whatever its format."""
    path = Path(path)
    with path.open("rb") as file:
        head = file.read(16384)
    for signature, reader in _SIGNATURES:
        if re.match(signature, head):
            return assemble(path, reader(path), hints)
    raise InputError(f"{path} is in no known format")


def read_frames(path: str | Path, hints: Hints = NO_HINTS) -> Iterator[Frame]:
    """The frames of a recording."""
    return iter(read_recording(path, hints))

"""Recognises a recording by its content, and reads it."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from skeleton_drivers.errors import InputError
from skeleton_drivers.files import dataset_files
from skeleton_drivers.files.amc import read_amc
from skeleton_drivers.files.azure_json import read_azure_json
from skeleton_drivers.files.bvh import read_bvh
from skeleton_drivers.files.hints import NO_HINTS, Hints
from skeleton_drivers.files.ntu import read_ntu
from skeleton_drivers.files.reading import Reading, assemble
from skeleton_drivers.files.rows import Rows
from skeleton_drivers.files.tables import read_table
from skeleton_drivers.frame import Frame
from skeleton_drivers.recording import Recording
from skeleton_drivers.skel import read_skel
from skeleton_drivers.video import is_video, open_video

_HEAD_BYTES = 2**17
_SKEL = b"\xa6format\xa4skel"
_NUMBER = r"[-+.\deE]++"
_END = r"[ \t]*\r?\n"
_SIGNATURES: dict[str, Callable[[Path], Rows]] = {
    r"\s*(?i:HIERARCHY\s+ROOT)\s": read_bvh,
    r'\s*\{\s*"': read_azure_json,
    rf"\d+{_END}\d{_END}": read_ntu,
    rf"\d+ 20{_END}(0|40|80){_END}": dataset_files.read_daily,
    rf"(({_NUMBER} +){{2}}{_NUMBER}{_END}){{14}}": dataset_files.read_kard,
    rf"(({_NUMBER} +){{3}}{_NUMBER}{_END}){{19}}": dataset_files.read_action3d,
    rf"\d+(  +{_NUMBER}){{60}}{_END}": dataset_files.read_utkinect,
    rf"\d+(,{_NUMBER}){{170}},{_END}": dataset_files.read_cad60,
    rf"\d+( +{_NUMBER}){{80}}{_END}": dataset_files.read_msrc12,
    r"HipCenter; ?Spine;[\w; ]+;\s?FootRight\s": dataset_files.read_precog,
}
_SMARTFALL = rf"{_NUMBER}(,{_NUMBER}){{95}}{_END}"  # with its name: other tables look the same
_AMC = r"(?im)^:(fully-specified|degrees|radians)\s|^1\r?\nroot "


def is_skel(path: str | Path) -> bool:
    """By its name, or else by its header."""
    if Path(path).is_dir():
        raise InputError(f"{path} is a folder; expected one recording")
    with Path(path).open("rb") as file:
        return Path(path).suffix.lower() == ".skel" or _SKEL in file.read(16)


def _rows(path: Path, hints: Hints) -> Rows:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        head = file.read(_HEAD_BYTES)
    if not head.strip():
        raise InputError(f"{path} is empty")
    if head.startswith("MATLAB "):
        return dataset_files.read_mhad(path)
    if "\0" in head[:100]:
        raise InputError(f"{path} is neither a .skel recording nor UTF-8 text; save it as such")
    if re.fullmatch(dataset_files.SMARTFALL_NAME, path.name) and re.match(_SMARTFALL, head):
        return dataset_files.read_smartfall(path)
    for signature, reader in _SIGNATURES.items():
        if re.match(signature, head):
            return reader(path)
    if ":bonedata" in head:
        raise InputError(f"{path} is a skeleton with no movement; give the AMC file that moves it")
    if re.search(_AMC, head):
        return read_amc(path, hints.skeleton)
    return read_table(path, head, hints)


def understand(path: str | Path, hints: Hints = NO_HINTS) -> Reading:
    """A whole recording, with how its file was understood."""
    if is_skel(path):
        frames = list(read_skel(path))
        if not frames:
            raise InputError(f"{path} holds no frames")
        recording = Recording.of_frames(frames)
        recording = replace(recording, times=recording.times - recording.times[0])
        return Reading(recording, ".skel", "m", "x,y,z", "the file's own")
    if is_video(path):
        clock = f"{hints.rate:g} Hz, as given" if hints.rate else "the file's own"
        return Reading(Recording.of_frames(open_video(path, hints)), "video", "m", "x,y,z", clock)
    with np.errstate(invalid="ignore", over="ignore"):  # what is not finite ends up as missing
        return assemble(os.fspath(path), _rows(Path(path), hints), hints)


def read_recording(path: str | Path, hints: Hints = NO_HINTS) -> Recording:
    """A whole recording, whatever its format."""
    return understand(path, hints).recording


def read_frames(path: str | Path, hints: Hints = NO_HINTS) -> Iterator[Frame]:
    """The frames of a recording. Only a `.skel` file or a video is read as they are asked for."""
    if is_skel(path):
        return read_skel(path)
    return iter(open_video(path, hints) if is_video(path) else read_recording(path, hints))

"""Recognises a recording by its content, and reads it."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from skeleton_drivers.errors import InputError
from skeleton_drivers.files.hints import NO_HINTS, Hints
from skeleton_drivers.files.readers import read_rows
from skeleton_drivers.files.reading import Reading, assemble
from skeleton_drivers.frame import Frame
from skeleton_drivers.recording import Recording
from skeleton_drivers.skel import read_skel, skel_started
from skeleton_drivers.video import is_video, open_video

RECORDING_SUFFIXES = (
    *(".skel", ".csv", ".tsv", ".txt", ".json", ".jsonl", ".skeleton", ".bvh", ".amc", ".trc"),
    *(".mat", ".npy", ".npz"),
)
_SKEL = b"\xa6format\xa4skel"
_OURS = {"units": "m", "axes": "x,y,z", "time_unit": "s"}


def is_skel(path: str | Path) -> bool:
    """By its name, or else by its header."""
    if Path(path).is_dir():
        raise InputError(f"{path} is a folder; expected one recording")
    with Path(path).open("rb") as file:
        return Path(path).suffix.lower() == ".skel" or _SKEL in file.read(16)


def _is_streamed(path: str | Path, hints: Hints) -> bool:
    """Whether it is a `.skel` file or a video, to which few hints apply."""
    fixed = [name for name, ours in _OURS.items() if getattr(hints, name) != ours]
    if is_skel(path):
        reason = "a .skel recording, which is already in metres and seconds, with named joints"
        hints.decline(path, reason, *fixed, "layout", "skeleton", "rate", "field_of_view")
    elif is_video(path):
        hints.decline(path, "which is a video", *fixed, "layout", "skeleton")
    else:
        return False
    return True


def understand(path: str | Path, hints: Hints = NO_HINTS) -> Reading:
    """A whole recording, with how its file was understood."""
    if not _is_streamed(path, hints):
        with np.errstate(all="ignore"):  # what is not finite ends up as missing
            return assemble(os.fspath(path), read_rows(Path(path), hints), hints)
    if not is_skel(path):
        clock = f"{hints.rate:g} Hz, as given" if hints.rate else "the file's own"
        return Reading(Recording.of_frames(open_video(path, hints)), "video", "m", "x,y,z", clock)
    frames = list(read_skel(path))
    if not frames:
        raise InputError(f"{path} holds no frames")
    recording = Recording.of_frames(frames)
    times = recording.times - recording.times[0]
    recording = replace(recording, times=times, started=skel_started(path))
    return Reading(recording, ".skel", "m", "x,y,z", "the file's own")


def read_recording(path: str | Path, hints: Hints = NO_HINTS) -> Recording:
    """A whole recording, whatever its format."""
    return understand(path, hints).recording


def open_frames(path: str | Path, hints: Hints = NO_HINTS) -> tuple[Iterator[Frame], float | None]:
    """As `read_frames`, with the Unix time of the first frame if the file tells it."""
    if not _is_streamed(path, hints):
        recording = read_recording(path, hints)
        return iter(recording), recording.started
    if is_skel(path):
        return read_skel(path), skel_started(path)
    return iter(open_video(path, hints)), None


def read_frames(path: str | Path, hints: Hints = NO_HINTS) -> Iterator[Frame]:
    """The frames of a recording. Only a `.skel` file or a video is read as they are asked for."""
    return open_frames(path, hints)[0]

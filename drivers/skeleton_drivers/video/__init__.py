"""Skeletons from an ordinary camera or a video file. This module alone needs no extra."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from skeleton_drivers.errors import InputError
from skeleton_drivers.source import Source

if TYPE_CHECKING:
    from skeleton_drivers.files import Hints
    from skeleton_drivers.video.frames import VideoFrames

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".wmv"),
    *(".mpg", ".mpeg", ".mts", ".m2ts", ".ts", ".flv", ".ogv"),
)
FIELD_OF_VIEW = 60.0
"""Degrees across the picture's longer side, unless the user gives another."""

_SIGNATURES = {0: b"\x1a\x45\xdf\xa3", 4: b"ftyp", 8: b"AVI "}  # Matroska, MP4 and AVI, by offset


def is_video(path: str | Path) -> bool:
    """By its name, or else by its header."""
    if Path(path).is_dir():
        return False
    with Path(path).open("rb") as file:
        head = file.read(16)
    marked = any(head.startswith(mark, offset) for offset, mark in _SIGNATURES.items())
    return marked or Path(path).suffix.lower() in VIDEO_SUFFIXES


def open_video(path: str | Path, hints: "Hints") -> "VideoFrames":
    """A video file's frames. A bad file or pose model is refused at once."""
    _require_extra(path)
    from skeleton_drivers.video.frames import VideoFrames

    return VideoFrames(path, hints)


def open_webcam(name: str, hints: "Hints") -> Source:
    """Opens `webcam`, which is the first camera, or `webcam:N`."""
    _, colon, number = name.partition(":")
    if colon and not re.fullmatch("[0-9]{1,3}", number):
        raise InputError(f"{name}: expected webcam, or webcam:N with a camera's number from 0")
    _require_extra(name)
    from skeleton_drivers.video.webcam import WebcamSource

    return WebcamSource(name, int(number or 0), hints)


def _require_extra(source: str | Path) -> None:
    if not (find_spec("av") and find_spec("ai_edge_litert")):
        raise InputError(
            f"{source} needs the extra named 'video': in the project's folder, run "
            'pip install ".[video]"'
        )

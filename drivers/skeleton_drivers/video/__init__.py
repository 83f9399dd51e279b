"""Skeletons from an ordinary camera or a video file. This module alone needs no extra."""

from importlib.util import find_spec
from pathlib import Path

from skeleton_drivers.errors import InputError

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


def require_extra(source: str | Path) -> None:
    """Raises `InputError` unless the other modules of this package can be imported."""
    if not (find_spec("av") and find_spec("ai_edge_litert")):
        raise InputError(
            f"{source} needs the extra named 'video': in the project's folder, run "
            'pip install ".[video]"'
        )

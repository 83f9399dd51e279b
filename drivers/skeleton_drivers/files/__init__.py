"""Reads recordings and their labels in the forms that people have, and writes our own."""

from skeleton_drivers.files.folders import read_examples
from skeleton_drivers.files.formats import read_frames, read_recording
from skeleton_drivers.files.hints import NO_HINTS, Hints
from skeleton_drivers.files.writing import write_csv, write_labels

__all__ = [
    "NO_HINTS",
    "Hints",
    "read_examples",
    "read_frames",
    "read_recording",
    "write_csv",
    "write_labels",
]

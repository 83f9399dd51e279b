"""Reads recordings and their labels in the forms that people have, and writes our own."""

from skeleton_drivers.files.formats import read_frames, read_recording
from skeleton_drivers.files.hints import NO_HINTS, Hints
from skeleton_drivers.files.labels import read_examples

__all__ = ["NO_HINTS", "Hints", "read_examples", "read_frames", "read_recording"]

"""Skeleton frames from sensors, files and the network."""

from skeleton_drivers.errors import InputError
from skeleton_drivers.examples import Example, Span
from skeleton_drivers.frame import Frame
from skeleton_drivers.layouts import LAYOUTS, STANDARD, Layout
from skeleton_drivers.recording import Recording
from skeleton_drivers.source import Health, Source

__all__ = [
    "LAYOUTS",
    "STANDARD",
    "Example",
    "Frame",
    "Health",
    "InputError",
    "Layout",
    "Recording",
    "Source",
    "Span",
]

"""Skeleton frames from sensors, files and the network."""

from skeleton_drivers.errors import InputError
from skeleton_drivers.examples import Example, Span
from skeleton_drivers.frame import Frame
from skeleton_drivers.layouts import LAYOUTS, STANDARD, Layout
from skeleton_drivers.opening import open_source
from skeleton_drivers.recording import Recording
from skeleton_drivers.replay import Replay
from skeleton_drivers.skel import SkelWriter, read_skel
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
    "Replay",
    "SkelWriter",
    "Source",
    "Span",
    "open_source",
    "read_skel",
]

"""Opens a source by the name that a user gives it."""

from pathlib import Path
from typing import TYPE_CHECKING

from skeleton_drivers.errors import InputError
from skeleton_drivers.replay import MAX_SPEED, Playback, RecordedFrames
from skeleton_drivers.source import Source

if TYPE_CHECKING:
    from skeleton_drivers.files import Hints
    from skeleton_drivers.security import Security

LIVE_SOURCES = ("kinect2", "azure", "webcam", "simulated")


def _kind(name: str) -> str:
    return "webcam" if name.lower().startswith("webcam:") else name.lower()


def is_live(spec: str | Path) -> bool:
    """Whether `spec` names a sensor, the simulator or an address, rather than a file."""
    return isinstance(spec, str) and (_kind(spec) in LIVE_SOURCES or "://" in spec)


def open_source(
    spec: str | Path, *, hints: "Hints | None" = None, security: "Security | None" = None
) -> Source:
    """Opens `kinect2`, `azure`, `webcam`, `simulated`, `tcp://HOST:PORT` to listen on, or a file.

    A file is read as fast as it is asked for; the others run in real time and never end. `hints`
    are for a file or a webcam, and `security` for an address.
    """
    name = str(spec)
    if not is_live(spec):
        if not Path(spec).exists():
            raise InputError(
                f"{name}: no such file; a source is a file, {', '.join(LIVE_SOURCES)} "
                "or tcp://HOST:PORT"
            )
        return Playback(name, RecordedFrames(spec, hints), MAX_SPEED)
    if hints:
        of_files = "units", "axes", "rate", "time_unit", "layout", "skeleton"
        lens = () if _kind(name) == "webcam" else ("field_of_view",)
        hints.decline(name, "which is a live source", *of_files, *lens)
    match _kind(name):
        case "kinect2":
            from skeleton_drivers.sensors.kinect2 import open_kinect2

            return open_kinect2(name)
        case "azure":
            from skeleton_drivers.sensors.azure import open_azure

            return open_azure(name)
        case "webcam":
            from skeleton_drivers.files import NO_HINTS
            from skeleton_drivers.video import open_webcam

            return open_webcam(name, hints or NO_HINTS)
        case "simulated":
            from skeleton_drivers.simulator import Simulation

            return Playback(name, Simulation())
        case _:
            from skeleton_drivers.sensors.network import NetworkSource

            return NetworkSource(name, security)

"""What a user can say about a file or a camera that does not say it itself."""

import logging
import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from skeleton_drivers.errors import InputError
from skeleton_drivers.figure import METRES

PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ticks": 10**7, "ns": 10**9}

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Hints:
    """Each hint is optional, and wins over what a reader would work out.

    Attributes:
        units: Of the positions: `m`, `cm`, `mm` or `in`.
        axes: The file's axes that become our x, y and z, such as `-x,-y,z` for an Azure Kinect.
        rate: Frames a second. It replaces the file's own clock, if there is one.
        time_unit: Of a table's time column: `s`, `ms`, `us`, `ticks` (100 ns) or `ns`.
        layout: The order of the joints in a table that does not name them.
        skeleton: The ASF file that an AMC file moves.
        pose_model: The MediaPipe `.task` file that finds people in a video or a camera's pictures.
        field_of_view: Of the lens that took them, in degrees across their longer side.
        declined: The hints that have been warned of; None if one that does not apply is an error.
    """

    units: str | None = None
    axes: str | None = None
    rate: float | None = None
    time_unit: str | None = None
    layout: str | None = None
    skeleton: Path | None = None
    pose_model: Path | None = None
    field_of_view: float | None = None
    declined: set[str] | None = field(default=None, compare=False, repr=False)

    def decline(self, path: str | Path, reason: str, *names: str) -> None:
        """Says that those of the hints `names` that were given do not apply to a file."""
        for name in names:
            if getattr(self, name) is None:
                continue
            option = f"--{name.replace('_', '-')}"
            if self.declined is None:
                raise InputError(f"{option} does not apply to {path}, {reason}. Leave it out")
            if name not in self.declined:
                self.declined.add(name)
                _log.warning("%s is not used for sources such as %s, %s", option, path, reason)

    def for_files(self, *, several: bool) -> "Hints":
        """Among several, a hint may be meant for only some, so the others get just a warning."""
        return replace(self, declined=set() if several else None)

    def __post_init__(self) -> None:
        if self.rate is not None and self.time_unit is not None:
            raise InputError(
                "--rate replaces the file's clock, so give it or --time-unit, not both"
            )
        for option, value, known in (
            ("--units", self.units, METRES),
            ("--time-unit", self.time_unit, PER_SECOND),
        ):
            if value is not None and value not in known:
                raise InputError(f"{option} is one of {', '.join(known)}, not {value!r}")
        if self.axes is not None and not (
            re.fullmatch(r"-?[xyz],-?[xyz],-?[xyz]", self.axes) and set("xyz") <= set(self.axes)
        ):
            raise InputError(f"--axes names x, y and z once each, like -x,-y,z, not {self.axes!r}")
        if self.rate is not None and not 0 < self.rate < math.inf:
            raise InputError(f"--rate is a number of frames a second above 0, not {self.rate}")
        if self.field_of_view is not None and not 10 <= self.field_of_view <= 150:
            raise InputError(f"--field-of-view is 10 to 150 degrees, not {self.field_of_view:g}")


NO_HINTS = Hints()

"""A table's time column: its name, its unit, and times of day."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.files.hints import PER_SECOND
from skeleton_drivers.files.names import squashed

if TYPE_CHECKING:
    import polars as pl

_UNIT = (
    r"(?P<ms>ms(?:ec)?|milli(?:s|secs?|seconds?))|(?P<us>[uµμ]s(?:ec)?|micro(?:s|secs?|seconds?))"
    r"|(?P<ticks>ticks?|100ns)|(?P<ns>ns(?:ec)?|nano(?:s|secs?|seconds?))|(?P<s>secs?|seconds?|s)"
)
_NAME = r"\w*?time(?:stamp|elapsed|since(?:start|begin))?s??|ts?|elapsed|stamp|clock|tickcount"
_HEADING = re.compile(rf"(?:{_NAME})?(?:in)?(?:{_UNIT})?")
# Frames a second. The first band is narrower than the step between any two units.
_SENSOR_RATES, _POSSIBLE_RATES = (9, 65), (2, 250)
_NAMED_RATES = (0.2, 2000)  # beyond them a heading misleads, as the "s" of "Timestamps" does
_DAY = 86400


def time_heading(heading: str) -> re.Match[str] | None:
    """Matches the name of a time column. The match's `lastgroup` is the unit that it names."""
    name = squashed(heading.replace("\ufffd", "µ"))
    return _HEADING.fullmatch(name) if name else None


def find_time_unit(path: Path, heading: str, values: NDArray[np.float64], contract: bool) -> str:
    """The unit that the heading names, or else the one in which the frame rate is a sensor's."""
    named = (found := time_heading(heading)) and found.lastgroup
    steps = np.diff(np.unique(values))
    if not len(steps):
        return named or "s"
    step = float(np.median(steps))
    if named and _NAMED_RATES[0] <= PER_SECOND[named] / step <= _NAMED_RATES[1]:
        return named
    for slowest, fastest in (_SENSOR_RATES, _POSSIBLE_RATES):
        units = [unit for unit, n in PER_SECOND.items() if slowest <= n / step <= fastest]
        if len(units) == 1:
            return units[0]
    if contract and not units and step < PER_SECOND["ms"]:
        return "s"
    raise InputError(
        f"{path}: the unit of {heading!r} is unclear, with frames {step:.6g} apart. Give "
        f"--time-unit ({', '.join(units or PER_SECOND)}), or --rate"
    )


def clock_seconds(text: "pl.Series") -> NDArray[np.float64]:
    """Seconds for times such as `14:03:07.25`, with or without a date; NaN for anything else."""
    import polars as pl

    parts = text.str.replace(",", ".").str.extract_groups(r"(?:(\d+):)?(\d+):(\d+\.?\d*)")
    hours, minutes, seconds = parts.struct.unnest().cast(pl.Float64, strict=False).to_numpy().T
    hours = np.nan_to_num(hours)
    hours[text.str.contains(r"(?i)[ap]m").fill_null(False).to_numpy()] %= 12
    hours[text.str.contains(r"(?i)pm").fill_null(False).to_numpy()] += 12
    of_day: NDArray[np.float64] = hours * 3600 + minutes * 60 + seconds
    days = text.str.extract(r"(\d{4}-\d\d-\d\d)").str.to_date("%Y-%m-%d", strict=False)
    if not days.has_nulls():
        of_day += (days - days[0]).dt.total_seconds().to_numpy()
    else:
        of_day += _DAY * np.cumsum(np.diff(of_day, prepend=of_day[0]) < -_DAY / 2)
    return of_day

"""A table's time column: its name, its unit, and times of day."""

import re
from datetime import datetime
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
    r"(?P<ms>ms(?:ecs?)?|milli(?:s|secs?|seconds?))|(?P<us>[uµμ]s(?:ecs?)?|micro(?:s|secs?|seconds?))"
    r"|(?P<ticks>ticks?|100ns)|(?P<ns>ns(?:ecs?)?|nano(?:s|secs?|seconds?))|(?P<s>secs?|seconds?|s)"
)
_NAME = (
    r"\w*?(?:time(?:stamp|span|code|elapsed|since(?:start|begin))?|stamp)s??"
    r"|ts?|elapsed|clock|tickcount"
)
_HEADING = re.compile(rf"(?:{_NAME})?(?:in)?(?:{_UNIT})?")
# Frames a second. The first band is narrower than the step between any two units.
_SENSOR_RATES, _POSSIBLE_RATES = (9, 65), (2, 250)
_NAMED_RATES = (0.2, 2000)  # beyond them a heading misleads, as the "s" of "Timestamps" does
_DAY = 86400
_UNIX_TIMES = 1.2e9, 4e9  # from 2008 to 2096
_EPOCHS = 0, 11_644_473_600, 62_135_596_800  # seconds before 1970: Unix, Windows and .NET
_MOST_UNHEEDED_STEP = 1000  # below it, steps in our own tables are seconds whatever the rate


def time_heading(heading: str) -> re.Match[str] | None:
    """Matches the name of a time column. The match's `lastgroup` is the unit that it names."""
    name = squashed(heading.replace("\ufffd", "µ"))
    return _HEADING.fullmatch(name) if name else None


def usual_step(values: NDArray[np.float64]) -> float:
    """From one value to the next higher one; 0 if there is only one."""
    steps = np.diff(np.unique(values[np.isfinite(values)]))
    return float(np.median(steps)) if len(steps) else 0.0


def possible_units(step: float, rates: tuple[float, float] = _POSSIBLE_RATES) -> list[str]:
    """Those in which frames that are `step` apart come at a believable rate."""
    return [unit for unit, n in PER_SECOND.items() if rates[0] * step <= n <= rates[1] * step]


def find_time_unit(path: Path, heading: str, values: NDArray[np.float64], contract: bool) -> str:
    """The unit that the heading names, or else the one in which the frame rate is a sensor's."""
    named = (found := time_heading(heading)) and found.lastgroup
    if not (step := usual_step(values)):
        return named or "s"
    if named and _NAMED_RATES[0] <= PER_SECOND[named] / step <= _NAMED_RATES[1]:
        return named
    for rates in (_SENSOR_RATES, _POSSIBLE_RATES):
        if len(units := possible_units(step, rates)) == 1:
            return units[0]
    if not units and (step == 1 or (contract and step < _MOST_UNHEEDED_STEP)):
        return "s"
    raise InputError(
        f"{path}: the unit of {heading!r} is unclear, with frames {step:.6g} apart. Give "
        f"--time-unit ({' or '.join(units)}), or --rate"
        if units
        else f"{path}: {heading!r} is no clock in any usual unit, with frames {step:.6g} apart. "
        "Give --rate"
    )


def unix_time(seconds: float) -> float | None:
    """If a clock that reads `seconds` counts from a known epoch."""
    times = (seconds - epoch for epoch in _EPOCHS)
    return next((time for time in times if _UNIX_TIMES[0] < time < _UNIX_TIMES[1]), None)


def dated_time(text: str) -> float | None:
    """The Unix time of a date and time that start with the year. With no zone, they are local."""
    try:
        return unix_time(datetime.fromisoformat(text.replace("/", "-")).timestamp())
    except (ValueError, OverflowError, OSError):
        return None


def local_time(unix: float) -> str:
    """As ISO 8601, in this computer's time zone."""
    return datetime.fromtimestamp(round(unix, 3)).astimezone().isoformat(timespec="milliseconds")


def clock_seconds(text: "pl.Series") -> NDArray[np.float64]:
    """Seconds for times such as `14:03:07.25`, with or without a date; NaN for anything else."""
    import polars as pl

    parts = text.str.replace(r"(\d:\d+:\d\d):(\d{3})\b", "$1.$2").str.replace(r"(:\d\d),", "$1.")
    parts = parts.str.extract_groups(r"(?:(\d+):)?(\d+):(\d+\.?\d*)")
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

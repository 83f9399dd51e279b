"""Refuses options that the simulator cannot act on."""

from skeleton_drivers.errors import InputError
from skeleton_drivers.frame import MAX_BODIES

_LIMITS = {
    "people": (1, MAX_BODIES),
    "seed": (0, 2**128),
    "rate": (1, 240),
    "speed": (0.1, 10),
    "rest": (0.1, 3600),
    "seconds": (1, 86_400),
    "heading": (-360, 360),
    "x": (-100, 100),
    "z": (-100, 100),
}


def check_ranges(**options: float) -> None:
    """Raises `InputError` for the first option out of its range."""
    for name, value in options.items():
        least, most = _LIMITS[name]
        if not least <= value <= most:
            raise InputError(f"the simulator's {name} must be {least:g} to {most:g}, not {value}")

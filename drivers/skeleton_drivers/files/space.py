"""Works out a file's units and axes from the shape of the people in it."""

from pathlib import Path

import numpy as np

from skeleton_drivers.errors import InputError
from skeleton_drivers.figure import ALONG, METRES, Figure, along, median, to_standard
from skeleton_drivers.files.rows import Rows
from skeleton_drivers.layouts import AZURE

__all__ = ["find_axes", "find_units", "is_picture", "to_standard"]

_TRUNK = 0.5  # metres from the hips to the shoulders of a usual adult
_GIANT_TRUNK = 2.0  # metres; a table in our own form is believed up to this
_NEARLY_ALWAYS = 0.9
_CLEAR_LEAD = 0.08  # trunk lengths by which toes, knees, wrists and nose plainly lead
_NEAREST = 0.5  # metres; no sensor tracks a body that is nearer
_ON_THE_FLOOR = 0.1  # metres from it, for the lowest joint of somebody who lies there
_AT_ZERO = 0.03  # trunk lengths within which a tracker holds the hips at its origin
_RIGHT_HANDED_FROM_UP = {
    "y": ("x", "z"),
    "-y": ("-x", "z"),
    "z": ("x", "-y"),
    "-z": ("x", "y"),
    "x": ("-y", "z"),
    "-x": ("y", "z"),
}


def _negated(axis: str) -> str:
    return axis[1:] if axis[0] == "-" else f"-{axis}"


def _hips_held_at_zero(figure: Figure) -> list[bool]:
    """For x, y and z."""
    return [median(np.abs(at)) < _AT_ZERO * figure.trunk() for at in figure.middle("hip").T]


def is_picture(figure: Figure) -> bool:
    """Whether x and y are places in a picture, as fractions or pixels, and not in the room.

    Such trackers count x and y from a corner, with y down, and depth from the hips.
    """
    x, y, z = figure.place()
    if not (x > 0 and y > 0):
        return False
    shares = figure.shares_upright()
    if np.isnan(figure.middle("hip")).all():
        return bool(max(x, y, abs(z)) < 1 and z <= 0 and shares["y"] < shares["-y"])
    held = _hips_held_at_zero(figure)
    in_fractions = max(x, y) < 1 and not median(figure.middle("ankle")[:, 1]) < 0
    return held == [False, False, True] and bool(in_fractions or shares["y"] < 0.5)


def find_units(path: Path, rows: Rows, figure: Figure) -> tuple[str, float]:
    """The name of the file's unit of length, and that unit in metres."""
    trunk, fitting = figure.trunk(), figure.life_size_units()
    if not trunk > 0:
        return rows.units or "m", METRES[rows.units or "m"]
    if units := rows.units if rows.units in fitting else None if rows.units else figure.units():
        return units, METRES[units]
    if rows.maker == "studio":
        return "its own, scaled to a usual adult", _TRUNK / trunk
    if rows.maker == "contract" and trunk < _GIANT_TRUNK:
        return "m", 1.0
    advice = f"Give --units ({' or '.join(fitting)})" if fitting else "Save it in one of those"
    raise InputError(
        f"{path}: the unit of length is unclear: from hips to shoulders is {trunk:.3g}, which is "
        f"not a usual size in {rows.units or 'm, cm or mm'}. {advice}"
    )


def _find_up(path: Path, rows: Rows, figure: Figure, metres: float, share: dict[str, float]) -> str:
    y = max("y", "-y", key=share.__getitem__)
    most = max(share, key=share.__getitem__)
    if most == y:
        return y
    at_origin = all(_hips_held_at_zero(figure))
    as_mediapipe = "nose" in rows.layout.joints and at_origin
    feet = median(along(figure.middle("ankle"), most)) * metres
    stands_on_floor = abs(feet) < figure.trunk() * metres
    _, lowest, nearest = (median(at) * metres for at in np.fmin.reduce(figure.poses, axis=1).T)
    floor_is_y = abs(lowest) < _ON_THE_FLOOR and not at_origin
    # Where z is no sensor's depth, it may be the height, as in ROS and most studios.
    z_is_height = most == "z" and nearest < _NEAREST and not as_mediapipe
    if z_is_height and not floor_is_y and (stands_on_floor or rows.maker != "studio"):
        return most
    if share[y] >= 1 - _NEARLY_ALWAYS:
        return y
    as_azure = rows.layout is AZURE and metres == METRES["mm"] and nearest > _NEAREST
    if as_mediapipe or (as_azure and most[-1] == "z"):
        return "-y"  # as both have it; the person is lying down
    if stands_on_floor and (z_is_height or rows.maker == "studio"):
        return most
    x, z = _RIGHT_HANDED_FROM_UP[most]
    raise InputError(
        f"{path}: which way is up is unclear, since the body lies along {most} throughout. Give "
        f"--axes={x},{most},{z} if {most} is up. If the person is lying down, give --axes=x,y,z "
        "if y is up, or --axes=-x,-y,z if y is down, as in an Azure Kinect's files"
    )


def find_axes(path: Path, rows: Rows, figure: Figure, metres: float) -> str:
    """The file's axes that become our x, y and z, for people who are upright and unmirrored."""
    share = figure.shares_upright()
    trusted = rows.maker == "contract" and metres == 1 and share["-y"] < _NEARLY_ALWAYS
    if trusted or not any(share.values()):
        return "x,y,z"
    y = _find_up(path, rows, figure, metres, share)
    x, z = _RIGHT_HANDED_FROM_UP[y]
    turns = [(x, z), (_negated(x), _negated(z)), (z, _negated(x)), (_negated(z), x)]
    right, place = figure.right(), figure.place() * metres
    ahead = max(turns[: 2 if "y" in y else 4], key=lambda turn: float(along(place, turn[1])))
    if rows.maker != "studio" and along(place, ahead[1]) > _NEAREST:
        # A sensor's view. Most trackers cannot tell a back from a front, so one needs evidence.
        x, z = ahead
        facing = median(along(right, x))
        mirrored = facing < 0 and figure.lead() < (_CLEAR_LEAD if facing < -ALONG else -_CLEAR_LEAD)
    else:
        if rows.maker == "studio" or not all(_hips_held_at_zero(figure)) or y != "-y":
            x, z = max(turns, key=lambda turn: np.nansum(along(right, turn[0])))  # to face us
        mirrored = rows.maker != "studio" and figure.lead() < -_CLEAR_LEAD
        if mirrored and median(along(right, x)) > 0:
            return f"{x},{y},{_negated(z)}"
    return f"{_negated(x) if mirrored else x},{y},{z}"

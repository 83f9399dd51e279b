"""Which columns of a table hold the joints, by their headings."""

import re
from dataclasses import dataclass
from pathlib import Path

from skeleton_drivers.errors import InputError
from skeleton_drivers.files.names import ESSENTIAL, IN_SPACE, joint_column, point_part, squashed

_OUR_HEADING = re.compile(r"([a-z]\w*)_([xyzw]|state)")
_JOINT_HEADING = re.compile(r"(joint|landmark|keypoint|marker|bodypart|point)(name|type|id|index)?")


@dataclass(frozen=True, slots=True)
class PoseColumns:
    """The columns of a table with a row for each pose.

    Attributes:
        joints: For each joint's name or number, the column of its `x`, `y`, `z` and any `state`.
        contract: They are named just as we write them.
    """

    joints: dict[str, dict[str, int]]
    units: str | None
    contract: bool


def _joint_parts(path: Path, headings: list[str], contract: bool) -> dict[str, dict[str, int]]:
    parts: dict[str, dict[str, int]] = {}
    for at, heading in enumerate(headings):
        ours = _OUR_HEADING.fullmatch(heading.lower()) if contract else None
        if column := ours.groups() if ours else joint_column(heading):
            joint, part = column[0], column[1]
            if (
                first := parts.setdefault(joint, {}).setdefault(part, at)
            ) != at and part != "state":
                raise InputError(
                    f"{path}: the columns {headings[first]!r} and {heading!r} mean the same"
                )
    if any(not joint.isdigit() for joint in parts):
        parts = {joint: found for joint, found in parts.items() if not joint.isdigit()}
    for found in parts.values():
        lacking, beside = [axis for axis in "xyz" if axis not in found], min(found.values())
        if 0 < len(lacking) < 3 and joint_column(headings[beside]):
            raise InputError(f"{path}: there is no {lacking[0]} to go with {headings[beside]!r}")
    # With a `w`, it is a rotation.
    return {joint: found for joint, found in parts.items() if {*found} - {"state"} == {*"xyz"}}


def pose_columns(path: Path, headings: list[str]) -> PoseColumns:
    in_world = [h if IN_SPACE.search(h) and joint_column(h) else "" for h in headings]
    if sum(map(bool, in_world)) >= 3 * len(ESSENTIAL):
        headings = in_world
    lowered = [heading.lower() for heading in headings]
    contract = all(f"{joint}_x" in lowered for joint in ESSENTIAL)
    parts = _joint_parts(path, headings, contract)
    units = {column[2] for column in map(joint_column, headings) if column and column[2]}
    if len(units) > 1:
        raise InputError(f"{path}: the joints' columns mix {' and '.join(sorted(units))}")
    return PoseColumns(parts, units.pop() if units else None, contract)


def joint_rows_columns(headings: list[str]) -> dict[str, int] | None:
    """If a row is one joint, the columns of `x`, `y`, `z`, and any `state` and `joint`."""
    found: dict[str, int] = {}
    for at in sorted(range(len(headings)), key=lambda at: not IN_SPACE.search(headings[at])):
        if part := point_part(headings[at]):
            found.setdefault(part, at)
        elif _JOINT_HEADING.fullmatch(name := squashed(headings[at])):
            found["joint"] = at if name.endswith("name") else found.get("joint", at)
    return found if found.keys() >= {*"xyz"} else None

"""Acclaim motion capture: an ASF file gives the bones, and an AMC file their angles."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.files.kinematics import rotations
from skeleton_drivers.files.names import body_names
from skeleton_drivers.files.rows import Rows
from skeleton_drivers.files.text import number_rows
from skeleton_drivers.layouts import Layout

_USUAL_RATE = 120.0
# Each bone gives the joint at its far end.
_ENDS = {"root": "pelvis", "lowerback": "torso", "thorax": "chest", "lowerneck": "neck"} | {
    side[0] + bone: f"{side}_{joint}"
    for side in ("left", "right")
    for bone, joint in {
        "hipjoint": "hip",
        "femur": "knee",
        "tibia": "ankle",
        "foot": "foot",
        "toes": "toe_tip",
        "clavicle": "shoulder",
        "humerus": "elbow",
        "radius": "wrist",
        "wrist": "palm",
        "fingers": "hand_tip",
    }.items()
}


@dataclass(frozen=True, slots=True)
class _Bone:
    parent: str | None
    reach: NDArray[np.float64]  # (3,) from its start to its end at rest, in inches
    axes: NDArray[np.float64]  # (3, 3) those that its angles turn about
    channels: list[str]  # such as "tx" and "rz"


def _find_skeleton(path: Path) -> Path:
    """The ASF file nearby whose name starts the AMC file's, or else the only one."""
    folders = path.parent, path.resolve().parent.parent / "asf"
    nearby = [file for folder in folders for file in folder.glob("*.[aA][sS][fF]")]
    named = [file for file in nearby if re.match(rf"{re.escape(file.stem)}[\W_]", path.name, re.I)]
    if named or len(nearby) == 1:
        return max(named or nearby, key=lambda file: len(file.stem))
    raise InputError(f"{path}: it is unclear which ASF file has its bones. Give --skeleton FILE")


def _fields(text: str) -> dict[str, list[str]]:
    return {words[0]: words[1:] for line in text.splitlines() if (words := line.split())}


def _bones(path: Path) -> tuple[dict[str, _Bone], float]:
    """The bones, parents first, and the inches in the file's unit of length."""
    text = re.sub("#.*", "", path.read_text(encoding="latin-1").lower())
    sections = dict(re.findall(r"(?ms)^[ \t]*:(\w+)(.*?)(?=^[ \t]*:|\Z)", text))
    try:
        units = _fields(sections.get("units", ""))
        inches = 1 / float(units.get("length", ["1"])[0])
        radians = 1 if units.get("angle") == ["rad"] else np.pi / 180
        blocks = [_fields(block) for block in sections["bonedata"].split("begin")[1:]]
        described = {block["name"][0]: block for block in blocks}
        children = _fields(sections["hierarchy"])
        bones = {"root": _Bone(None, np.zeros(3), np.eye(3), _fields(sections["root"])["order"])}
        parents = ["root"]
        for parent in parents:
            for name in children.get(parent, []):
                block = described.pop(name)
                *angles, order = block["axis"]
                turns = np.array([float(angles["xyz".index(axis)]) for axis in order[::-1]])
                reach = np.array(block["direction"], float).reshape(3) * float(block["length"][0])
                axes = rotations(order[::-1], turns * radians)
                bones[name] = _Bone(parent, reach * inches, axes, block.get("dof", []))
                parents.append(name)
    except (LookupError, ValueError, ZeroDivisionError) as error:
        raise InputError(f"{path} is not a whole ASF skeleton: {error} is bad or lacking") from None
    return bones, inches


def _channels(path: Path, data: bytes, bones: dict[str, _Bone]) -> dict[str, NDArray[np.float64]]:
    """For each bone that moves, (frames, channels)."""
    first = re.search(rb"(?m)^[ \t]*\d+[ \t\r]*\n((?:\s*[a-z].*\n?)+)", data)
    if not first:
        raise InputError(f"{path} holds no frames")
    counts = {name: len(values) for name, values in _fields(first[1].decode("latin-1")).items()}
    wanted = {name: len(bone.channels) for name, bone in bones.items() if bone.channels}
    if odd := sorted(counts.items() ^ wanted.items()):
        raise InputError(
            f"{path}: the angles of {odd[0][0]!r} do not fit the ASF file. Give --skeleton FILE"
        )
    pieces = re.split(rb"\n[ \t]*([a-z]\w*)", data[first.start() :])
    line = data.count(b"\n", 0, first.start()) + 1
    values = number_rows(path, b"\n".join(pieces[::2]), 1 + sum(counts.values()), line)
    if pieces[1::2] != pieces[1 : 2 * len(counts) : 2] * len(values):
        raise InputError(f"{path}: not every frame lists the same bones in the same order")
    columns = np.split(values[:, 1:], np.cumsum(list(counts.values()))[:-1], axis=1)
    return dict(zip(counts, columns, strict=True))


def read_amc(path: Path, skeleton: Path | None) -> Rows:
    bones, inches = _bones(skeleton or _find_skeleton(path))
    data = path.read_bytes().lower()
    radians = 1 if b":radians" in data else np.pi / 180
    channels = _channels(path, data, bones)
    count = len(next(iter(channels.values())))
    ends: dict[str | None, NDArray[np.float64]] = {None: np.zeros((count, 3))}
    turns: dict[str | None, NDArray[np.float64]] = {None: np.eye(3)}
    for name, bone in bones.items():
        values = channels.get(name, np.zeros((count, 0)))
        # The first angle listed is applied first, so it stands last in the product.
        angles = {c[1]: at for at, c in enumerate(bone.channels) if c in ("rx", "ry", "rz")}
        order = "".join(reversed(angles))
        turn = rotations(order, values[:, [angles[axis] for axis in order]] * radians)
        turns[name] = turns[bone.parent] @ (bone.axes @ turn @ bone.axes.T)
        ends[name] = ends[bone.parent] + turns[name] @ bone.reach
        for at, channel in enumerate(bone.channels):
            if channel in ("tx", "ty", "tz"):
                ends[name][:, "xyz".index(channel[1])] += values[:, at] * inches
    names = body_names(path, [_ENDS.get(name, name) for name in bones])
    stated = re.search(rb":samples-per-second\s+([1-9]\d{0,3})\b", data)
    return Rows(
        "ASF/AMC",
        Layout("asf", tuple(names)),
        np.stack([ends[name] for name in bones], axis=1),
        seconds=np.arange(count) / int(stated[1]) if stated else None,
        rate=_USUAL_RATE,
        units="in",
        maker="studio",
    )

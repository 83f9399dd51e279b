"""Acclaim motion capture: an ASF file gives the bones, and an AMC file their angles."""

import glob
import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.files.kinematics import rotations, turn
from skeleton_drivers.files.names import body_names
from skeleton_drivers.files.rows import Rows
from skeleton_drivers.files.text import number_rows
from skeleton_drivers.layouts import Layout

_Numbers = NDArray[np.float64]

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
    nearby = [f / name for f in folders for name in glob.iglob("*.[aA][sS][fF]", root_dir=f)]  # noqa: PTH207 (it is faster)
    named = [file for file in nearby if re.match(rf"{re.escape(file.stem)}[\W_]", path.name, re.I)]
    if named or len(nearby) == 1:
        return max(named or nearby, key=lambda file: len(file.stem))
    raise InputError(f"{path}: it is unclear which ASF file has its bones. Give --skeleton FILE")


def _fields(text: str) -> dict[str, list[str]]:
    return {words[0]: words[1:] for line in text.splitlines() if (words := line.split())}


@lru_cache(maxsize=16)
def _bones(path: Path, text: str) -> tuple[dict[str, _Bone], Layout, float]:
    """The bones, parents first, their far ends, and the inches in the ASF file's unit of length."""
    text = re.sub("#.*", "", text.lower())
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
    names = body_names(path, [_ENDS.get(name, name) for name in bones])
    return bones, Layout("asf", tuple(names)), inches


def _without_names(data: bytes, names: list[str]) -> bytes | None:
    """The numbers alone, on the same lines, if every frame has just these bones in turn."""
    if b"\n " in data or b"\n\t" in data:
        data = re.sub(rb"\n[ \t]+", b"\n", data)
    text = np.frombuffer(data, np.uint8).copy()
    starts = np.flatnonzero(text[:-1] == ord("\n")) + 1
    starts = starts[text[starts] >= ord("a")]
    if len(starts) % len(names):
        return None
    wanted = np.frombuffer("".join(f"{name} " for name in names).encode("latin-1"), np.uint8)
    lengths = [len(name) + 1 for name in names]
    places = starts.reshape(-1, len(names)).repeat(lengths, axis=1)
    places += np.concatenate([np.arange(length) for length in lengths])
    if places[-1, -1] >= len(text) or (np.maximum(text[places], ord(" ")) != wanted).any():
        return None
    text[places] = ord("\r")
    return text.tobytes().translate(None, b"\r")


def _channels(path: Path, data: bytes, bones: dict[str, _Bone]) -> tuple[_Numbers, dict[str, int]]:
    """(channels, frames), and the first channel of each bone that moves."""
    first = re.search(rb"(?m)^[ \t]*\d+[ \t\r]*\n((?:\s*[a-z].*\n?)+)", data)
    if not first:
        raise InputError(f"{path} holds no frames")
    counts = {name: len(values) for name, values in _fields(first[1].decode("latin-1")).items()}
    wanted = {name: len(bone.channels) for name, bone in bones.items() if bone.channels}
    if odd := sorted(counts.items() ^ wanted.items()):
        raise InputError(
            f"{path}: the angles of {odd[0][0]!r} do not fit the ASF file. Give --skeleton FILE"
        )
    line, width = data.count(b"\n", 0, first.start()) + 1, 1 + sum(counts.values())
    if (numbers := _without_names(data[first.start() :], list(counts))) is None:
        raise InputError(
            f"{path}: not every frame lists the same bones in the same order, or it is cut off"
        )
    values = number_rows(path, numbers, width, line).T[1:].copy()
    return values, dict(zip(counts, accumulate(counts.values(), initial=0), strict=False))


def _joints(
    bones: dict[str, _Bone], firsts: dict[str, int], angles: _Numbers, shifts: _Numbers
) -> _Numbers:
    """(frames, bones, 3), from the channels taken as radians and as inches."""
    cosines, sines, count = np.cos(angles), np.sin(angles), angles.shape[1]
    ends: dict[str | None, _Numbers] = {None: np.zeros((3, count))}
    # Each bone's own axes in the room, as (axes, 3, frames), and the same at rest.
    axes: dict[str | None, tuple[_Numbers, _Numbers]] = {
        None: (np.eye(3)[..., None].repeat(count, 2), np.eye(3))
    }
    for name, bone in bones.items():
        parents, at_rest = axes[bone.parent]
        own = (bone.axes.T @ at_rest @ parents.reshape(3, -1)).reshape(parents.shape)
        ends[name] = ends[bone.parent].copy()
        # The first angle listed is applied first, so it stands last in the product.
        for at, channel in reversed(list(enumerate(bone.channels, firsts.get(name, 0)))):
            if channel in ("rx", "ry", "rz"):
                turn(own, channel[1], cosines[at], sines[at])
            elif channel in ("tx", "ty", "tz"):
                ends[name]["xyz".index(channel[1])] += shifts[at]
        ends[name] += (bone.reach @ bone.axes @ own.reshape(3, -1)).reshape(3, -1)
        axes[name] = own, bone.axes
    return np.array([ends[name] for name in bones]).transpose(2, 0, 1)


def read_amc(path: Path, skeleton: Path | None) -> Rows:
    skeleton = skeleton or _find_skeleton(path)
    bones, layout, inches = _bones(skeleton, skeleton.read_text(encoding="latin-1"))
    data = path.read_bytes().lower()
    values, firsts = _channels(path, data, bones)
    joints = _joints(
        bones, firsts, values * (1 if b":radians" in data else np.pi / 180), values * inches
    )
    stated = re.search(rb":samples-per-second\s+([1-9]\d{0,3})\b", data)
    seconds = np.arange(len(joints)) / int(stated[1]) if stated else None
    return Rows("ASF/AMC", layout, joints, seconds, rate=_USUAL_RATE, units="in", maker="studio")

"""Biovision hierarchy files: a tree of joints, then a line of offsets and angles for each frame."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.files.kinematics import rotations
from skeleton_drivers.files.names import body_names
from skeleton_drivers.files.rows import Rows
from skeleton_drivers.files.text import number_rows
from skeleton_drivers.layouts import Layout

_MOTION = re.compile(
    rb"MOTION\s+Frames:\s*\d+\s+Frame Time:\s*(\d*\.?\d+(?:e-\d+)?)", re.IGNORECASE
)


@dataclass(slots=True)
class _Joint:
    name: str
    parent: int | None
    offset: list[float] = field(default_factory=lambda: [0.0] * 3)
    channels: dict[str, int] = field(default_factory=dict)  # the column of each, as "xrotation"


def _hierarchy(path: Path, text: str) -> list[_Joint]:
    """Parents come before their children. End sites, which are no joints, are left out."""
    joints: list[_Joint] = []
    open_joints: list[int] = []
    width = 0
    text = re.sub(r"(?i)End Site\s*\{[^{}]*\}", lambda site: "\n" * site[0].count("\n"), text)
    for number, line in enumerate(text.split("\n"), 1):
        try:
            match line.lower().replace("{", "").split():
                case ["root" | "joint", _, *_] if bool(joints) == bool(open_joints):
                    name = line.replace("{", "").split(maxsplit=1)[1].strip()
                    joints.append(_Joint(name, open_joints[-1] if joints else None))
                    open_joints.append(len(joints) - 1)
                case ["offset", x, y, z]:
                    joints[-1].offset = [float(x), float(y), float(z)]
                case ["channels", _, *names] if all(
                    re.fullmatch("[xyz](posi|rota)tion", name) for name in names
                ):
                    joints[-1].channels = {name: at for at, name in enumerate(names, width)}
                    width += len(names)
                case ["}"]:
                    open_joints.pop()
                case [] | ["hierarchy"]:
                    pass
                case _:
                    raise ValueError
        except (ValueError, IndexError):
            raise InputError(
                f"{path}, line {number}: {line.strip()[:60]!r} does not belong in the hierarchy of "
                "one body"
            ) from None
    if not any(joint.channels for joint in joints):
        raise InputError(f"{path}: no joint has any channels")
    return joints


def read_bvh(path: Path) -> Rows:
    data = path.read_bytes()
    motion = _MOTION.search(data)
    if not motion or not float(motion[1]):
        raise InputError(f"{path}: expected MOTION, then Frames: and a Frame Time: above 0")
    joints = _hierarchy(path, data[: motion.start()].decode("utf-8-sig", errors="replace"))
    layout = Layout("bvh", tuple(body_names(path, [joint.name for joint in joints])))
    width = 1 + max(at for joint in joints for at in joint.channels.values())
    values = number_rows(path, data[motion.end() :], width, data.count(b"\n", 0, motion.end()) + 1)

    positions = np.empty((len(values), len(joints), 3))
    turns: list[NDArray[np.float64]] = []
    for index, joint in enumerate(joints):
        offset = np.tile(joint.offset, (len(values), 1))
        for at, axis in enumerate("xyz"):
            if f"{axis}position" in joint.channels:
                moved = values[:, joint.channels[f"{axis}position"]]
                # The root moves from its offset. Exporters give other joints' whole positions.
                offset[:, at] = moved + (joint.offset[at] if joint.parent is None else 0)
        angles = {name[0]: at for name, at in joint.channels.items() if name[1:] == "rotation"}
        turn = rotations("".join(angles), np.radians(values[:, list(angles.values())]))
        if joint.parent is not None:
            offset = positions[:, joint.parent] + (turns[joint.parent] @ offset[..., None])[..., 0]
            turn = turns[joint.parent] @ turn
        positions[:, index] = offset
        turns.append(turn)
    seconds = np.arange(len(values), dtype=np.float64) * float(motion[1])
    return Rows("BVH", layout, positions, seconds, maker="studio")

"""NTU RGB+D `.skeleton` files, which a Kinect v2 wrote."""

from pathlib import Path

import numpy as np

from skeleton_drivers.errors import InputError
from skeleton_drivers.files.rows import Rows
from skeleton_drivers.files.text import number_rows
from skeleton_drivers.layouts import KINECT2

_JOINTS = len(KINECT2.joints)
_NUMBERS_A_JOINT = 12  # x, y, z; two screen positions; a quaternion; the tracking state


def read_ntu(path: Path) -> Rows:
    """Frames of a count of bodies, then for each its id and flags, a count, and a line a joint."""
    lines = path.read_bytes().splitlines()
    joint_lines = [b""] * len(lines)  # in their places, so that a message has the right line
    rows: list[tuple[int, int | None]] = []
    at = 1
    try:
        for frame in range(int(lines[0])):
            bodies = int(lines[at])
            at += 1
            for _ in range(bodies):
                body, end = int(lines[at].split()[0]), at + 2 + _JOINTS
                if int(lines[at + 1]) != _JOINTS or end > len(lines) or not 0 <= body < 2**64:
                    raise ValueError
                joint_lines[at + 2 : end] = lines[at + 2 : end]
                rows.append((frame, body))
                at = end
            if not bodies:
                rows.append((frame, None))
    except (ValueError, IndexError):
        raise InputError(
            f"{path}, line {at + 1}: the frame is cut off or has lost a line"
        ) from None
    present = np.array([body is not None for _, body in rows], bool)
    found = number_rows(path, b"\n".join(joint_lines), _JOINTS * _NUMBERS_A_JOINT)
    if len(found) != present.sum():
        raise InputError(f"{path}: expected {_NUMBERS_A_JOINT} numbers for each joint")
    values = np.zeros((len(rows), _JOINTS, _NUMBERS_A_JOINT))
    values[present] = found.reshape(-1, _JOINTS, _NUMBERS_A_JOINT)
    return Rows(
        "NTU RGB+D",
        KINECT2,
        values[..., :3],
        frames=np.array([frame for frame, _ in rows], np.float64),
        ids=np.array([body or 0 for _, body in rows], np.uint64),
        states=np.nan_to_num(values[..., -1]).clip(0, 2).astype(np.uint8),
        units="m",
        axes="x,y,z",
    )

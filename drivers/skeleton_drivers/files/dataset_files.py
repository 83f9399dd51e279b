"""The recordings of public data sets, each in its makers' own text format."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.files.rows import Rows
from skeleton_drivers.files.text import number_rows, numbers
from skeleton_drivers.layouts import KINECT1, STANDARD

UTKINECT_IDS_PER_SECOND = 60

# Where each file has the joints of `STANDARD` or `KINECT1`. CAD-60 names the sides the wrong way.
_KARD_ORDER = [0, 1, 8, 5, 6, 7, 2, 3, 4, 12, 13, 14, 9, 10, 11]
_CAD60_ORDER = [0, 1, 2, 5, 6, 12, 3, 4, 11, 9, 10, 14, 7, 8, 13]
_ACTION3D_ORDER = [6, 3, 2, 19, 0, 7, 9, 11, 1, 8, 10, 12, 4, 13, 15, 17, 5, 14, 16, 18]
# After the frame number, 11 joints have 10 numbers of orientation before x, y, z and confidence.
_CAD60_X_COLUMNS = np.array([*range(11, 155, 14), *range(155, 171, 4)])
_NOBODY = np.zeros((20, 3))


def read_kard(path: Path) -> Rows:
    joints = number_rows(path, path.read_bytes(), 15 * 3).reshape(-1, 15, 3)
    return Rows("KARD", STANDARD, joints[:, _KARD_ORDER], units="mm", axes="-x,y,z")


def read_action3d(path: Path) -> Rows:
    joints = number_rows(path, path.read_bytes(), 20 * 4).reshape(-1, 20, 4)
    return Rows(
        "MSR Action3D", KINECT1, joints[:, _ACTION3D_ORDER, :3], rate=15, units="m", axes="x,y,z"
    )


def read_cad60(path: Path) -> Rows:
    table = number_rows(path, path.read_bytes().rstrip().removesuffix(b"END"), 171)
    joints = table[:, _CAD60_X_COLUMNS[_CAD60_ORDER, None] + np.arange(3)]
    return Rows("CAD-60", STANDARD, joints, units="mm", axes="-x,y,z")


def read_utkinect(path: Path) -> Rows:
    table = number_rows(path, path.read_bytes(), 1 + 20 * 3)
    joints, rate = table[:, 1:].reshape(-1, 20, 3), UTKINECT_IDS_PER_SECOND
    return Rows("UTKinect", KINECT1, joints, frames=table[:, 0], rate=rate, units="m", axes="x,y,z")


def precog_table(path: Path) -> NDArray[np.float64]:
    """(frames, 61): the joints, then the number of the action."""
    return number_rows(path, path.read_bytes().partition(b"\n")[2], 20 * 3 + 1, first_line=2)


def read_precog(path: Path) -> Rows:
    joints = precog_table(path)[:, :-1].reshape(-1, 20, 3)
    return Rows("PRECOG", KINECT1, joints, units="m", axes="x,y,z")


def read_daily(path: Path) -> Rows:
    """Each frame is a count of lines, which give each joint in the world and then on the screen."""
    values = numbers(path, path.read_bytes())
    lines_a_body, line = 2 * 20, 4
    frames: list[NDArray[np.float64]] = []
    at = 2
    while len(frames) < values[0]:
        lines = values[at] if at < len(values) else -1
        if lines not in (0, lines_a_body, 2 * lines_a_body) or at + lines * line >= len(values):
            raise InputError(f"{path}: frame {len(frames) + 1} is cut off or has lost a line")
        end = at + 1 + int(lines) * line
        frames.append(values[at + 1 : end].reshape(-1, 20, 2 * line)[..., :3])
        at = end
    return _follow(frames)


def _follow(frames: list[NDArray[np.float64]]) -> Rows:
    """The file has no ids, so body 1 is the one nearest to where body 1 last was."""
    rows: list[tuple[int, int, NDArray[np.float64]]] = []
    last = None
    for frame, bodies in enumerate(frames):
        if len(bodies) > 1 and last is not None:
            bodies = bodies[np.argsort(np.linalg.norm(bodies[:, 0] - last, axis=1), kind="stable")]
        last = bodies[0, 0] if len(bodies) else last
        rows += [(frame, *body) for body in enumerate(bodies, 1)] or [(frame, 1, _NOBODY)]
    return Rows(
        "MSR Daily Activity",
        KINECT1,
        np.array([joints for _, _, joints in rows]),
        frames=np.array([frame for frame, _, _ in rows], np.float64),
        ids=np.array([body for _, body, _ in rows], np.uint64),
        units="m",
        axes="x,y,z",
    )

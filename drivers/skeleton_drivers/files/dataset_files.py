"""The recordings of public data sets, each in its makers' own format."""

from glob import escape
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.figure import Figure
from skeleton_drivers.files.arrays import matlab_variables
from skeleton_drivers.files.kinematics import rotations
from skeleton_drivers.files.orders import ACTION3D, KARD, MHAD, UIPRMD
from skeleton_drivers.files.rows import Rows
from skeleton_drivers.files.text import number_rows, numbers
from skeleton_drivers.layouts import AZURE, KINECT1, STANDARD

UTKINECT_IDS_PER_SECOND = 60
SMARTFALL_NAME = r"S(?P<person>\d\d)A(?P<action>\d\d)T\d\d\.csv"

MHAD_NAME = r"K\d_(?P<form>mocap|kinect)_S(?P<person>\d\d)_A(?P<action>\d\d)_R\d\d\.mat"

# Where CAD-60, which names the sides the wrong way, has the joints of `STANDARD`.
_CAD60_ORDER = [0, 1, 2, 5, 6, 12, 3, 4, 11, 9, 10, 14, 7, 8, 13]
_UIPRMD_PARENTS = [0, 1, 2, 3, 4, 2, 6, 7, 8, 2, 10, 11, 12, 0, 14, 15, 16, 0, 18, 19, 20]
# After the frame number, 11 joints have 10 numbers of orientation before x, y, z and confidence.
_CAD60_X_COLUMNS = np.array([*range(11, 155, 14), *range(155, 171, 4)])
_NOBODY = np.zeros((20, 3))


def read_kard(path: Path) -> Rows:
    joints = number_rows(path, path.read_bytes(), 15 * 3).reshape(-1, 15, 3)
    return Rows("KARD", STANDARD, joints[:, KARD.placed[1]], units="mm", axes="-x,y,z")


def read_action3d(path: Path) -> Rows:
    joints = number_rows(path, path.read_bytes(), 20 * 4).reshape(-1, 20, 4)
    return Rows(
        "MSR Action3D",
        KINECT1,
        joints[:, ACTION3D.placed[1], :3],
        rate=ACTION3D.rate,
        units="m",
        axes="x,y,z",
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


def read_smartfall(path: Path) -> Rows:
    """The axes are fixed, since somebody who has fallen does not show which way is up."""
    joints = number_rows(path, path.read_bytes(), 32 * 3).reshape(-1, 32, 3)
    return Rows("SmartFallMM", AZURE, joints, units="mm", axes="-x,-y,z")


def read_msrc12(path: Path) -> Rows:
    table = number_rows(path, path.read_bytes(), 1 + 20 * 4)
    joints = table[:, 1:].reshape(-1, 20, 4)[..., :3]
    return Rows("MSRC-12", KINECT1, joints, seconds=table[:, 0] / 1e6, units="m", axes="x,y,z")


def read_mhad(path: Path) -> Rows:
    """Either form. The depth tracker's has z up, and holds the pelvis at x = y = 0."""
    arrays = list(matlab_variables(path).values())
    if [array.shape[1:] for array in arrays] != [(len(MHAD.joints), 3)]:
        raise InputError(f"{path}: expected one array of frames × 16 × 3, as Berkeley MHAD has")
    (joints,), (layout, _) = arrays, MHAD.placed
    optical = (np.abs(joints[:, 0, :2]) > 1).any()
    form, axes = ("optical", "-x,y,-z") if optical else ("depth", "-y,z,-x")
    return Rows(f"Berkeley MHAD, {form}", layout, joints, units="mm", axes=axes, maker="studio")


def read_uiprmd(path: Path) -> Rows:
    """Each joint is an offset from its parent, to be turned by the angles in a second file."""
    name = path.name.replace("_positions", "_angles")
    nearby = [path.with_name(name), *path.resolve().parent.parent.glob(f"[aA]ngles/{escape(name)}")]
    offsets = number_rows(path, path.read_bytes(), 22 * 3).reshape(-1, 22, 3)
    layout, places = UIPRMD.placed
    if Figure(layout, offsets[:, places]).is_body():  # somebody has added them up already
        return Rows("UI-PRMD", layout, offsets[:, places], maker="studio")
    if not (second := next((file for file in nearby if file.is_file()), None)):
        raise InputError(f"{path} holds only the bones; put UI-PRMD's {name} beside it")
    angles = number_rows(second, second.read_bytes(), 22 * 3).reshape(-1, 22, 3)
    if len(angles) != len(offsets):
        raise InputError(f"{path} has {len(offsets)} frames, but {second} has {len(angles)}")
    turns, joints = rotations("zyx", np.radians(angles[..., ::-1])), offsets.copy()
    for joint, parent in enumerate(_UIPRMD_PARENTS, 1):
        joints[:, joint] = joints[:, parent] + np.einsum(
            "fij,fj->fi", turns[:, parent], offsets[:, joint]
        )
        turns[:, joint] = turns[:, parent] @ turns[:, joint]
    return Rows("UI-PRMD", layout, joints[:, places], units="cm", axes="-x,y,-z")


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

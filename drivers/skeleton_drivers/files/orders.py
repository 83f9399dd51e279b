"""The orders in which trackers and data sets list joints, and the choice among them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.figure import TOLERANCE, misfit, to_standard
from skeleton_drivers.files.names import find_layout
from skeleton_drivers.files.rows import USUAL_RATE, Rows
from skeleton_drivers.layouts import LAYOUTS, STANDARD, Layout

UNUSED = "-"
FEWEST_JOINTS = 15
MOST_POINTS = 600  # in a frame; MediaPipe's holistic model has 543

_NECK, _TORSO = map(STANDARD.joints.index, ("neck", "torso"))
_SAMPLE_POSES = 24
_GIVEN_TOLERANCE = 2.0  # an order that the user names is refused only if it is plainly wrong
_NOT_Y_UP = 0.1  # the doubt in an upright body that does not stand along y
_CLEARLY_BETTER = 0.15  # the difference in misfit by which another order overrules the user's


@dataclass(frozen=True)
class Order:
    """Joints as a file lists them, with `UNUSED` for a place that holds none of ours.

    Attributes:
        rate: Frames a second in such files, where they have no clock.
    """

    name: str
    joints: tuple[str, ...]
    rate: float = USUAL_RATE

    @cached_property
    def placed(self) -> tuple[Layout, list[int]]:
        """The layout of these joints, and where in the order each of its own is."""
        layout, _ = find_layout([joint for joint in self.joints if joint != UNUSED], self.name)
        return layout, [self.joints.index(joint) for joint in layout.joints]


def _order(name: str, joints: str, rate: float = USUAL_RATE) -> Order:
    """In `joints`, `L:` and `R:` give the side of the parts after them, and `LR:` alternates."""
    names: list[str] = []
    for group in joints.split():
        sides, _, parts = group.rpartition(":")
        prefixes = [{"L": "left_", "R": "right_"}[side] for side in sides] or [""]
        names += [p if p == UNUSED else side + p for p in parts.split(",") for side in prefixes]
    return Order(name, tuple(names), rate)


def _each(parts: str, sides: str = "LR") -> str:
    """All of `parts` on one side, then on the other."""
    return " ".join(f"{side}:{parts}" for side in sides)


_ARM, _LEG = "shoulder,elbow,wrist", "hip,knee,ankle"
_NUITRACK = "head neck torso pelvis"
_NUITRACK_ALL = f"{_NUITRACK} {_each(f'clavicle,{_ARM},hand,-')} {_each(f'{_LEG},-')}"
_SMPL = f"pelvis LR:hip - LR:knee torso LR:ankle chest LR:foot neck LR:clavicle head LR:{_ARM}"
MHAD = _order("mhad", f"pelvis {_each(f'{_LEG},foot')} neck {_each(_ARM)}")
KARD = _order("kard", f"head neck {_each(_ARM, 'RL')} torso {_each(_LEG, 'RL')}")
ACTION3D = _order(
    "msr-action3d",
    "LR:shoulder neck torso LR:hip pelvis LR:elbow,wrist,hand,knee,ankle,foot head",
    15,
)
UIPRMD = _order(
    "ui-prmd", f"pelvis torso chest neck - head {_each(f'clavicle,{_ARM}')} {_each(f'{_LEG},foot')}"
)
# No two orders differ only by left and right, which a body's proportions cannot tell apart.
ORDERS = (
    *(Order(name, layout.joints) for name, layout in LAYOUTS.items()),
    KARD,
    ACTION3D,
    MHAD,
    UIPRMD,
    _order("nite", f"head neck LR:{_ARM} torso LR:{_LEG}"),
    _order("utd-mhad", f"{_NUITRACK} {_each(f'{_ARM},hand')} {_each(f'{_LEG},foot')}"),
    _order("nuitrack", f"{_NUITRACK} {_each(f'clavicle,{_ARM},hand')} {_each(_LEG)}"),
    _order("nuitrack", _NUITRACK_ALL),
    _order("nuitrack", f"- {_NUITRACK_ALL}"),
    _order("coco", f"nose LR:eye,ear,{_ARM},{_LEG}"),
    _order("openpose", f"nose neck {_each(_ARM, 'RL')} {_each(_LEG, 'RL')} RL:eye,ear"),
    _order(
        "openpose",
        f"nose neck {_each(_ARM, 'RL')} pelvis {_each(_LEG, 'RL')} RL:eye,ear "
        + _each("foot,-,heel"),
    ),
    _order("h36m", f"pelvis {_each(_LEG, 'RL')} torso neck nose head {_each(_ARM)}"),
    _order("smpl", _SMPL),
    _order("smpl", f"{_SMPL} LR:hand"),
    _order(
        "plug-in-gait",
        f"head - - - neck - - torso - {_each('shoulder,-,elbow,-,wrist,-,hand')} LR:hip - - "
        + _each("-,knee,-,ankle,heel,foot"),
        100,
    ),
)
NAMES = tuple(dict.fromkeys(order.name for order in ORDERS))


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    """One way to read a file's numbers as joints.

    Attributes:
        values: (poses, ...) the numbers.
        index: Into the axes of `values` after the first. It gives the order's (joints, 3).
        doubt: What speaks against it besides the body's proportions, on the scale of `misfit`.
    """

    order: Order
    values: NDArray[np.floating]
    index: tuple[NDArray[np.intp], ...]
    doubt: float = 0.0

    def joints(self, rows: NDArray[np.intp] | None = None) -> NDArray[np.floating]:
        """(poses, joints, 3) in the order of the layout."""
        _, places = self.order.placed
        values = self.values if rows is None else self.values[rows]
        index: tuple[Any, ...] = slice(None), *(axis[places] for axis in self.index)
        return np.asarray(values[index])

    def places(self) -> NDArray[np.intp]:
        """In a grid, the place of each joint of the layout."""
        return self.index[0][self.order.placed[1], 0]

    def rows(self, kind: str) -> Rows:
        """The poses, in a file of the format `kind`."""
        layout, _ = self.order.placed
        return Rows(kind, layout, self.joints(), rate=self.order.rate, order=self.order.name)


def sample_rows(values: NDArray[np.floating]) -> NDArray[np.intp]:
    """Some of the poses (poses, ...) that show somebody, from all through the file."""
    rows = np.arange(0, len(values), len(values) // (40 * _SAMPLE_POSES) + 1)
    filled = (np.abs(values[rows]) > 0).reshape(len(rows), -1).sum(axis=1)
    rows = rows[2 * filled >= filled.max()]
    return np.asarray(rows[np.linspace(0, len(rows) - 1, _SAMPLE_POSES).astype(np.intp)])


def _poses(candidates: Sequence[Candidate]) -> NDArray[np.float32]:
    """(candidates, rows, 15, 3)."""
    arrays = {id(each.values): each.values for each in candidates}
    rows = {key: sample_rows(values) for key, values in arrays.items()}
    poses = np.stack(
        [to_standard(c.order.placed[0], c.joints(rows[id(c.values)])) for c in candidates]
    )
    poses[~poses.any(axis=-1) | np.isinf(poses).any(axis=-1)] = np.nan
    return poses


def choose(path: Path, holds: str, found: Iterable[Candidate], layout: str | None) -> Candidate:
    """The candidate that best makes a body.

    Args:
        holds: What the file holds, for a message, such as "rows of 60 numbers".
        layout: The name of the order that the user gave.
    """
    if layout not in (None, *NAMES):
        raise InputError(f"--layout is one of {', '.join(NAMES)}, not {layout!r}")
    candidates = [each for each in found if each.values.size]
    costs = given_costs = np.full(1, np.inf)
    if candidates:
        poses = _poses(candidates)
        if np.isnan(poses).all():
            raise InputError(f"{path} shows nobody: every joint is missing or zero")
        trunks = np.nansum(np.abs(poses[:, :, _NECK] - poses[:, :, _TORSO]), axis=1)
        doubts = [each.doubt for each in candidates] + _NOT_Y_UP * (trunks.argmax(axis=1) != 1)
        costs = given_costs = misfit(poses, TOLERANCE) + doubts
        if layout:
            others = [each.order.name != layout for each in candidates]
            given_costs = np.where(others, np.inf, misfit(poses, _GIVEN_TOLERANCE) + doubts)
    if given_costs.min() < costs.min() + _CLEARLY_BETTER:
        return candidates[given_costs.argmin()]
    if costs.min() < np.inf:
        raise InputError(
            f"{path}: its joints make no body in the order of {layout}, but they do in that of "
            f"{candidates[costs.argmin()].order.name}. Leave out --layout"
        )
    raise InputError(
        f"{path} holds {holds} without the joints' names, and they make no body in "
        f"{f'the order of {layout}' if layout else 'any known order'}. Save x, y and z of each "
        "joint in a table with a header such as time,head_x,head_y,head_z,..."
    )


def in_grid(grid: NDArray[np.floating], doubts: Sequence[float] = ()) -> Iterator[Candidate]:
    """The ways to read (poses, joints, cells), where three neighbouring cells are x, y and z.

    Args:
        doubts: For each cell, the doubt that it is a coordinate.
    """
    _, count, cells = grid.shape
    for order in ORDERS:
        if len(order.joints) == count:
            yield from in_cells(order, grid, np.arange(count), doubts or [0.0] * cells)


def in_cells(
    order: Order, grid: NDArray[np.floating], joints: NDArray[np.intp], doubts: Sequence[float]
) -> Iterator[Candidate]:
    """As `in_grid`, where `joints` gives the place in the grid of each joint of `order`."""
    for first in range(grid.shape[2] - 2):
        index = tuple(np.broadcast_arrays(joints[:, None], np.arange(first, first + 3)))
        yield Candidate(order, grid, index, max(doubts[first : first + 3]) + first / 100)

"""Which column of a table holds what: from its header, or else from the width of its rows."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from skeleton_drivers.errors import InputError
from skeleton_drivers.files.clock import time_heading
from skeleton_drivers.files.names import ESSENTIAL, body_names, find_layout, joint_column, squashed
from skeleton_drivers.layouts import LAYOUTS, Layout

STATE_WORDS = {"nottracked": 0, "inferred": 1, "tracked": 2, "none": 0, "low": 1, "medium": 2}

# The two orders of 15 joints come last, since a count of 15 cannot choose between them.
ORDERS = {name: LAYOUTS[name].joints for name in ("kinect2", "kinect1", "azure", "mediapipe")} | {
    "standard": LAYOUTS["standard"].joints,
    "nite": tuple(
        """head neck left_shoulder right_shoulder left_elbow right_elbow left_wrist right_wrist
        torso left_hip right_hip left_knee right_knee left_ankle right_ankle""".split()  # noqa: SIM905
    ),
}
# Best first: a slot's index is no identity, so any id beats it.
_BODY_HEADINGS = (
    r"(body|skeleton)?track(ing)?id",
    r"(body|skeleton|person|user|player)id",
    r"body|skeleton|person|user|player",
    r"(body|skeleton|person|user|player)(index|idx|no|number)",
    r"id",
)
_OUR_HEADING = re.compile(r"([a-z]\w*)_([xyzw]|state)")
_FRAME_HEADING = r"frame(s|id|no|nr|num|number|index|idx|count)?"


@dataclass(frozen=True, slots=True)
class Columns:
    """Indexes of a table's columns.

    Attributes:
        joints: The x, y and z of each joint of `layout`.
        states: The tracking state of each joint, or empty.
        guessed: The file does not name its joints, and nor did the user.
        contract: The joints' columns are named just as we write them.
    """

    layout: Layout
    joints: list[list[int]]
    states: list[int] = field(default_factory=list)
    time: int | None = None
    body: int | None = None
    frame: int | None = None
    units: str | None = None
    guessed: bool = False
    contract: bool = False


def is_header(cells: list[str]) -> bool:
    return sum(joint_column(cell) is not None for cell in cells) >= 3


def _orders(layout: str | None) -> dict[str, tuple[str, ...]]:
    if layout is None:
        return ORDERS
    if layout not in ORDERS:
        raise InputError(f"--layout is one of {', '.join(ORDERS)}, not {layout!r}")
    return {layout: ORDERS[layout]}


def _order_of(path: Path, count: int, layout: str | None) -> tuple[str, ...]:
    fitting = {name: order for name, order in _orders(layout).items() if len(order) == count}
    if len(fitting) == 1:
        return next(iter(fitting.values()))
    if fitting:
        raise InputError(
            f"{path} does not name its {count} joints, and their order is unclear. Give --layout "
            f"({' or '.join(fitting)})"
        )
    raise InputError(
        f"{path} has {count} joints without names, which does not fit {layout or 'any layout'}; "
        "give it a header such as time,head_x,head_y,head_z,..."
    )


def _find(headings: list[str], *patterns: str) -> int | None:
    names = [squashed(heading) for heading in headings]
    found = (at for p in patterns for at, name in enumerate(names) if re.fullmatch(p, name))
    return next(found, None)


def _joint_parts(path: Path, headings: list[str], contract: bool) -> dict[str, dict[str, int]]:
    """For each joint, the column of its `x`, `y`, `z` and any `state`."""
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


def named_columns(path: Path, headings: list[str], layout_hint: str | None) -> Columns:
    lowered = [heading.lower() for heading in headings]
    contract = all(f"{joint}_x" in lowered for joint in ESSENTIAL)
    parts = _joint_parts(path, headings, contract)
    units = {column[2] for column in map(joint_column, headings) if column and column[2]}
    if len(units) > 1:
        raise InputError(f"{path}: the joints' columns mix {' and '.join(sorted(units))}")
    if numbered := all(joint.isdigit() for joint in parts):
        parts = dict(sorted(parts.items(), key=lambda item: int(item[0])))
        names = list(_order_of(path, len(parts), layout_hint))
    else:
        names = body_names(path, list(parts))
    joints = dict(zip(names, parts.values(), strict=True))
    layout, _ = find_layout(names)
    ordered = [joints[joint] for joint in layout.joints]
    clocks = (at for at, heading in enumerate(headings) if time_heading(heading))
    return Columns(
        layout,
        [[found[axis] for axis in "xyz"] for found in ordered],
        [found["state"] for found in ordered] if all("state" in f for f in ordered) else [],
        time=lowered.index("time") if "time" in lowered else next(clocks, None),
        frame=_find(headings, _FRAME_HEADING),
        body=_find(headings, *_BODY_HEADINGS),
        units=units.pop() if units else None,
        guessed=numbered and layout_hint is None,
        contract=contract,
    )


def _time_and_body(sample: list[list[str]]) -> tuple[int | None, int | None]:
    """Which of the cells before the joints is the time, and which the body's id."""
    if len(sample[0]) < 2:
        return 0 if sample[0] else None, None
    first, second = (len(set(column)) for column in zip(*sample, strict=True))
    if first != second or first == 1:
        return (0, 1) if first >= second else (1, 0)
    numbers = [int(row[0]) for row in sample if row[0].isdecimal() and len(row[0]) < 10]
    is_count = numbers and max(numbers) - min(numbers) < 2 * len(sample)
    return 1 if is_count else 0, None  # the other is a frame number or a second clock


def unnamed_columns(path: Path, sample: list[list[str]], layout_hint: str | None) -> Columns:
    """Rows of up to two cells for time and body, then x, y, z and maybe a state for each joint."""
    width = max(map(len, sample))
    for order in _orders(layout_hint).values():
        for stride in (4, 3):
            lead = width - stride * len(order)
            if lead not in (0, 1, 2):
                continue
            states = {squashed(cell) for row in sample for cell in row[lead + 3 :: 4]}
            stated = all(re.fullmatch("[0-3]?0*", s) or s in STATE_WORDS for s in states)
            if stride == 4 and not stated and layout_hint is None:
                continue
            layout, places = find_layout(_order_of(path, len(order), layout_hint))
            starts = [lead + stride * place for place in places]
            return Columns(
                layout,
                [[start, start + 1, start + 2] for start in starts],
                [start + 3 for start in starts] if stride == 4 and stated else [],
                *_time_and_body([row[:lead] for row in sample if len(row) == width]),
                guessed=layout_hint is None,
            )
    raise InputError(
        f"{path} has no header that names joints, and rows of {width} cells do not fit "
        f"{layout_hint or 'any layout'}; give it a header such as time,head_x,head_y,head_z,..."
    )

"""JSON and JSON Lines that list each frame's joints, however they are nested."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.files.cells import NUMBER
from skeleton_drivers.files.clock import time_heading
from skeleton_drivers.files.hints import Hints
from skeleton_drivers.files.names import (
    ESSENTIAL,
    IN_SPACE,
    is_joint,
    joint_column,
    point_part,
    squashed,
)
from skeleton_drivers.files.orders import FEWEST_JOINTS, MOST_POINTS, ORDERS
from skeleton_drivers.files.rows import RATE_NAME, Rows
from skeleton_drivers.files.stamps import is_stamp_heading, stamped
from skeleton_drivers.files.states import tracking_states
from skeleton_drivers.files.text import read_text
from skeleton_drivers.files.unnamed import identify

_SCALARS = str, int, float
_POSITION = re.compile(r"(world|real|camera|joint)?(pos(ition)?|location|coord\w*|point|xyz|)(3d)?")
_NAME_KEYS = "name", "jointname", "joint", "jointtype", "type", "part", "label", "landmark", "id"
_NOT_POSITIONS = re.compile(r"(?i)orientation|rotation|quaternion|angle|velocit|face|hand")
_NUMBERED = re.compile(r"\D{0,8}(\d+(?:\.\d+)?)")  # a key such as "12" or "frame_12"
_COUNTS = {len(order.joints) for order in ORDERS}
_MISSING = [np.nan] * 3, None
_PLACE = "place in the list"

_Point = tuple[list[Any], Any]  # x, y and z, and the tracking state


class _Pose(NamedTuple):
    """Its joints' names or numbers, x, y and z of one after the other, and any tracking states."""

    names: tuple[str, ...] = ()
    numbers: tuple[Any, ...] = ()
    states: tuple[Any, ...] = ()


_Stamped = tuple[_Pose, dict[str, Any]]  # with the times and ids that are around it


@lru_cache(maxsize=256)
def _point_keys(keys: tuple[str, ...]) -> tuple[list[str], str | None, str | None, str | None]:
    """Of a joint's keys, those of x, y and z, of a nested position, of its state and its name."""
    ranked = sorted(keys, key=lambda key: bool(IN_SPACE.search(key)))
    parts = {point_part(key): key for key in ranked}
    nested = (key for key in reversed(ranked) if key and _POSITION.fullmatch(squashed(key)))
    names = (key for name in _NAME_KEYS for key in keys if squashed(key) == name)
    axes = [parts[axis] for axis in "xyz"] if parts.keys() >= {*"xyz"} else []
    return axes, next(nested, None), parts.get("state"), next(names, None)


def _is_number(value: Any) -> bool:
    """Or the mark of a missing one."""
    is_text = type(value) is str and NUMBER.fullmatch(value) is not None
    return is_text or value is None or type(value) in (float, int)


def _point(node: Any) -> _Point | None:
    if type(node) is list:
        is_point = 3 <= len(node) < FEWEST_JOINTS and _is_number(node[0])
        return (node[:3], None) if is_point else None
    if type(node) is not dict:
        return None
    axes, nested, state, _ = _point_keys(tuple(node))
    if axes:
        return [node[axes[0]], node[axes[1]], node[axes[2]]], node.get(state)
    inner = _point(node[nested]) if nested else None
    return inner and (inner[0], node.get(state))


@lru_cache(maxsize=256)
def _joint_keys(keys: tuple[str, ...]) -> tuple[str, ...]:
    named = tuple(key for key in keys if is_joint(key))
    numbered = tuple(key for key in keys if _NUMBERED.fullmatch(key))
    return named if len(named) >= len(ESSENTIAL) else numbered if len(numbered) in _COUNTS else ()


@lru_cache(maxsize=256)
def _flat_keys(keys: tuple[str, ...]) -> dict[str, list[str]]:
    """For a pose that is a table's row, the keys of each joint's x, y and z."""
    parts = {column[:2]: key for key in keys if (column := joint_column(key))}
    whole = [j for j, part in parts if part == "x" and (j, "y") in parts and (j, "z") in parts]
    return {joint: [parts[joint, axis] for axis in "xyz"] for joint in whole}


def _is_long(node: Any) -> bool:
    """Whether it holds more than the parts of one joint."""
    return type(node) in (list, dict) and len(node) >= FEWEST_JOINTS


def _frames_of_tracks(node: dict[str, Any]) -> list[dict[str, Any]] | None:
    """A pose for each frame, if `node` gives each joint's positions through all frames."""
    names = [key for key in _joint_keys(tuple(node)) if is_joint(key)]
    tracks = [node[name] for name in names]
    if not tracks or not all(
        type(track) is list and track and _point(track[0]) for track in tracks
    ):
        return None
    return [dict(zip(names, points, strict=True)) for points in zip_longest(*tracks)]


def _pose(node: Any) -> _Pose | None:
    if type(node) is dict:
        if len(flat := _flat_keys(tuple(node))) >= len(ESSENTIAL):
            return _Pose(tuple(flat), tuple(node[key] for keys in flat.values() for key in keys))
        names = _joint_keys(tuple(node))
        items = [node[name] for name in names]
    elif len(node) < len(ESSENTIAL):
        return None
    elif type(node[0]) in (float, int):
        size = next((size for size in (4, 3) if len(node) / size in _COUNTS), 0)
        items = [node[at : at + size] for at in range(0, len(node), size)] if size else []
        names = tuple(map(str, range(len(items))))
    else:
        if type(node[0]) is dict and any(map(_is_long, node[0].values())):
            return None  # these are frames or bodies, though each may have a position of its own
        items = node
        key = _point_keys(tuple(node[0]))[3] if type(node[0]) is dict else None
        named = key is not None and all(type(item) is dict and key in item for item in node)
        names = tuple(str(i[key]) for i in node) if named else tuple(map(str, range(len(node))))
    if not any(map(_point, items[: len(ESSENTIAL)])) or len(set(names)) < len(names):
        return None
    if set(map(type, items)) == {list} and set(map(len, items)) == {3}:  # as is usual
        return _Pose(names, tuple(chain.from_iterable(items)))
    points, states = zip(*(_point(item) or _MISSING for item in items), strict=True)
    return _Pose(names, tuple(chain.from_iterable(points)), states)


@lru_cache(maxsize=256)
def _stamp_keys(keys: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(key for key in keys if is_stamp_heading(key) or RATE_NAME.fullmatch(squashed(key)))


def _collect(
    node: Any, keys: str, stamps: dict[str, Any], found: dict[str, list[_Stamped]]
) -> None:
    """Adds the poses in `node`, which the chain `keys` leads to. An empty list is an empty room."""
    if type(node) is dict:
        own = {key: node[key] for key in _stamp_keys(tuple(node)) if type(node[key]) in _SCALARS}
        stamps = stamps | own
    elif type(node) is not list:
        return
    if (pose := _pose(node)) or not node:
        found[keys].append((pose or _Pose(), stamps))
    elif type(node) is dict and (frames := _frames_of_tracks(node)):
        _collect(frames, keys, stamps, found)
    elif type(node) is list:
        placed = _PLACE in stamps or len(node) == 1
        for place, item in enumerate(node):
            _collect(item, keys, stamps if placed else stamps | {_PLACE: place}, found)
    else:
        for key, item in node.items():
            if number := _NUMBERED.fullmatch(key):
                role = "body index" if _PLACE in stamps else "key"
                _collect(item, keys, {_PLACE: number[1], role: number[1]} | stamps, found)
            elif not _NOT_POSITIONS.search(key):
                _collect(item, f"{keys}/{key}", stamps, found)


def _document(path: Path) -> Any:
    text = read_text(path).strip()
    try:
        document, end = json.JSONDecoder().raw_decode(text)
        if end == len(text):
            return document
        documents = []
        for number, line in enumerate(text.split("\n"), 1):
            try:
                documents += [json.loads(line.rstrip().rstrip(","))] if line.strip() else []
            except ValueError as error:
                if number <= text.count("\n"):  # or else the recorder was stopped within it
                    raise ValueError(f"line {number}: {error.args[0].partition(':')[0]}") from None
        return documents
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None


def _listed_names(document: Any) -> Iterator[list[str]]:
    for value in document.values() if type(document) is dict else ():
        if type(value) is list and all(type(name) is str for name in value):
            yield from [value] if sum(map(is_joint, value)) >= len(ESSENTIAL) else []


def _best(path: Path, found: dict[str, list[_Stamped]]) -> list[_Stamped]:
    """The chain of keys with the poses in space, and the empty rooms on the way to it."""
    sizes = {keys: sum(len(pose.names) for pose, _ in poses) for keys, poses in found.items()}
    peopled = [keys for keys, size in sizes.items() if size]
    if not peopled:
        raise InputError(
            f"{path}: found no joints in its JSON; expected frames such as "
            '{"time": 0.0, "joints": {"head": [x, y, z], ...}}'
        )
    best = max(peopled, key=lambda keys: (bool(IN_SPACE.search(keys)), sizes[keys]))
    empty = (found[keys] for keys in found if not sizes[keys] and best.startswith(f"{keys}/"))
    return sorted(chain(found[best], *empty), key=lambda each: float(each[1].get(_PLACE, 0)))


def read_json(path: Path, hints: Hints) -> Rows:
    import polars as pl

    found: dict[str, list[_Stamped]] = defaultdict(list)
    try:
        _collect(document := _document(path), "", {}, found)
    except RecursionError:
        raise InputError(f"{path}: its JSON is nested too deeply for a recording") from None
    poses, stamps = zip(*_best(path, found), strict=True)
    names = list(
        dict.fromkeys(name for each in dict.fromkeys(p.names for p in poses) for name in each)
    )
    if len(names) > MOST_POINTS:
        raise InputError(f"{path}: its frames list {len(names)} joints, which is no body's number")
    grid, states = _grid(path, poses, names)
    if all(numbers := [_NUMBERED.fullmatch(name) for name in names]):
        listed = (each for each in _listed_names(document) if len(each) == len(names))
        names = next(listed, [number[1] for number in numbers if number])
    joints = identify(path, names, grid, hints.layout)
    levels = tracking_states(pl.DataFrame({"state": states}, strict=False)) if states else None
    rows = joints.rows("JSON")
    if levels is not None:
        rows = replace(rows, states=levels.reshape(grid.shape[:2])[:, joints.places()])
    return _stamped(path, rows, stamps, hints)


def _arranged(pose: _Pose, names: tuple[str, ...]) -> _Pose:
    """With just these joints in this order."""
    if pose.names == names:
        return pose
    places = {name: at for at, name in enumerate(pose.names)}
    found = [places.get(name, len(places)) for name in names]
    numbers, states = (*pose.numbers, None, None, None), pose.states and (*pose.states, None)
    points = (numbers[3 * at : 3 * at + 3] for at in found)
    return _Pose(
        names, tuple(chain.from_iterable(points)), states and tuple(states[at] for at in found)
    )


def _grid(
    path: Path, poses: Sequence[_Pose], names: list[str]
) -> tuple[NDArray[np.float64], list[str]]:
    """(poses, joints, 3), and the state of each joint of each pose in turn, if there are any."""
    poses = [_arranged(pose, tuple(names)) for pose in poses]
    try:
        grid = np.array([pose.numbers for pose in poses], np.float64).reshape(-1, len(names), 3)
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"{path}: a joint's position is not three numbers: {error}") from None
    if not any(any(pose.states) for pose in poses):
        return grid, []
    return grid, [str(state) for pose in poses for state in pose.states or [0] * len(names)]


def _stamped(path: Path, rows: Rows, stamps: Sequence[dict[str, Any]], hints: Hints) -> Rows:
    """A pose's place in the outermost list is its frame, unless the file has a better one."""
    import polars as pl

    places = np.array([float(stamp.get(_PLACE, 0)) for stamp in stamps])
    keys = dict.fromkeys(key for stamp in stamps for key in stamp if key != _PLACE)
    columns = [
        pl.Series(k, [str(s[k]) if k in s else None for s in stamps], pl.String) for k in keys
    ]
    rates = [column for column in columns if RATE_NAME.fullmatch(squashed(column.name))]
    # A time that every frame shares is the file's own, such as that of its making.
    columns = [c for c in columns if c.n_unique() > 1 or not time_heading(c.name)]
    rows = stamped(path, rows, [*columns, pl.Series("frame", places)], hints)
    return rows.at_stated_rate(rates[0].cast(pl.Float64, strict=False)[0] if rates else None)

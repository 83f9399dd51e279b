"""JSON and JSON Lines that list each frame's joints, however they are nested."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.files.clock import time_heading
from skeleton_drivers.files.hints import Hints
from skeleton_drivers.files.names import ESSENTIAL, is_joint, joint_column, point_part, squashed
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


@dataclass(slots=True)
class _Poses:
    """Those under one chain of keys. Each has its joints' names, their points and its stamps."""

    names: list[tuple[str, ...]] = field(default_factory=list)
    points: list[list[_Point]] = field(default_factory=list)
    stamps: list[dict[str, Any]] = field(default_factory=list)


@lru_cache(maxsize=256)
def _point_keys(keys: tuple[str, ...]) -> tuple[list[str], str | None, str | None, str | None]:
    """Of a joint's keys, those of x, y and z, of a nested position, of its state and its name."""
    ranked = sorted(keys, key=lambda key: "world" in key.lower())
    parts = {point_part(key): key for key in ranked}
    nested = (key for key in reversed(ranked) if key and _POSITION.fullmatch(squashed(key)))
    names = (key for name in _NAME_KEYS for key in keys if squashed(key) == name)
    axes = [parts[axis] for axis in "xyz"] if parts.keys() >= {*"xyz"} else []
    return axes, next(nested, None), parts.get("state"), next(names, None)


def _point(node: Any) -> _Point | None:
    if type(node) is list:
        is_point = 3 <= len(node) < FEWEST_JOINTS and type(node[0]) in (float, int, type(None))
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


def _pose(node: Any) -> tuple[tuple[str, ...], list[_Point]] | None:
    """The names or numbers of the joints and their points, if `node` is a pose."""
    if type(node) is dict:
        if len(flat := _flat_keys(tuple(node))) >= len(ESSENTIAL):
            return tuple(flat), [([node[key] for key in keys], None) for keys in flat.values()]
        names = _joint_keys(tuple(node))
        items = [node[name] for name in names]
    elif len(node) < len(ESSENTIAL):
        return None
    elif type(node[0]) in (float, int):
        size = next((size for size in (4, 3) if len(node) / size in _COUNTS), 0)
        items = [node[at : at + size] for at in range(0, len(node), size)] if size else []
        names = tuple(map(str, range(len(items))))
    else:
        items = node
        key = _point_keys(tuple(node[0]))[3] if type(node[0]) is dict else None
        named = key is not None and all(type(item) is dict and key in item for item in node)
        names = tuple(str(i[key]) for i in node) if named else tuple(map(str, range(len(node))))
    if not any(map(_point, items[: len(ESSENTIAL)])) or len(set(names)) < len(names):
        return None
    return names, [_point(item) or _MISSING for item in items]


@lru_cache(maxsize=256)
def _stamp_keys(keys: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(key for key in keys if is_stamp_heading(key) or RATE_NAME.fullmatch(squashed(key)))


def _collect(node: Any, keys: str, stamps: dict[str, Any], found: dict[str, _Poses]) -> None:
    """Adds the poses in `node`, which the chain `keys` leads to. An empty list is an empty room."""
    if type(node) is dict:
        own = {key: node[key] for key in _stamp_keys(tuple(node)) if type(node[key]) in _SCALARS}
        stamps = stamps | own
    elif type(node) is not list:
        return
    if (pose := _pose(node)) or not node:
        poses = found[keys]
        poses.names.append(pose[0] if pose else ())
        poses.points.append(pose[1] if pose else [])
        poses.stamps.append(stamps)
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


def _best(path: Path, found: dict[str, _Poses]) -> _Poses:
    """The chain of keys with the poses in space, and the empty rooms on the way to it."""
    peopled = [keys for keys, poses in found.items() if any(poses.names)]
    if not peopled:
        raise InputError(
            f"{path}: found no joints in its JSON; expected frames such as "
            '{"time": 0.0, "joints": {"head": [x, y, z], ...}}'
        )
    best = max(
        peopled,
        key=lambda keys: (bool(re.search("(?i)world|3d", keys)), sum(map(len, found[keys].names))),
    )
    poses = found[best]
    for keys, empty in found.items():
        if keys not in peopled and best.startswith(f"{keys}/"):
            poses.names += empty.names
            poses.points += empty.points
            poses.stamps += empty.stamps
    return poses


def read_json(path: Path, hints: Hints) -> Rows:
    import polars as pl

    found: dict[str, _Poses] = defaultdict(_Poses)
    try:
        _collect(document := _document(path), "", {}, found)
    except RecursionError:
        raise InputError(f"{path}: its JSON is nested too deeply for a recording") from None
    poses = _best(path, found)
    names = list(dict.fromkeys(name for each in dict.fromkeys(poses.names) for name in each))
    if len(names) > MOST_POINTS:
        raise InputError(f"{path}: its frames list {len(names)} joints, which is no body's number")
    grid, states = _grid(path, poses, names)
    if all(numbers := [_NUMBERED.fullmatch(name) for name in names]):
        listed = (each for each in _listed_names(document) if len(each) == len(names))
        names = next(listed, [number[1] for number in numbers if number])
    joints = identify(path, names, grid, hints.layout)
    levels = tracking_states(pl.DataFrame({"state": states}, {"state": pl.String}, strict=False))
    rows = joints.rows("JSON")
    if levels is not None:
        rows = replace(rows, states=levels.reshape(grid.shape[:2])[:, joints.places()])
    return _stamped(path, rows, poses.stamps, hints)


def _grid(path: Path, poses: _Poses, names: list[str]) -> tuple[NDArray[np.float64], list[Any]]:
    """(poses, joints, 3), and the state of each joint of each pose in turn."""
    usual, points = tuple(names), []
    for own, pose in zip(poses.names, poses.points, strict=True):
        if own == usual:
            points += pose
        else:
            by_name = dict(zip(own, pose, strict=True))
            points += [by_name.get(name, _MISSING) for name in names]
    try:
        grid = np.array([point for point, _ in points], np.float64).reshape(-1, len(names), 3)
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"{path}: a joint's position is not three numbers: {error}") from None
    return grid, [state if type(state) in _SCALARS else None for _, state in points]


def _stamped(path: Path, rows: Rows, stamps: list[dict[str, Any]], hints: Hints) -> Rows:
    """A pose's place in the outermost list is its frame, unless the file has a better one."""
    import polars as pl

    places = np.array([float(stamp.get(_PLACE, 0)) for stamp in stamps])
    order = np.argsort(places, kind="stable")
    stamps = [stamps[at] for at in order]
    states = None if rows.states is None else rows.states[order]
    rows = replace(rows, joints=rows.joints[order], states=states)
    keys = dict.fromkeys(key for stamp in stamps for key in stamp if key != _PLACE)
    columns = [
        pl.Series(k, [str(s[k]) if k in s else None for s in stamps], pl.String) for k in keys
    ]
    rates = [column for column in columns if RATE_NAME.fullmatch(squashed(column.name))]
    # A time that every frame shares is the file's own, such as that of its making.
    columns = [c for c in columns if c.n_unique() > 1 or not time_heading(c.name)]
    rows = stamped(path, rows, [*columns, pl.Series("frame", places[order])], hints)
    return rows.at_stated_rate(rates[0].cast(pl.Float64, strict=False)[0] if rates else None)

"""A frame as one msgpack map: the network message, and the unit of a `.skel` recording."""

import math
import reprlib
from functools import lru_cache
from typing import Any

import msgpack
import numpy as np
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.frame import MAX_BODIES, TRACKED, Frame
from skeleton_drivers.layouts import LAYOUTS, Layout

VERSION = 1
MAX_FRAME_BYTES = 256 * 1024
MAX_JOINT_NAME = 128
MAX_LIST = 4096  # msgpack sets memory aside for whatever length a list claims

_METRES = np.dtype("<f4")
_STATE = np.dtype(np.uint8)
_STATE_VALUES = bytes(range(TRACKED + 1))
_NAMES = {layout.joints: layout.name for layout in LAYOUTS.values()}


def encode_frame(frame: Frame) -> bytes:
    """The message for `frame`, which `decode_frame` restores bit for bit, but for its source."""
    joints = frame.layout.joints
    message: dict[str, object] = {
        "v": VERSION,
        "layout": _NAMES.get(joints, joints),
        "ids": [int(body) for body in frame.ids],
        "joints": frame.joints.astype(_METRES, copy=False).tobytes(),
    }
    if frame.states is not None:
        message["states"] = frame.states.astype(_STATE, copy=False).tobytes()
    if frame.floor is not None:
        message["floor"] = frame.floor
    message["time"] = frame.time  # last, so that a message cut short and padded with zeros fails
    data: bytes = msgpack.packb(message)
    _check_size(data)
    return data


def decode_frame(data: bytes, source: str = "") -> Frame:
    """The frame in a message. Whatever else the bytes hold, the error is an `InputError`."""
    _check_size(data)
    try:
        message = msgpack.unpackb(data, use_list=False, max_array_len=MAX_LIST)
    except ValueError:
        raise InputError(
            f"a frame is one msgpack map, with text for keys and lists of at most {MAX_LIST} "
            f"items, not {reprlib.repr(data)}"
        ) from None
    return frame_of(message, source)


def frame_of(message: Any, source: str) -> Frame:
    """The frame in a message that msgpack has unpacked, with its arrays as tuples."""
    if type(message) is not dict:
        raise InputError(f"a frame is one msgpack map, not {reprlib.repr(message)}")
    if message.get("v", VERSION) != VERSION:
        raise _refusal("v", str(VERSION), message["v"])
    try:
        time, names, ids, joints = (
            message["time"],
            message["layout"],
            message["ids"],
            message["joints"],
        )
    except KeyError as key:
        raise InputError(f"a frame has time, layout, ids and joints; {key} is missing") from None
    if type(time) is not float and type(time) is not int:
        raise _refusal("time", "a number of seconds", time)
    if type(ids) is not tuple or len(ids) > MAX_BODIES:
        raise _refusal("ids", f"a list of at most {MAX_BODIES} bodies", ids)
    for body in ids:
        if type(body) is not int or body < 0:
            raise _refusal("ids", "whole numbers from 0 up", ids)
    try:
        layout = _layout(names)
    except TypeError:  # it holds a map, which the cache cannot hash
        raise _refusal("layout", "a name or a list of joint names", names) from None
    count, width = len(ids), len(layout.joints)
    states, floor = message.get("states"), message.get("floor")
    if floor is not None and type(floor) is not float and type(floor) is not int:
        raise _refusal("floor", "a number of metres", floor)
    return Frame(
        time,
        layout,
        ids,
        _joints(joints, (count, width, 3)),
        source,
        None if states is None else _states(states, (count, width)),
        floor,
    )


def _check_size(data: bytes) -> None:
    if len(data) > MAX_FRAME_BYTES:
        raise InputError(f"a frame takes at most {MAX_FRAME_BYTES} bytes, not {len(data)}")


def _refusal(key: str, expected: str, value: object) -> InputError:
    found = f"{len(value)} bytes" if isinstance(value, bytes) else reprlib.repr(value)
    return InputError(f"a frame's {key!r} must be {expected}, not {found}")


@lru_cache(maxsize=64)
def _layout(names: Any) -> Layout:
    if type(names) is tuple and all(
        type(name) is str and len(name) <= MAX_JOINT_NAME for name in names
    ):
        return Layout(_NAMES.get(names, "custom"), names)
    if names in LAYOUTS:
        return LAYOUTS[names]
    raise _refusal("layout", f"one of {', '.join(LAYOUTS)} or a list of joint names", names)


def _joints(value: object, shape: tuple[int, int, int]) -> NDArray[np.float32]:
    size = shape[0] * shape[1] * 3 * _METRES.itemsize
    if type(value) is bytes and len(value) == size:
        return np.ndarray(shape, _METRES, value)
    if (joints := _nested(value, shape)) is None:
        raise _refusal("joints", f"lists of numbers of the shape {shape}, or {size} bytes", value)
    return joints


def _states(value: object, shape: tuple[int, int]) -> NDArray[np.uint8]:
    if type(value) is bytes:
        if len(value) == shape[0] * shape[1] and not value.translate(None, _STATE_VALUES):
            return np.ndarray(shape, _STATE, value)
    elif (states := _nested(value, shape)) is not None and np.isin(states, [*_STATE_VALUES]).all():
        return states.astype(_STATE)
    raise _refusal("states", f"0, 1 or 2 for each joint, of the shape {shape}", value)


def _nested(value: object, shape: tuple[int, ...]) -> NDArray[np.float32] | None:
    """Nested lists as an array, with NaN for nil; None unless they are numbers in that shape."""
    if type(value) is not tuple:
        return None
    try:
        with np.errstate(over="ignore"):
            array = np.array(value, np.float32)
    except (TypeError, ValueError):
        return None
    fits = array.shape == shape or array.size == 0 == math.prod(shape)
    return array.reshape(shape) if fits else None

"""Kinect v2, polled through the COM interfaces that pykinect2 defines.

pykinect2's own runtime class is not used: it swallows errors, repeats frames and has no timestamps.
"""

import ctypes
import hashlib
import logging
import sys
import time
from functools import cache
from importlib.resources import files
from types import ModuleType
from typing import Any

import numpy as np

from skeleton_drivers.errors import InputError
from skeleton_drivers.frame import NOT_TRACKED, Frame
from skeleton_drivers.layouts import KINECT2
from skeleton_drivers.sensors.device import DeviceError, SensorSource
from skeleton_drivers.sensors.floor import Floor

_SLOTS = 6
_JOINT = np.dtype([("type", "<i4"), ("position", "<f4", 3), ("state", "<i4")])
_TICKS_PER_SECOND = 10_000_000
_E_PENDING = 0x8000000A
_POLL_SECONDS = 0.003
_PATIENCE = 10.0  # a healthy sensor takes up to 3 s to start, and may then pause for 2 s
_RELEASED_SHA256 = "50f2093162429d73c3a984481a744cbc9d232b931acb89a7dd8dbf229e4f0ee7"
_REINSTALL = "pip install --force-reinstall pykinect2==0.1.0"

logger = logging.getLogger(__name__)


def open_kinect2(name: str, patience: float = _PATIENCE) -> SensorSource:
    """Needs Microsoft's runtime, but no sensor yet."""
    if sys.platform != "win32":
        raise InputError(
            "a Kinect v2 needs Windows. Run `recognizer forward kinect2 --to tcp://HOST:PORT` on "
            "the sensor's PC, and `recognizer serve tcp://HOST:PORT` here"
        )
    try:
        ctypes.WinDLL("Kinect20")
    except OSError:
        raise InputError(
            "Kinect20.dll cannot be loaded: install Microsoft's Kinect for Windows Runtime 2.0"
        ) from None
    floor = Floor()
    return SensorSource(name, lambda: _Kinect(floor), patience)


@cache
def _definitions() -> Any:
    """Runs pykinect2's interface definitions as they were released, which `import` cannot.

    They assert a 32-bit size for a structure that bodies never use, and demand a comtypes of 2015.
    """
    import comtypes

    path = files("pykinect2") / "PyKinectV2.py"
    code = path.read_bytes()
    if hashlib.sha256(code).hexdigest() != _RELEASED_SHA256:
        logger.warning("%s has been edited; if the sensor fails, run: %s", path, _REINSTALL)
    module = ModuleType("PyKinectV2")
    check_version, comtypes._check_version = comtypes._check_version, lambda *_: None
    try:
        exec(compile(code, str(path), "exec", optimize=1), vars(module))
    finally:
        comtypes._check_version = check_version
    if ctypes.sizeof(module._Joint) != _JOINT.itemsize:
        raise DeviceError(f"{path} defines a joint wrongly; run: {_REINSTALL}")
    return module


class _Kinect:
    """comtypes releases each COM object when its Python wrapper dies, so none outlives a read."""

    def __init__(self, floor: Floor) -> None:
        self._api = api = _definitions()
        self._floor = floor
        self._sensor = ctypes.POINTER(api.IKinectSensor)()
        api.DefaultKinectSensor._GetDefaultKinectSensorProto(ctypes.byref(self._sensor))
        self._sensor.Open()
        try:
            self._reader = self._sensor.BodyFrameSource.OpenReader()
        except api.COMError:
            self._sensor.Close()
            raise

    def read(self) -> Frame | None:
        api = self._api
        try:
            frame = self._reader.AcquireLatestFrame()
        except api.COMError as error:
            if error.hresult & 0xFFFFFFFF != _E_PENDING:
                raise
            time.sleep(_POLL_SECONDS)
            return None
        slots = (ctypes.POINTER(api.IBody) * _SLOTS)()
        frame.GetAndRefreshBodyData(_SLOTS, slots)
        # Each indexing makes a wrapper that will release the body: exactly one for each slot.
        bodies = [slots[index] for index in range(_SLOTS)]
        tracked = [body for body in bodies if body and body.IsTracked]
        joints = np.zeros((len(tracked), len(KINECT2.joints)), _JOINT)
        for body, row in zip(tracked, joints, strict=True):
            body.GetJoints(len(row), (api._Joint * len(row)).from_buffer(row))
        plane = frame.FloorClipPlane
        self._floor.see((plane.x, plane.y, plane.z), plane.w)
        positions = self._floor.level(joints["position"])
        positions[joints["state"] == NOT_TRACKED] = np.nan
        return Frame(
            frame.RelativeTime / _TICKS_PER_SECOND,
            KINECT2,
            tuple(body.TrackingId for body in tracked),
            positions,
            states=joints["state"].astype(np.uint8),
            floor=self._floor.y,
        )

    def explain(self) -> str:
        if self._sensor.IsAvailable:
            return "the Kinect is connected but sends no frames"
        return "no Kinect is connected; check its power supply and its USB 3 cable"

    def close(self) -> None:
        del self._reader
        self._sensor.Close()
        del self._sensor

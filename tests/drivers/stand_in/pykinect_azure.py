"""The part of pykinect-azure 0.0.4 that the driver calls, with its signatures and its habits.

Like the real one it reuses one result object, and prints and exits on any failure. The file that
AZURE_STAND_IN names holds the fault to show now, if any. A person comes with the third frame.
The depth camera looks down by the degrees in AZURE_STAND_IN_PITCH.
"""

import os
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np

K4A_COLOR_RESOLUTION_OFF = 0
K4A_DEPTH_MODE_NFOV_UNBINNED = 2
K4A_CALIBRATION_TYPE_DEPTH, K4A_CALIBRATION_TYPE_ACCEL = 0, 3
_FAULT = Path(os.environ["AZURE_STAND_IN"])


def _looking_down(degrees):
    """Takes a level camera's points (y down, z ahead) to those of one that is pitched down."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]])


_ROOM_TO_DEPTH = _looking_down(float(os.environ.get("AZURE_STAND_IN_PITCH", 0)))
# The IMU's x points back, y left and z down, and the depth camera is set 6° down in the case.
_IMU_TO_DEPTH = _looking_down(6) @ np.array([[0, -1, 0], [0, 0, 1], [-1, 0, 0]])


class Calibration:
    def handle(self):
        rotation = SimpleNamespace(rotation=_IMU_TO_DEPTH.ravel().tolist())
        extrinsics = {K4A_CALIBRATION_TYPE_ACCEL: {K4A_CALIBRATION_TYPE_DEPTH: rotation}}
        return SimpleNamespace(extrinsics=extrinsics)


def _verify(fault, message):
    if _FAULT.read_text() == fault:
        print(message)
        sys.exit(1)


class Configuration:
    __slots__ = ("color_resolution", "depth_mode")


class Device:
    calibration = Calibration()

    def update_imu(self, timeout_in_ms=-1):
        return SimpleNamespace(acc=_IMU_TO_DEPTH.T @ _ROOM_TO_DEPTH @ [0, -9.81, 0])

    def update(self, timeout_in_ms=-1):
        time.sleep(1 / 30)
        _verify("unplugged", "Get capture failed!")
        while _FAULT.read_text() == "hang":
            time.sleep(0.1)
        if _FAULT.read_text() == "crash":
            os._exit(139)
        return object()

    def close(self):
        _FAULT.with_name("closed").touch()


class Body:
    def numpy(self):
        """Faces the sensor, 2 m away, with the right hand raised and the feet out of sight."""
        table = np.tile([0.0, 0, 2000, 1, 0, 0, 0, 2], (32, 1))
        table[5, :2] = 200, -400  # left shoulder
        table[12, :2] = -200, -400  # right shoulder
        table[14, :2] = -250, -900  # right wrist
        table[21, 7], table[25, 7] = 0, 1
        table[:, :3] = table[:, :3] @ _ROOM_TO_DEPTH.T
        return table


class Tracker:
    count = 0

    def update(self, capture=None, timeout_in_ms=-1):
        self.count += 1
        return self

    def get_num_bodies(self):
        return int(self.count > 2)

    def get_body_id(self, index=0):
        return 7 + index

    def get_body(self, index=0):
        if index >= self.get_num_bodies():
            print("Body tracker get body skeleton failed!")
            sys.exit(1)
        return Body()

    def get_device_timestamp_usec(self):
        return 200_000 + self.count * 33_333


def initialize_libraries(module_k4a_path=None, module_k4abt_path=None, track_body=False):
    assert track_body
    os.write(1, b"[info] native code logs to standard output\n")
    _FAULT.with_name("pid").write_text(str(os.getpid()))


def start_device(device_index=0, config=None, record=False, record_filepath="output.mkv"):
    _verify("unplugged", "Open K4A Device failed!")
    return Device()


def start_body_tracker(model_type=0, calibration=None):
    return Tracker()

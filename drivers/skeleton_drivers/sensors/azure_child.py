"""The process that holds an Azure Kinect. It writes frames, then perhaps one text: what failed."""

import io
import os
import signal
import sys
from contextlib import closing, redirect_stdout, suppress
from typing import Any, BinaryIO

import msgpack
import numpy as np

from skeleton_drivers.frame import NOT_TRACKED, TRACKED, Frame
from skeleton_drivers.layouts import AZURE
from skeleton_drivers.sensors.floor import Floor
from skeleton_drivers.wire import encode_frame

_TO_OUR_AXES = np.array([-1, -1, 1])  # half a turn about z: the sensor's y points down
_TO_METRES = _TO_OUR_AXES / 1000
_GRAVITY = 9.81  # m/s²; an accelerometer at rest reads this much, upwards
_COLUMNS = 8  # of a joint: position, orientation, confidence
_CAPTURE_MS, _TRACKING_MS = 5_000, 60_000


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # the native libraries log to standard output
    printed = io.StringIO()
    try:
        with redirect_stdout(printed):
            _stream(pipe)
    except (Exception, SystemExit) as error:
        said = printed.getvalue().strip().splitlines()
        cause = said[-1] if said and isinstance(error, SystemExit) else repr(error)
        with suppress(OSError):
            pipe.write(msgpack.packb(cause))
        os._exit(1)  # after a failure, the library's finalisers would release handles twice


def _stream(pipe: BinaryIO) -> None:
    import pykinect_azure as kinect

    kinect.initialize_libraries(track_body=True)
    configuration = kinect.Configuration()
    configuration.color_resolution = kinect.K4A_COLOR_RESOLUTION_OFF
    configuration.depth_mode = kinect.K4A_DEPTH_MODE_NFOV_UNBINNED
    with closing(kinect.start_device(config=configuration)) as device:
        tracker, floor = kinect.start_body_tracker(), Floor()
        extrinsics = device.calibration.handle().extrinsics
        imu, depth = kinect.K4A_CALIBRATION_TYPE_ACCEL, kinect.K4A_CALIBRATION_TYPE_DEPTH
        rotation = np.reshape(list(extrinsics[imu][depth].rotation), (3, 3))
        while True:
            capture = device.update(timeout_in_ms=_CAPTURE_MS)
            acceleration = rotation @ device.update_imu(timeout_in_ms=_CAPTURE_MS).acc
            floor.see(tuple(acceleration * _TO_OUR_AXES / _GRAVITY))
            frame = _frame(tracker.update(capture, timeout_in_ms=_TRACKING_MS))
            frame.joints = floor.level(frame.joints)
            pipe.write(encode_frame(frame))


def _frame(result: Any) -> Frame:
    slots = range(result.get_num_bodies())
    table = np.reshape(
        [result.get_body(slot).numpy() for slot in slots], (-1, len(AZURE.joints), _COLUMNS)
    )
    states = np.minimum(table[..., -1], TRACKED).astype(np.uint8)
    joints = table[..., :3] * _TO_METRES
    joints[states == NOT_TRACKED] = np.nan
    ids = tuple(result.get_body_id(slot) for slot in slots)
    return Frame(result.get_device_timestamp_usec() / 1e6, AZURE, ids, joints, states=states)


if __name__ == "__main__":
    main()

"""Sends a stick figure who waves to `recognizer serve tcp://127.0.0.1:5555`.

It needs only pyzmq and msgpack: python send_frames.py [ADDRESS]
"""

import math
import sys
import time

import msgpack
import zmq


def skeleton(seconds):
    """Metres: x to the right of someone who faces the sensor, y up, z away from the sensor."""
    joints = {"head": (0, 0.7, 2.5), "neck": (0, 0.5, 2.5), "torso": (0, 0.25, 2.5)}
    limbs = {"shoulder": 0.5, "elbow": 0.2, "wrist": -0.05, "hip": 0, "knee": -0.45, "ankle": -0.9}
    for side, sign in ("left", -1), ("right", 1):
        for name, height in limbs.items():
            across = 0.19 if name in ("shoulder", "elbow", "wrist") else 0.1
            joints[f"{side}_{name}"] = (sign * across, height, 2.5)
    lift = min(max(1.5 - abs(seconds % 5 - 2), 0) * 2.5, 1)  # up for three seconds in five
    upper, fore = lift * 1.9, lift * (2.9 + 0.5 * math.sin(10 * seconds))
    x, y = 0.19 + 0.3 * math.sin(upper), 0.5 - 0.3 * math.cos(upper)
    joints["right_elbow"] = (x, y, 2.5)
    joints["right_wrist"] = (x + 0.25 * math.sin(fore), y - 0.25 * math.cos(fore), 2.5)
    return joints


socket = zmq.Context().socket(zmq.DEALER)
socket.immediate = True  # wait for a daemon, and keep no stale frames for it
socket.connect(sys.argv[1] if len(sys.argv) > 1 else "tcp://127.0.0.1:5555")
began = time.perf_counter()
while True:
    now = time.perf_counter() - began
    joints = skeleton(now)
    frame = {"time": now, "layout": list(joints), "ids": [1], "joints": [list(joints.values())]}
    socket.send(msgpack.packb(frame))
    time.sleep(1 / 30)

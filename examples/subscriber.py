"""Prints each action. It needs only pyzmq and msgpack: python subscriber.py [ADDRESS]"""

import sys

import msgpack
import zmq

socket = zmq.Context().socket(zmq.SUB)
socket.connect(sys.argv[1] if len(sys.argv) > 1 else "tcp://127.0.0.1:5556")
socket.subscribe("action/")  # or "action/wave/" for one label
while True:
    topic, payload = socket.recv_multipart()
    event = msgpack.unpackb(payload)
    print(event["type"], event["label"], event["body"], flush=True)

"""Sends frames to a `NetworkSource` on this or another machine."""

import sys
from contextlib import suppress
from typing import Self

import zmq

from skeleton_drivers.frame import Frame
from skeleton_drivers.security import Endpoint, Security
from skeleton_drivers.wire import encode_frame

_QUEUE = 64  # frames
_GIVE_UP_MS = 5000  # without an acknowledgement, before connecting afresh
_MAX_ANSWER_BYTES = 4096


class Sender:
    """Connects to `tcp://HOST:PORT` whenever a receiver is there. For use by one thread.

    Attributes:
        sent: How many frames were handed to the network.
        dropped: How many were not, because no receiver was connected or it was too slow.
    """

    def __init__(self, address: str, security: Security | None = None) -> None:
        self._endpoint = Endpoint(zmq.DEALER, security)
        self._socket = self._endpoint.socket
        self._socket.immediate = True
        self._socket.sndhwm = _QUEUE
        self._socket.maxmsgsize = _MAX_ANSWER_BYTES
        if sys.platform == "linux":  # which would otherwise retry a dead peer for 15 minutes
            self._socket.tcp_maxrt = _GIVE_UP_MS
        self._endpoint.connect(address)
        self.sent = self.dropped = 0

    def wait(self, timeout: float) -> bool:
        """Whether a receiver is ready for a frame within `timeout` seconds."""
        return bool(self._socket.poll(round(timeout * 1000), zmq.POLLOUT))

    def send(self, frame: Frame) -> bool:
        """Sends without ever waiting. False if the frame was dropped."""
        try:
            self._socket.send(encode_frame(frame), zmq.NOBLOCK)
        except zmq.Again:
            self.dropped += 1
            return False
        self.sent += 1
        return True

    def refusal(self) -> str:
        """The receiver's latest reason for refusing a frame since the last call, if any."""
        reason = b""
        with suppress(zmq.Again):
            while True:
                reason = self._socket.recv(zmq.NOBLOCK) or reason
        return "".join(filter(str.isprintable, reason.decode(errors="replace")))

    def close(self) -> None:
        self._endpoint.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

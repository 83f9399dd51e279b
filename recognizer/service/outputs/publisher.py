"""The ZeroMQ socket that subscribers connect to."""

from collections.abc import Sequence
from contextlib import suppress

import msgpack
import zmq

from recognizer.service.messages import Message
from skeleton_drivers.security import Endpoint, Security

SUBSCRIBER_BACKLOG = 10_000
"""Messages kept for a subscriber that is behind, besides what TCP holds. Newer ones are lost."""

_LONGEST_INBOUND = 4096  # bytes of a subscription or a handshake
_RETRY_MS = 100
_KEEPALIVE_SECONDS = 10
_SUBSCRIBE, _UNSUBSCRIBE = b"\1", b"\0"
_MORE, _NOBLOCK = int(zmq.SNDMORE), int(zmq.NOBLOCK)


def keep_alive(socket: "zmq.Socket[bytes]") -> None:
    """Notices a peer that lost power. ZeroMQ's own heartbeats would also cut off a slow one."""
    socket.tcp_keepalive = 1
    socket.tcp_keepalive_idle = socket.tcp_keepalive_intvl = _KEEPALIVE_SECONDS


class Publisher:
    """For one thread at a time.

    Attributes:
        lossless: Whether to wait for slow subscribers. Any thread may turn it off.
        subscriptions: The topic prefixes that somebody has asked for.
    """

    def __init__(self, address: str, security: Security, lossless: bool) -> None:
        self.lossless = lossless
        self.subscriptions: frozenset[bytes] = frozenset()
        self._pack = msgpack.Packer(unicode_errors="replace").pack
        self._endpoint = Endpoint(zmq.XPUB, security)
        socket = self._socket = self._endpoint.socket
        socket.sndhwm = SUBSCRIBER_BACKLOG
        socket.maxmsgsize = _LONGEST_INBOUND
        socket.xpub_nodrop = lossless
        socket.sndtimeo = _RETRY_MS
        keep_alive(socket)
        self.address = self._endpoint.bind(address)

    def send(self, messages: Sequence[Message]) -> None:
        send = self._socket.send
        for message in messages:
            while True:
                try:
                    send(message.topic.encode(), _MORE)
                    break
                except zmq.Again:
                    self._socket.xpub_nodrop = self.lossless
            send(self._pack(message.fields))

    def read_subscriptions(self) -> None:
        prefixes = set(self.subscriptions)
        with suppress(zmq.Again):
            for _ in range(SUBSCRIBER_BACKLOG):
                note = self._socket.recv(_NOBLOCK)
                if note.startswith(_SUBSCRIBE):
                    prefixes.add(note[1:])
                elif note.startswith(_UNSUBSCRIBE):
                    prefixes.discard(note[1:])
        self.subscriptions = frozenset(prefixes)

    def wants(self, topic: str) -> bool:
        return topic.encode().startswith(tuple(self.subscriptions))

    def close(self) -> None:
        """If `lossless`, waits until every subscriber has been sent everything."""
        if self.lossless and not self._socket.closed:
            self._socket.linger = -1
        self._endpoint.close()

"""Receives frames over ZeroMQ, from one sender at a time on each address."""

import math
import selectors
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import takewhile
from time import perf_counter, sleep
from typing import cast

import zmq

from skeleton_drivers.clock import SILENCE
from skeleton_drivers.errors import InputError
from skeleton_drivers.files.names import ESSENTIAL, our_names
from skeleton_drivers.frame import Frame
from skeleton_drivers.layouts import LAYOUTS, Layout
from skeleton_drivers.security import Endpoint, Security
from skeleton_drivers.sensors.backlog import BacklogFilter, Received
from skeleton_drivers.sensors.conventions import Conventions
from skeleton_drivers.sensors.live import LiveSource
from skeleton_drivers.source import Pollable
from skeleton_drivers.wire import MAX_FRAME_BYTES, decode_frame

BACKLOG = 64
"""How many waiting frames are kept when the reader is behind. Older ones are dropped."""

MAX_RATE = 1000
"""Frames taken from one address in a second. More are dropped."""

_TURN = 4 * BACKLOG  # messages read from one socket before the others have their turn
_HANG_UP_BYTES = 4 * MAX_FRAME_BYTES  # ZeroMQ disconnects a sender rather than read more
_WAKE_SECONDS = 0.2
_EVENTS, _RCVMORE, _POLLIN = int(zmq.EVENTS), int(zmq.RCVMORE), int(zmq.POLLIN)
_option = cast("Callable[[zmq.Socket[bytes], int], int]", zmq.Socket.get)
_TOO_MANY = "frames come faster than they are taken, so the oldest are dropped"
_STALE = "a backlog of old frames came at once, and was dropped"
_SECOND_SENDER = "two senders use this address, and the second is ignored; give each its own port"


class NetworkSource(LiveSource):
    """Listens on `tcp://HOST:PORT`. Iterate over it, or give many to one `Receiver`.

    Attributes:
        address: Where it listens, with the port that was chosen if the given one was 0.
    """

    def __init__(self, address: str, security: Security | None = None) -> None:
        keyed = security is not None and security.keys is not None
        super().__init__(address, f"no sender {'with an allowed key ' * keyed}is sending frames")
        self._endpoint = Endpoint(zmq.ROUTER, security)
        self._socket = self._endpoint.socket
        self._socket.linger = 0
        self._socket.maxmsgsize = _HANG_UP_BYTES
        self._socket.rcvhwm = _TURN
        self._socket.router_mandatory = True
        self._socket.tcp_keepalive = 1
        self.address = self._endpoint.bind(address)
        self._descriptor = self._socket.fileno()
        self._lock = threading.RLock()
        self._sender = b""
        self._backlog, self._conventions = BacklogFilter(BACKLOG), Conventions(address)
        self._answered = self._allowed_at = -math.inf
        self._allowance = 0.0

    def __iter__(self) -> Iterator[Frame]:
        receiver = Receiver([self])
        try:
            while not self._closed:
                yield from takewhile(lambda _: not self._closed, receiver.poll(_WAKE_SECONDS))
        finally:
            receiver.close()

    def close(self) -> None:
        super().close()
        with self._lock:
            self._endpoint.close()

    def fileno(self) -> int:
        return self._descriptor

    def receive(self, frames: list[Frame]) -> float:
        with self._lock:
            try:
                return 0.0 if self._read(frames) else self._backlog.wait
            except zmq.ZMQError:
                if self._closed:
                    return math.inf
                raise

    def _read(self, frames: list[Frame]) -> bool:
        """True if the socket must be read again at once."""
        drained = self._drain()
        messages, stale = self._backlog.filter(drained)
        if stale:
            self.dropped += stale
            self._report(_STALE)
        now, again = perf_counter(), len(drained) == _TURN
        self._allowance = min(MAX_RATE, self._allowance + (now - self._allowed_at) * MAX_RATE)
        self._allowed_at = now
        if (excess := len(messages) - min(BACKLOG, int(self._allowance))) > 0:
            messages = messages[excess:]
            self.dropped += excess
            self._report(_TOO_MANY)
        self._allowance -= len(messages)
        for sender, data in messages:
            try:
                if sender != self._sender:
                    again = True  # sending can use up the socket's signal that there is more
                    self._hand_over(sender, now)
                frame = _understood(decode_frame(data))
                if self._conventions.convert(frame):
                    self._clock.restart()
                frames.append(self._admit(frame, now))
            except InputError as error:
                self._refuse(str(error))
                if now - self._answered > SILENCE:
                    self._answered, again = now, True
                    self._answer(sender, str(error))
        return again

    def _drain(self) -> list[Received]:
        """The waiting messages, each as its sender and its last part."""
        socket, messages = self._socket, list[Received]()
        while len(messages) < _TURN and _option(socket, _EVENTS) & _POLLIN:
            sender, data = socket.recv(), socket.recv()
            while _option(socket, _RCVMORE):
                data = socket.recv()
            messages.append((sender, data))
        return messages

    def _hand_over(self, sender: bytes, now: float) -> None:
        """Gives the address to a new sender, if the old one has gone or fallen silent."""
        if now - self._arrival <= SILENCE and self._answer(self._sender, ""):
            raise InputError(_SECOND_SENDER)
        self._sender, self._conventions = sender, Conventions(self.name)
        self._clock.restart()

    def _answer(self, sender: bytes, text: str) -> bool:
        """Tells a sender why it is refused, or nothing. Returns whether it is still connected."""
        try:
            self._socket.send_multipart([sender, text.encode()], zmq.NOBLOCK)
        except zmq.ZMQError as error:
            return error.errno == zmq.EAGAIN
        return True


def _understood(frame: Frame) -> Frame:
    if frame.layout.name not in LAYOUTS:
        frame.layout = _in_our_words(frame.layout)
    return frame


@lru_cache(maxsize=64)
def _in_our_words(layout: Layout) -> Layout:
    """Joint names may be spelt as in a table. Without arms, a sender would go unseen."""
    joints = tuple(our_names(layout.joints))
    if lacking := [joint for joint in ESSENTIAL if joint not in joints]:
        raise InputError(f"a frame's 'layout' has no name known to mean {' or '.join(lacking)}")
    return Layout(layout.name, joints)


def _ended(source: Pollable) -> bool:
    return source.health().state == "ended"


class Receiver:
    """Lets one thread wait on many network sources, at a cost that does not grow with them."""

    def __init__(self, sources: Iterable[Pollable]) -> None:
        self._selector = selectors.DefaultSelector()
        self._due = {source: 0.0 for source in sources if not _ended(source)}
        for source in self._due:
            self._selector.register(source.fileno(), selectors.EVENT_READ, source)

    def poll(self, timeout: float) -> list[Frame]:
        """The frames that have come, waiting up to `timeout` seconds. It may return none sooner."""
        due, self._due, frames = self._due, {}, list[Frame]()
        ready = self._wait(min(timeout, *due.values()) if due else timeout)
        for source in dict.fromkeys([*due, *ready]) if due else ready:
            if (wait := source.receive(frames)) < math.inf:
                self._due[source] = wait
        return frames

    def look_again(self) -> None:
        """Makes the next `poll` read every source at once, whether or not it has signalled."""
        self._due = {key.data: 0.0 for key in self._selector.get_map().values()}

    def close(self) -> None:
        """Leaves the sources open. Call it on the thread that polls."""
        self._selector.close()

    def _wait(self, timeout: float) -> list[Pollable]:
        try:
            return [key.data for key, _ in self._selector.select(timeout)]
        except OSError:  # Windows refuses to wait on a closed socket, or on none at all
            closed = [key for key in self._selector.get_map().values() if _ended(key.data)]
            for key in closed:
                self._selector.unregister(key.fileobj)
            if not closed:
                sleep(timeout)
            return []

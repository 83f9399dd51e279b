"""The receiving end of the event stream."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgpack
import zmq

from recognizer.core.events import Event
from recognizer.service.messages import DEFAULT_ADDRESS, DEFAULT_TOPICS, VERSION, event_of
from recognizer.service.publisher import keep_alive
from skeleton_drivers import InputError
from skeleton_drivers.security import Endpoint, Security

_WAKE_MS = 200  # Windows notices Ctrl-C only between two waits


def subscribe(
    address: str | Iterable[str] = DEFAULT_ADDRESS,
    topics: str | Iterable[str] = DEFAULT_TOPICS,
    *,
    keys: str | Path | None = None,
    insecure: bool = False,
    timeout: float | None = None,
) -> Iterator[Event]:
    """The events of one daemon or of several, from the time of this call.

    A daemon may start later, and may restart. Leaving the loop closes the connection.

    Args:
        topics: Prefixes, such as `action/wave/`, or `label/` for every `Decision`.
        keys: A folder from `recognizer keys`; another machine needs it, or else `insecure`.
        timeout: Seconds without a message after which the iteration ends.
    """
    security = Security(Path(keys) if keys else None, insecure)
    messages = receive(_listed(address), _listed(topics), security, timeout)
    return filter(None, map(event_of, messages))


def receive(
    addresses: Iterable[str], topics: Iterable[str], security: Security, timeout: float | None
) -> Iterator[dict[str, Any]]:
    """As `subscribe`, but gives the decoded maps, status messages among them."""
    messages = _connected(addresses, topics, security, timeout)
    next(messages)
    return messages


def _connected(
    addresses: Iterable[str], topics: Iterable[str], security: Security, timeout: float | None
) -> Iterator[dict[str, Any]]:
    """Yields an empty map first, once it has connected."""
    with Endpoint(zmq.SUB, security) as endpoint:
        socket = endpoint.socket
        socket.linger, socket.rcvtimeo = 0, _WAKE_MS
        keep_alive(socket)
        for topic in topics:
            socket.subscribe(topic)
        for address in addresses:
            endpoint.connect(address)
        yield {}
        silence = 0.0
        while timeout is None or silence < timeout:
            try:
                payload = socket.recv_multipart()[-1]
            except zmq.Again:
                silence += _WAKE_MS / 1000
                continue
            silence = 0.0
            yield _decode(payload)


def _decode(payload: bytes) -> dict[str, Any]:
    try:
        message = msgpack.unpackb(payload)
    except ValueError:
        message = None
    if not isinstance(message, dict) or message.get("v") != VERSION or "type" not in message:
        raise InputError(f"expected a daemon's message of version {VERSION}, not {payload[:40]!r}")
    return message


def _listed(given: str | Iterable[str]) -> Iterable[str]:
    return [given] if isinstance(given, str) else given

"""The receiving end of the event stream."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgpack
import zmq

from recognizer.core.events import Event
from recognizer.service.messages import DEFAULT_ADDRESS, DEFAULT_TOPICS, FAMILIES, VERSION, event_of
from recognizer.service.outputs.publisher import keep_alive
from skeleton_drivers import InputError
from skeleton_drivers.security import Endpoint, Security

_WAKE_MS = 200  # Windows notices Ctrl-C only between two waits


def subscribe(
    address: str | Iterable[str] | Mapping[str, str] = DEFAULT_ADDRESS,
    topics: str | Iterable[str] = DEFAULT_TOPICS,
    *,
    keys: str | Path | None = None,
    insecure: bool = False,
    timeout: float | None = None,
) -> Iterator[Event]:
    """The events of one daemon or of several. It connects at once, and again after a restart.

    Args:
        address: One or several. Given as `{"hall": address}`, a source reads `hall/kinect2`.
        topics: Prefixes, such as `action/wave/`, or `label/` for every `Decision`.
        keys: A folder from `recognizer keys`; another machine needs it, or else `insecure`.
        timeout: Seconds without a message after which the iteration ends.
    """
    named = address if isinstance(address, Mapping) else {}
    prefixes = {each: f"{name}/" for name, each in named.items()}
    security = Security(Path(keys) if keys else None, insecure)
    messages = receive(list(prefixes) or _listed(address), _listed(topics), security, timeout)
    return (
        replace(event, source=prefixes[origin] + event.source) if prefixes else event
        for origin, message in messages
        if (event := event_of(message))
    )


def receive(
    addresses: list[str], topics: list[str], security: Security, timeout: float | None
) -> Iterator[tuple[str, dict[str, Any]]]:
    """As `subscribe`, but gives each decoded map after its address, status messages included."""
    messages = _connected(addresses, topics, security, timeout)
    next(messages)
    return messages


def _connected(
    addresses: list[str], topics: list[str], security: Security, timeout: float | None
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields an empty map first, once it has connected."""
    for topic in topics:
        if not any(f"{each}/".startswith(topic[: len(each) + 1]) for each in FAMILIES):
            raise InputError(f"a topic begins with {'/, '.join(FAMILIES)}/, unlike {topic!r}")
    with ExitStack() as endpoints:
        poller, origins = zmq.Poller(), {}
        for address in dict.fromkeys(addresses):
            endpoint = endpoints.enter_context(Endpoint(zmq.SUB, security))
            endpoint.socket.linger = 0
            keep_alive(endpoint.socket)
            for topic in topics:
                endpoint.socket.subscribe(topic)
            endpoint.connect(address)
            poller.register(endpoint.socket, zmq.POLLIN)
            origins[endpoint.socket] = address
        yield "", {}
        silence = 0.0
        while timeout is None or silence < timeout:
            silence += _WAKE_MS / 1000
            for socket, _ in poller.poll(_WAKE_MS):
                silence = 0.0
                yield origins[socket], _decode(socket.recv_multipart()[-1])


def _decode(payload: bytes) -> dict[str, Any]:
    try:
        message = msgpack.unpackb(payload)
    except ValueError:
        message = None
    if not isinstance(message, dict) or message.get("v") != VERSION or "type" not in message:
        raise InputError(f"expected a daemon's message of version {VERSION}, not {payload[:40]!r}")
    return message


def _listed(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)

"""The HOST:PORT of an option."""

import socket
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from skeleton_drivers import InputError


class HostPort(NamedTuple):
    """`host` is an IP address."""

    host: str
    port: int

    @property
    def family(self) -> socket.AddressFamily:
        return _family(self.host)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def resolve(text: str, option: str) -> HostPort:
    """A name means its IPv4 address: `localhost` may also be ::1, where few programs listen."""
    with suppress(ValueError):
        parts = urlsplit("//" + text.removeprefix("http://"))
        if parts.hostname and parts.port is not None:
            try:
                found = socket.getaddrinfo(parts.hostname, parts.port, _family(parts.hostname))
            except OSError as error:
                raise InputError(f"{option} {text}: {error.strerror}") from None
            return HostPort(str(found[0][4][0]), parts.port)
    raise InputError(f"{option} takes HOST:PORT, such as 127.0.0.1:8000, not {text!r}")


def _family(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET

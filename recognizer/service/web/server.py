"""Serves HTTP from a thread."""

import errno
import socket

import uvicorn
from starlette.types import ASGIApp

from recognizer.service.addresses import HostPort
from recognizer.service.web.limits import MAX_WEBSOCKETS
from skeleton_drivers import InputError
from skeleton_drivers.security import is_loopback

MAX_CONNECTIONS = 2 * MAX_WEBSOCKETS  # uvicorn counts WebSockets, but never refuses one
_LARGEST_CLIENT_MESSAGE = 4096  # bytes; clients have nothing to say on a WebSocket
_GRACE_SECONDS = 1


def listen_on(address: HostPort, token: str | None) -> socket.socket:
    """Takes the port, so that a clash is known before anything starts."""
    if not token and not is_loopback(address.host):
        raise InputError(
            f"--http {address} reaches beyond this machine, so it needs a token: "
            "give --token, or set RECOGNIZER_TOKEN"
        )
    try:
        listener = socket.create_server(tuple(address), family=address.family)
    except OSError as error:
        in_use = error.errno == errno.EADDRINUSE
        cause = "the port is in use by another program" if in_use else error.strerror
        raise InputError(f"cannot serve --http on {address}: {cause}") from None
    # asyncio turns off Nagle's delay only on sockets that name their protocol.
    return socket.socket(address.family, proto=socket.IPPROTO_TCP, fileno=listener.detach())


def server_for(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        limit_concurrency=MAX_CONNECTIONS,
        ws_max_size=_LARGEST_CLIENT_MESSAGE,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    config.load()  # its imports would otherwise compete with the first frames
    return uvicorn.Server(config)

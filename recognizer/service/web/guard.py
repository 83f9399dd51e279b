"""Keeps web pages and strangers away from the API."""

import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from http import HTTPStatus

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

STATIC = "/static/"
"""Files under this path hold nothing private, and need no token."""

_PUBLIC_PAGES = {"/", "/docs", "/openapi.json", "/healthz"}
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_HEADERS = {"X-Frame-Options": "DENY", "X-Content-Type-Options": "nosniff"}


@dataclass(frozen=True, slots=True)
class Access:
    """Who may use the API.

    Attributes:
        hosts: Names that it answers to, besides loopback and the address that was dialled.
        origins: Web pages that may call it, besides its own.
    """

    token: str | None
    hosts: Collection[str]
    origins: Collection[str]

    def refusal(self, connection: HTTPConnection) -> tuple[HTTPStatus, str] | None:
        host = connection.headers.get("host", "").lower()
        if _name(host) not in {*_LOOPBACK, connection.scope["server"][0], *map(_name, self.hosts)}:
            return HTTPStatus.BAD_REQUEST, f"the Host {host!r} is unknown; see --allow-host"
        origin = connection.headers.get("origin")
        if origin is not None and origin not in {
            f"http://{host}",
            f"https://{host}",
            *self.origins,
        }:
            return HTTPStatus.FORBIDDEN, f"the Origin {origin!r} is foreign; see --allow-origin"
        if self.token and not _is_public(connection):
            given = _token(connection)
            if not secrets.compare_digest(given.encode(), self.token.encode()):
                return HTTPStatus.UNAUTHORIZED, "send the token, as 'Authorization: Bearer TOKEN'"
        return None


class Guard:
    """Middleware. It decides before any body is read, and covers every route and WebSocket."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] != "lifespan" and (refusal := self._access.refusal(HTTPConnection(scope))):
            status, detail = refusal
            challenge = {"WWW-Authenticate": "Bearer"} if status == HTTPStatus.UNAUTHORIZED else {}
            app = JSONResponse({"detail": detail}, status, challenge)
        await app(scope, receive, send_guarded)


def _name(host: str) -> str:
    """Without the port, or the brackets of IPv6."""
    return re.sub(r":\d*$", "", host.lower()).removeprefix("[").removesuffix("]")


def _is_public(connection: HTTPConnection) -> bool:
    method, path = connection.scope.get("method"), connection.scope["path"]
    preflight = method == "OPTIONS"
    return preflight or (
        method in {"GET", "HEAD"} and (path in _PUBLIC_PAGES or path.startswith(STATIC))
    )


def _token(connection: HTTPConnection) -> str:
    """A browser cannot set a header on a WebSocket, so there the token may be in the query."""
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return token.strip()
    return connection.query_params.get("token", "") if connection.scope["type"] != "http" else ""

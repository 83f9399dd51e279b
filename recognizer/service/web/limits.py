"""How large a request's body may be, how it is read, and how many WebSockets may be open."""

from http import HTTPStatus

from fastapi import HTTPException
from starlette.datastructures import MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from recognizer.storage import MAX_MODEL_BYTES

MAX_JSON_BYTES = 64 * 1024
MAX_RECORDING_BYTES = 2 * 2**30
MAX_WEBSOCKETS = 256


class RequestLimits:
    """Middleware. A body is an uploaded file or else JSON, whatever its `Content-Type` says.

    So `curl -d` needs no header. It is the `Guard` that keeps the forms of web pages out.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = MutableHeaders(scope=scope)
        headers["content-type"] = "application/json"
        limit = MAX_MODEL_BYTES if scope["path"].startswith("/models/") else MAX_JSON_BYTES
        if scope["path"] == "/reviews":
            limit = MAX_RECORDING_BYTES
        received = 0

        def check(size: int) -> None:
            if size > limit:
                detail = f"the body of this request may have {limit} bytes at most"
                raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)

        async def receive_within_limit() -> Message:
            nonlocal received
            check(int(headers.get("content-length", 0)))
            message = await receive()
            received += len(message.get("body", b""))
            check(received)
            return message

        return await self._app(scope, receive_within_limit, send)


class WebSocketLimit:
    """Middleware. WebSockets stay open, and must leave room for requests such as `/healthz`."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._open = app, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            return await self._app(scope, receive, send)
        if self._open >= MAX_WEBSOCKETS:
            problem = {"detail": f"{MAX_WEBSOCKETS} WebSockets are open, which is the most"}
            return await JSONResponse(problem, HTTPStatus.SERVICE_UNAVAILABLE)(scope, receive, send)
        self._open += 1
        try:
            return await self._app(scope, receive, send)
        finally:
            self._open -= 1

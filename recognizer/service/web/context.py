"""How a route reaches the daemon, and the bodies that routes share."""

from collections.abc import AsyncIterator
from http import HTTPStatus
from typing import Annotated

import fastapi
from fastapi import Depends, HTTPException
from pydantic import BaseModel
from starlette.requests import ClientDisconnect, HTTPConnection

from recognizer.service.daemon import Daemon

BINARY = "application/octet-stream"
FILE = {"content": {BINARY: {"schema": {"type": "string", "format": "binary"}}}}
FILE_BODY = {"requestBody": {"required": True, **FILE}}


async def chunks_of(upload: fastapi.Request) -> AsyncIterator[bytes]:
    try:
        async for chunk in upload.stream():
            yield chunk
    except ClientDisconnect:
        raise HTTPException(HTTPStatus.BAD_REQUEST, "the upload was cut off") from None


async def _daemon(connection: HTTPConnection) -> Daemon:
    daemon: Daemon = connection.app.state.daemon
    return daemon


RunningDaemon = Annotated[Daemon, Depends(_daemon)]


class Request(BaseModel, extra="forbid", strict=True, allow_inf_nan=False):
    """The JSON body of a request. A misspelt key is refused."""


class Problem(BaseModel):
    """The body of every refusal."""

    detail: str

"""How a route reaches the daemon."""

from typing import Annotated

from fastapi import Depends
from pydantic import BaseModel
from starlette.requests import HTTPConnection

from recognizer.service.daemon import Daemon


async def _daemon(connection: HTTPConnection) -> Daemon:
    daemon: Daemon = connection.app.state.daemon
    return daemon


RunningDaemon = Annotated[Daemon, Depends(_daemon)]


class Request(BaseModel, extra="forbid", strict=True, allow_inf_nan=False):
    """The JSON body of a request. A misspelt key is refused."""


class Problem(BaseModel):
    """The body of every refusal."""

    detail: str

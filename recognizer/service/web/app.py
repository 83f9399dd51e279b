"""The web application: its routes, its guards and the form of its refusals."""

from collections.abc import Mapping
from functools import partial
from http import HTTPStatus
from typing import Any

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.middleware.cors import CORSMiddleware

from recognizer.service.daemon import Daemon
from recognizer.service.engine import BusyError
from recognizer.service.errors import ConflictError, MissingError
from recognizer.service.web import dashboard, health, models, replay, reviews, streams, teaching
from recognizer.service.web.context import Problem
from recognizer.service.web.guard import STATIC, Access, Guard
from recognizer.service.web.limits import RequestLimits, WebSocketLimit
from recognizer.service.web.live import LiveView
from skeleton_drivers import InputError
from skeleton_drivers.source import encodable

_ROUTERS = [each.router for each in (health, models, replay, streams, teaching, reviews)]
_REFUSALS = {
    MissingError: HTTPStatus.NOT_FOUND,
    ConflictError: HTTPStatus.CONFLICT,
    InputError: HTTPStatus.UNPROCESSABLE_ENTITY,
    RequestValidationError: HTTPStatus.UNPROCESSABLE_ENTITY,
    BusyError: HTTPStatus.SERVICE_UNAVAILABLE,
    OSError: HTTPStatus.INSUFFICIENT_STORAGE,
}


def create_app(daemon: Daemon) -> FastAPI:
    settings = daemon.settings
    app = FastAPIOffline(
        title="skeleton-recognizer",
        version=daemon.status().version,
        redoc_url=None,
        static_url=f"{STATIC}docs",
        responses={"4XX": {"model": Problem}, "5XX": {"model": Problem}},
    )
    app.state.daemon = daemon
    app.state.live_view = LiveView(daemon.engine)
    bearer = [Depends(HTTPBearer(auto_error=False))] if settings.token else []  # for /docs
    for router in _ROUTERS:
        app.include_router(router, dependencies=bearer)
    app.include_router(streams.sockets)
    app.include_router(dashboard.router)
    for kind, status in _REFUSALS.items():
        app.add_exception_handler(kind, partial(_refuse, status))

    origins = [origin.lower().rstrip("/") for origin in settings.allow_origins]
    app.add_middleware(RequestLimits)
    app.add_middleware(WebSocketLimit)
    if origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"]
        )
    app.add_middleware(Guard, access=Access(settings.token, settings.allow_hosts, origins))
    return app


async def _refuse(status: HTTPStatus, _: Request, error: Exception) -> JSONResponse:
    detail = str(error)
    if isinstance(error, RequestValidationError):
        detail = "; ".join(map(_in_words, error.errors()))
    return JSONResponse({"detail": encodable(detail)}, status)


def _in_words(fault: Mapping[str, Any]) -> str:
    """One of pydantic's errors as a sentence about the field."""
    names = [part for part in fault["loc"][1:] if isinstance(part, str)]
    name, message = names[0] if names else "the request", fault["msg"]
    match fault["type"]:
        case "missing":
            return f"{name} is missing"
        case "extra_forbidden":
            return f"there is no field {name!r}"
        case "json_invalid":
            return "the request is not valid JSON"
    _, should, rest = message.partition(" should ")
    return f"{name} must {rest}" if should else f"{name}: {message}"

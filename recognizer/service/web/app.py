"""The web application: its routes, its guards and the form of its refusals."""

from functools import partial
from http import HTTPStatus

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.middleware.cors import CORSMiddleware

from recognizer.service.daemon import Daemon
from recognizer.service.engine import BusyError
from recognizer.service.errors import ConflictError, MissingError
from recognizer.service.web import dashboard, health, models, replay, streams, teaching
from recognizer.service.web.context import Problem
from recognizer.service.web.guard import STATIC, Access, Guard
from recognizer.service.web.limits import RequestLimits, WebSocketLimit
from recognizer.service.web.live import LiveView
from skeleton_drivers import InputError
from skeleton_drivers.source import encodable

_ROUTERS = [health.router, models.router, replay.router, streams.router, teaching.router]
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
        detail = "; ".join(
            f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()
        )
    return JSONResponse({"detail": encodable(detail)}, status)

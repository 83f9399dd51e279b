"""Routes that say how the daemon is doing."""

from http import HTTPStatus
from typing import Literal

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from recognizer.service.monitoring.metrics import CONTENT_TYPE, exposition
from recognizer.service.monitoring.status import Status
from recognizer.service.web.context import RunningDaemon

router = APIRouter(tags=["Health"])


class Alive(BaseModel):
    status: Literal["ok"] = "ok"


@router.get("/healthz")
async def check_health(daemon: RunningDaemon) -> Alive:
    """Fails if a part of the daemon has died. A lost sensor is no failure: see `/status`."""
    if failure := daemon.threads.failure:
        raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, failure)
    return Alive()


@router.get("/status")
async def get_status(daemon: RunningDaemon) -> Status:
    """Each source's health, rate and people."""
    return daemon.status()


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(daemon: RunningDaemon) -> Response:
    """The status, for Prometheus."""
    text = exposition(daemon.status(), daemon.engine.model.labels)
    return Response(text, media_type=CONTENT_TYPE)

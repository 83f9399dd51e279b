"""Routes for the models folder and the active model. The slow ones run on a pool's threads."""

from contextlib import suppress
from http import HTTPStatus
from typing import Any

import fastapi
from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from recognizer.service.errors import MissingError
from recognizer.service.state.model_store import ModelInfo, bare_name
from recognizer.service.web.context import (
    BINARY,
    FILE,
    FILE_BODY,
    Request,
    RunningDaemon,
    chunks_of,
)
from recognizer.storage import describe
from skeleton_drivers.source import encodable

router = APIRouter(tags=["Models"])


class ActiveModel(BaseModel):
    """`thresholds` are those in force at `sensitivity`; a rollback would go to `previous`."""

    name: str
    method: str
    labels: list[str]
    thresholds: dict[str, float]
    sensitivity: float
    previous: str | None
    joints: list[str]
    rate: float
    settings: dict[str, Any]
    about: dict[str, Any]


class ModelChoice(Request):
    name: str
    digest: str | None = Field(default=None, description="Tells two of one name apart.")


class Sensitivity(Request):
    sensitivity: float = Field(ge=0, le=1)


@router.get("/models")
def list_models(daemon: RunningDaemon) -> list[ModelInfo]:
    """The shipped models, those in the models folder, and those that are only in memory."""
    return daemon.catalogue.listing()


@router.get("/models/{name}", response_class=Response, responses={200: FILE})
def download_model(name: str, daemon: RunningDaemon, digest: str | None = None) -> Response:
    """A `digest` from the list tells two models of one name apart."""
    if digest is None:
        with suppress(MissingError):
            path = daemon.models.path(name)
            return FileResponse(path, media_type=BINARY, filename=encodable(path.name))
    return Response(daemon.catalogue.load(name, digest).data, media_type=BINARY)


@router.put("/models/{name}", openapi_extra=FILE_BODY)
async def upload_model(name: str, request: fastapi.Request, daemon: RunningDaemon) -> ModelInfo:
    """Checks and stores the body, a model file. To use it, follow with `PUT /model`."""
    bare_name(name)
    data = b"".join([chunk async for chunk in chunks_of(request)])
    return await run_in_threadpool(daemon.models.store, name, data)


@router.delete("/models/{name}", status_code=HTTPStatus.NO_CONTENT)
def delete_model(name: str, daemon: RunningDaemon) -> None:
    daemon.catalogue.delete(name)


@router.get("/model")
def get_active_model(daemon: RunningDaemon) -> ActiveModel:
    with daemon.engine.turn() as recognizer:
        model, thresholds = recognizer.model, recognizer.thresholds
    previous = daemon.controls.previous
    now = {
        "thresholds": thresholds,
        "sensitivity": daemon.engine.sensitivity,
        "previous": previous.model.name if previous else None,
    }
    return ActiveModel.model_validate(describe(model) | now)


@router.put("/model")
def swap_model(choice: ModelChoice, daemon: RunningDaemon) -> ActiveModel:
    """Swaps between two frames, and ends open actions. If it is refused, the old model stays."""
    daemon.controls.activate(daemon.catalogue.load(choice.name, choice.digest))
    return get_active_model(daemon)


@router.post("/model/rollback")
def roll_back(daemon: RunningDaemon) -> ActiveModel:
    """Swaps to the model that was active before this one."""
    daemon.controls.roll_back()
    return get_active_model(daemon)


@router.get("/sensitivity")
async def get_sensitivity(daemon: RunningDaemon) -> Sensitivity:
    return Sensitivity(sensitivity=daemon.engine.sensitivity)


@router.put("/sensitivity")
def set_sensitivity(wanted: Sensitivity, daemon: RunningDaemon) -> Sensitivity:
    """From 0 to 1; higher fires more readily, and 0.5 is as trained."""
    daemon.controls.set_sensitivity(wanted.sensitivity)
    return wanted

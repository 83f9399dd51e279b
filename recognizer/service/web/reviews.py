"""Routes that open a recording for review, and turn its corrections into takes."""

import re
from contextlib import ExitStack
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import fastapi
from fastapi import APIRouter, Query
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, FiniteFloat

from recognizer.service.state.model_store import MAX_NAME_LENGTH, check_name
from recognizer.service.teaching.analysis import Upload
from recognizer.service.teaching.review import Correction, Moment, ReviewStatus, SavedCorrection
from recognizer.service.web.context import FILE_BODY, Request, RunningDaemon, chunks_of
from skeleton_drivers import InputError
from skeleton_drivers.files import Hints

router = APIRouter(prefix="/reviews", tags=["Review"])


class FileQuery(BaseModel, extra="forbid"):
    """Besides the file's `name`, the options of `recognizer label` that say how to read it."""

    name: str = Field(min_length=1, max_length=255)
    rate: float | None = None
    units: str | None = None
    axes: str | None = None
    layout: str | None = None


class Recent(Request):
    """One of the two."""

    action: int | None = Field(default=None, description="As in the event's messages.")
    source: str | None = None


@router.post("", status_code=HTTPStatus.ACCEPTED, openapi_extra=FILE_BODY)
async def open_file(
    query: Annotated[FileQuery, Query()], request: fastapi.Request, daemon: RunningDaemon
) -> ReviewStatus:
    """Runs the active model over the body, a recording or a video. The file is not kept."""
    settings = daemon.settings
    given = query.model_dump(exclude={"name"})
    hints = Hints(**given, pose_model=settings.pose_model, field_of_view=settings.field_of_view)
    with ExitStack() as cleanup:
        folder = cleanup.enter_context(TemporaryDirectory(prefix="recognizer-review-"))
        path = Path(folder, _file_name(query.name))
        with path.open("wb") as file:
            async for chunk in chunks_of(request):
                await run_in_threadpool(file.write, chunk)
        upload, finish = Upload(path, hints, settings.following), cleanup.pop_all().close
    reviews = daemon.teaching.reviews
    review = await run_in_threadpool(reviews.open_file, query.name, upload, finish)
    return await run_in_threadpool(review.status)


@router.post("/recent", status_code=HTTPStatus.CREATED)
def open_recent(wanted: Recent, daemon: RunningDaemon) -> ReviewStatus:
    """Opens the seconds around an action of the last minute, or a source's whole last minute."""
    reviews = daemon.teaching.reviews
    if wanted.action is not None and wanted.source is None:
        return reviews.open_event(wanted.action).status()
    if wanted.source is not None and wanted.action is None:
        return reviews.open_latest(wanted.source).status()
    raise InputError("give either an action or a source")


@router.get("/{key}")
def get_review(key: str, daemon: RunningDaemon) -> ReviewStatus:
    return daemon.teaching.reviews.get(key).status()


@router.get("/{key}/poses")
def get_poses(
    key: str, start: FiniteFloat, end: FiniteFloat, daemon: RunningDaemon
) -> list[Moment]:
    """Up to 20 s of them, at 30 Hz at most."""
    return daemon.teaching.reviews.get(key).moments(start, end)


@router.post("/{key}/corrections", status_code=HTTPStatus.CREATED)
def correct(key: str, correction: Correction, daemon: RunningDaemon) -> SavedCorrection:
    """Stores a take. To undo the correction, delete that take."""
    return daemon.teaching.correct(key, correction)


@router.post("/{key}/analysis", status_code=HTTPStatus.ACCEPTED)
def analyse_again(key: str, daemon: RunningDaemon) -> ReviewStatus:
    """Runs the model that is active now over the same frames."""
    return daemon.teaching.reviews.analyse_again(key).status()


@router.delete("/{key}", status_code=HTTPStatus.NO_CONTENT)
def close_review(key: str, daemon: RunningDaemon) -> None:
    """Its takes stay."""
    daemon.teaching.reviews.discard(key)


def _file_name(given: str) -> str:
    """Safe on any system, yet with the suffix and the words by which a data set's file is known."""
    plain = re.sub(r"[^A-Za-z0-9_.-]", "_", given)[1 - MAX_NAME_LENGTH :].rstrip(".")
    try:
        return check_name(plain)
    except InputError:
        return f"_{plain}"

"""Routes that record takes, edit them and train on them."""

from http import HTTPStatus

from fastapi import APIRouter
from pydantic import BaseModel, Field

from recognizer.service.teaching.session import Plan, SessionStatus
from recognizer.service.teaching.takes import Movement, Take
from recognizer.service.teaching.trainer import TrainingStatus
from recognizer.service.web.context import Request, Running

router = APIRouter(prefix="/teaching", tags=["Teaching"])


class Teaching(BaseModel):
    """The `folder` of the takes, and the latest recording and training of this run."""

    folder: str
    recording: SessionStatus | None
    training: TrainingStatus | None


class Trim(Request):
    """Seconds from the take's first frame."""

    start: float = Field(ge=0)
    end: float


class Course(Request):
    name: str | None = Field(default=None, description="By default the next free `taught-N`.")
    extend: bool = Field(default=True, description="Keep the active model's labels.")
    either_hand: bool = Field(default=False, description="A mirror image has the same label.")


@router.get("")
async def get_teaching(daemon: Running) -> Teaching:
    """The progress of recording and of training."""
    studio = daemon.studio
    return Teaching(
        folder=str(studio.takes.folder),
        recording=studio.session.status if studio.session else None,
        training=studio.trainer.status if studio.trainer else None,
    )


@router.post("/recording", status_code=HTTPStatus.ACCEPTED)
def start_recording(plan: Plan, daemon: Running) -> SessionStatus:
    """Waits for somebody to be in view, counts down, and records each take."""
    return daemon.studio.record(plan)


@router.delete("/recording", status_code=HTTPStatus.NO_CONTENT)
def cancel_recording(daemon: Running) -> None:
    """The takes that are finished stay."""
    if session := daemon.studio.session:
        session.cancel()


@router.get("/takes")
def list_takes(daemon: Running) -> list[Take]:
    return daemon.studio.takes.listing()


@router.get("/takes/{name:path}")
def get_take(name: str, daemon: Running) -> Movement:
    """With its poses, to play it back."""
    return daemon.studio.takes.movement(name)


@router.patch("/takes/{name:path}")
def trim_take(name: str, trim: Trim, daemon: Running) -> Take:
    """The file stays whole, so trimming from 0 to its `seconds` undoes this."""
    return daemon.studio.takes.trim(name, trim.start, trim.end)


@router.delete("/takes/{name:path}", status_code=HTTPStatus.NO_CONTENT)
def delete_take(name: str, daemon: Running) -> None:
    daemon.studio.takes.delete(name)


@router.post("/training", status_code=HTTPStatus.ACCEPTED)
def start_training(daemon: Running, course: Course | None = None) -> TrainingStatus:
    """Trains on all the takes while recognition goes on. To use the model, `PUT /model`."""
    course = course or Course()
    return daemon.studio.train(course.name, course.extend, course.either_hand)


@router.delete("/training", status_code=HTTPStatus.NO_CONTENT)
def cancel_training(daemon: Running) -> None:
    if trainer := daemon.studio.trainer:
        trainer.close()

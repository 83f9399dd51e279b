"""Routes that record takes, edit them and train on them."""

from http import HTTPStatus

from fastapi import APIRouter
from pydantic import BaseModel, Field

from recognizer.service.teaching.session import Plan, SessionStatus
from recognizer.service.teaching.takes import Take, TakeWithPoses
from recognizer.service.teaching.trainer import TrainingStatus
from recognizer.service.web.context import Request, RunningDaemon
from skeleton_drivers.source import encodable

router = APIRouter(prefix="/teaching", tags=["Teaching"])


class TeachingStatus(BaseModel):
    """The `folder` of the takes, and the latest recording and training of this run."""

    folder: str
    recording: SessionStatus | None
    training: TrainingStatus | None


class Trim(Request):
    """Seconds from the take's first frame."""

    start: float = Field(ge=0)
    end: float


class Renaming(Request):
    label: str


class TrainingRequest(Request):
    name: str | None = Field(default=None, description="By default the next free `taught-N`.")
    extend: bool = Field(default=True, description="Keep the active model's labels.")
    either_hand: bool = Field(default=False, description="A mirror image has the same label.")


@router.get("")
async def get_teaching(daemon: RunningDaemon) -> TeachingStatus:
    """The progress of recording and of training."""
    teaching = daemon.teaching
    return TeachingStatus(
        folder=encodable(str(teaching.takes.folder)),
        recording=teaching.session.status if teaching.session else None,
        training=teaching.trainer.status if teaching.trainer else None,
    )


@router.post("/recording", status_code=HTTPStatus.ACCEPTED)
def start_recording(plan: Plan, daemon: RunningDaemon) -> SessionStatus:
    """Waits for somebody to be in view, counts down, and records each take."""
    return daemon.teaching.record(plan)


@router.delete("/recording", status_code=HTTPStatus.NO_CONTENT)
def cancel_recording(daemon: RunningDaemon) -> None:
    """The takes that are finished stay."""
    if session := daemon.teaching.session:
        session.cancel()


@router.get("/takes")
def list_takes(daemon: RunningDaemon) -> list[Take]:
    return daemon.teaching.takes.listing()


@router.get("/takes/{name:path}")
def get_take(name: str, daemon: RunningDaemon) -> TakeWithPoses:
    """With its poses, to play it back."""
    return daemon.teaching.takes.movement(name)


@router.patch("/takes/{name:path}")
def trim_take(name: str, trim: Trim, daemon: RunningDaemon) -> Take:
    """The file stays whole, so trimming from 0 to its `seconds` undoes this."""
    return daemon.teaching.takes.trim(name, trim.start, trim.end)


@router.delete("/takes/{name:path}", status_code=HTTPStatus.NO_CONTENT)
def delete_take(name: str, daemon: RunningDaemon) -> None:
    daemon.teaching.takes.delete(name)


@router.patch("/gestures/{label}", status_code=HTTPStatus.NO_CONTENT)
def rename_gesture(label: str, new: Renaming, daemon: RunningDaemon) -> None:
    """Relabels all of its takes. The next training knows it by the new label only."""
    daemon.teaching.rename(label, new.label)


@router.delete("/gestures/{label}", status_code=HTTPStatus.NO_CONTENT)
def delete_gesture(label: str, daemon: RunningDaemon) -> None:
    """Deletes all of its takes. The next training leaves it out."""
    daemon.teaching.takes.remove(label)


@router.post("/training", status_code=HTTPStatus.ACCEPTED)
def start_training(daemon: RunningDaemon, request: TrainingRequest | None = None) -> TrainingStatus:
    """Trains on all the takes while recognition goes on. To use the model, `PUT /model`."""
    request = request or TrainingRequest()
    return daemon.teaching.train(request.name, request.extend, request.either_hand)


@router.delete("/training", status_code=HTTPStatus.NO_CONTENT)
def cancel_training(daemon: RunningDaemon) -> None:
    if trainer := daemon.teaching.trainer:
        trainer.close()

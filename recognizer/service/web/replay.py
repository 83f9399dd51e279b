"""Routes that steer the recordings among the sources."""

from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import Field

from recognizer.service.shelf import ConflictError, MissingError
from recognizer.service.status import ReplayStatus, replay_status
from recognizer.service.web.context import Request, Running
from skeleton_drivers.replay import MAX_SPEED, MIN_SPEED

router = APIRouter(tags=["Replay"])


class Steering(Request):
    """What is left out stays as it is. Without `source`, every recording is steered."""

    source: str | None = None
    paused: bool | None = None
    position: Annotated[float, Field(ge=0)] | None = None
    speed: Annotated[float, Field(ge=MIN_SPEED)] | Literal["max"] | None = None
    loop: bool | None = None


@router.get("/replay")
async def list_replays(daemon: Running) -> list[ReplayStatus]:
    return [replay_status(playlist) for playlist in daemon.playlists]


@router.patch("/replay")
async def steer_replay(wanted: Steering, daemon: Running) -> list[ReplayStatus]:
    """Pauses, seeks, or sets the speed or the loop. A seek ends open actions."""
    chosen = [each for each in daemon.playlists if wanted.source in (None, each.name)]
    if not chosen:
        raise MissingError(f"{wanted.source or 'a recording'} is not being played")
    shortest = min(playlist.current.duration for playlist in chosen)
    if wanted.position is not None and wanted.position > shortest:
        raise ConflictError(f"cannot seek to {wanted.position:g} s of {shortest:g} s")
    for playlist in chosen:
        if wanted.paused is not None:
            playlist.set_paused(wanted.paused)
        if wanted.speed is not None:
            playlist.set_speed(MAX_SPEED if wanted.speed == "max" else wanted.speed)
        if wanted.loop is not None:
            playlist.loop = wanted.loop
        if wanted.position is not None:
            playlist.seek(wanted.position)
    return await list_replays(daemon)

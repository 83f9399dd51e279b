"""Routes that steer the recordings among the sources."""

from time import perf_counter
from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import Field

from recognizer.service.errors import ConflictError, MissingError
from recognizer.service.inputs.feed import Pass
from recognizer.service.monitoring.status import ReplayStatus, replay_status
from recognizer.service.web.context import Request, RunningDaemon
from skeleton_drivers.replay import MAX_SPEED, MIN_SPEED

router = APIRouter(tags=["Replay"])


class ReplayChange(Request):
    """What is left out stays as it is. Without `source`, every recording is steered."""

    source: str | None = None
    paused: bool | None = None
    position: Annotated[float, Field(ge=0)] | None = None
    speed: Annotated[float, Field(ge=MIN_SPEED)] | Literal["max"] | None = None
    loop: bool | None = None
    hold: float = Field(
        default=0, ge=0, le=3600, description="Seconds for which `replay` outlasts its recordings."
    )


@router.get("/replay")
async def list_replays(daemon: RunningDaemon) -> list[ReplayStatus]:
    return [replay_status(replay) for replay in daemon.replays]


@router.get("/replay/passes")
async def list_passes(daemon: RunningDaemon) -> list[Pass]:
    """Where the latest seeks and loops went, oldest first: an event's place in its recording."""
    return [each for feed in daemon.feeds for each in feed.passes.copy()]


@router.patch("/replay")
async def steer_replay(wanted: ReplayChange, daemon: RunningDaemon) -> list[ReplayStatus]:
    """Pauses, seeks, or sets the speed or the loop. A seek ends open actions."""
    chosen = [each for each in daemon.replays if wanted.source in (None, each.name)]
    if not chosen:
        raise MissingError(f"{wanted.source or 'a recording'} is not being played")
    shortest = min(replay.duration for replay in chosen)
    if wanted.position is not None and wanted.position > shortest:
        raise ConflictError(f"cannot seek to {wanted.position:g} s of {shortest:g} s")
    daemon.held_until = max(daemon.held_until, perf_counter() + wanted.hold)
    for replay in chosen:
        if wanted.paused is not None:
            replay.paused = wanted.paused
        if wanted.speed is not None:
            replay.speed = MAX_SPEED if wanted.speed == "max" else wanted.speed
        if wanted.loop is not None:
            replay.loop = wanted.loop
        if wanted.position is not None:
            replay.seek(wanted.position)
    return await list_replays(daemon)

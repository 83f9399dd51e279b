"""How a daemon is set up."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from recognizer.core.following import Following
from skeleton_drivers.security import Security


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """As the options of `recognizer serve`.

    Attributes:
        remember: Whether what is chosen over REST is kept in `models_dir` for the next start.
        model: None, like `sensitivity`, for what is remembered or else the default.
        until_played: Whether the daemon ends with its recordings.
        pose_model: Like `field_of_view`, for the videos that are opened for review.
    """

    publish: str
    http: str
    models_dir: Path
    remember: bool = True
    model: str | None = None
    sensitivity: float | None = None
    following: Following = Following()  # noqa: RUF009 (it is frozen)
    osc: Sequence[str] = ()
    osc_continuous: bool = False
    record: Path | None = None
    log_events: Path | None = None
    security: Security = Security()  # noqa: RUF009
    token: str | None = None
    allow_hosts: Sequence[str] = ()
    allow_origins: Sequence[str] = ()
    wait_for_subscriber: bool = False
    until_played: bool = False
    pose_model: Path | None = None
    field_of_view: float | None = None

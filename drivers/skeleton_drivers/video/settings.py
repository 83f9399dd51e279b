"""What a user can say about a camera or a video."""

from dataclasses import dataclass
from pathlib import Path

from skeleton_drivers.errors import InputError

FIELD_OF_VIEW = 60.0


@dataclass(frozen=True, slots=True)
class VideoSettings:
    """
    Attributes:
        pose_model: A MediaPipe `.task` file. Without one, the variable `RECOGNIZER_POSE_MODEL`
            names it, or else it is downloaded once.
        field_of_view: The lens's angle across the picture's longer side, in degrees.
    """

    pose_model: Path | None = None
    field_of_view: float = FIELD_OF_VIEW

    def __post_init__(self) -> None:
        if not 10 <= self.field_of_view <= 150:
            raise InputError(
                f"--field-of-view is an angle from 10 to 150 degrees, not {self.field_of_view:g}"
            )

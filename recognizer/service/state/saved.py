"""What was chosen over REST, kept for the next start."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import Field, TypeAdapter

from recognizer.core.model import Model
from recognizer.service.state.model_store import ModelFile
from recognizer.storage import model_from_bytes, write_whole
from skeleton_drivers import InputError

_MODEL, _SENSITIVITY = "active-model", "active-sensitivity"
_FRACTION = TypeAdapter[float](Annotated[float, Field(ge=0, le=1)])
_Value = TypeVar("_Value")


class SavedState:
    """Two files in `folder`. With no folder, nothing is remembered.

    The model is kept whole, after its name and a zero byte, so that it comes back even if its
    own file has since been replaced or moved.
    """

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    def model(self) -> Model | None:
        return self._recall(_MODEL, _named_model)

    def sensitivity(self) -> float | None:
        return self._recall(_SENSITIVITY, _FRACTION.validate_json)

    def keep_model(self, file: ModelFile) -> None:
        if self._folder:  # `join` copies without the GIL, unlike `+`
            write_whole(self._folder / _MODEL, b"\0".join([file.model.name.encode(), file.data]))

    def keep_sensitivity(self, sensitivity: float) -> None:
        if self._folder:
            write_whole(self._folder / _SENSITIVITY, _FRACTION.dump_json(sensitivity))

    def _recall(self, name: str, decode: Callable[[bytes], _Value]) -> _Value | None:
        if not self._folder or not (path := self._folder / name).exists():
            return None
        try:
            return decode(path.read_bytes())
        except ValueError as error:  # the default would be a silent change of what is published
            raise InputError(f"{path} is damaged; delete it to use the default. {error}") from None


def _named_model(data: bytes) -> Model:
    name, _, content = data.partition(b"\0")
    return model_from_bytes(content, name.decode())

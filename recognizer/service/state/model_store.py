"""The models folder."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from recognizer.core.model import Model
from recognizer.service.errors import ConflictError, MissingError
from recognizer.storage import MAX_MODEL_BYTES, SHIPPED, SUFFIX, model_from_bytes, write_whole
from skeleton_drivers import InputError

MAX_NAME_LENGTH = 64
_NAME = re.compile(rf"\w[\w .+-]{{0,{MAX_NAME_LENGTH - 1}}}(?<![ .])")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\..*)?", re.IGNORECASE)
_DESCRIPTIONS_KEPT = 1024
_MODELS_KEPT = 2  # decoding holds the GIL for milliseconds, which frames would feel


class ModelInfo(BaseModel, frozen=True):
    """A model file. One that cannot be used has an `error`, and no method or labels."""

    name: str
    shipped: bool
    bytes: int
    modified: float
    active: bool = False
    method: str | None = None
    labels: tuple[str, ...] = ()
    error: str | None = None


class ModelFile(NamedTuple):
    model: Model
    data: bytes


class _Version(NamedTuple):
    """A file as it is now. It differs once the file has been replaced."""

    path: Path
    size: int
    modified: float
    inode: int

    @classmethod
    def of(cls, path: Path) -> "_Version":
        stat = path.stat()
        return cls(path, stat.st_size, stat.st_mtime, stat.st_ino)


def check_name(name: str) -> str:
    """Returns `name` if, on any system, it can only mean a file directly inside a folder."""
    if not _NAME.fullmatch(name) or _WINDOWS_DEVICE.fullmatch(name):
        raise InputError(
            f"{name[: 2 * MAX_NAME_LENGTH]!r} cannot be a name: use up to {MAX_NAME_LENGTH} "
            "queue, digits and '_', with '-', '+', '.' or spaces between, and no Windows device"
        )
    return name


class ModelStore:
    """Models by name: those in `folder`, and the shipped ones, which cannot be changed."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder

    def listing(self) -> list[ModelInfo]:
        own = {path.stem: path for path in sorted(self.folder.glob(f"*{SUFFIX}"))}
        paths = filter(Path.is_file, (SHIPPED | own).values())
        return [_described(_Version.of(path)) for path in paths]

    def path(self, name: str) -> Path:
        own = self._own(name)
        for path in (own, SHIPPED.get(own.stem)):
            if path and path.is_file():
                return path
        names = ", ".join(entry.name for entry in self.listing())
        raise MissingError(f"there is no model {name!r}; there are: {names}")

    def load(self, name: str) -> ModelFile:
        return _loaded(_Version.of(self.path(name)))

    def store(self, name: str, data: bytes) -> ModelInfo:
        """Checks `data` fully, and then writes all of it or nothing."""
        path = self._own(name)
        if path.stem in SHIPPED:
            raise ConflictError(f"{path.stem!r} is a shipped model; choose another name")
        model_from_bytes(data, path.stem)
        write_whole(path, data)
        return _described(_Version.of(path))

    def delete(self, name: str) -> None:
        path = self.path(name)
        if path in SHIPPED.values():
            raise ConflictError(f"{path.stem!r} is a shipped model, and stays")
        path.unlink(missing_ok=True)

    def _own(self, name: str) -> Path:
        return self.folder / (check_name(name.removesuffix(SUFFIX)) + SUFFIX)


@lru_cache(_MODELS_KEPT)
def _loaded(version: _Version) -> ModelFile:
    with version.path.open("rb") as file:
        data = file.read(min(version.size, MAX_MODEL_BYTES) + 1)
    return ModelFile(model_from_bytes(data, version.path.stem), data)


@lru_cache(_DESCRIPTIONS_KEPT)
def _described(version: _Version) -> ModelInfo:
    path, size, modified, _ = version
    shipped = path in SHIPPED.values()
    entry = ModelInfo(name=path.stem, shipped=shipped, bytes=size, modified=modified)
    try:
        model = _loaded(version).model
    except (InputError, OSError) as error:
        return entry.model_copy(update={"error": str(error)})
    return entry.model_copy(update={"method": model.method.name, "labels": model.labels})

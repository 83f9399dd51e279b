"""The models folder."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from filelock import BaseFileLock
from pydantic import BaseModel

from recognizer.core.model import Model
from recognizer.service.errors import ConflictError, MissingError
from recognizer.service.state.locks import try_lock, writing_to
from recognizer.storage import SHIPPED, SUFFIX, model_from_bytes, model_to_bytes, write_whole
from recognizer.storage.files import model_name, read_model_file
from skeleton_drivers import InputError
from skeleton_drivers.drafts import remove_drafts
from skeleton_drivers.source import encodable

MAX_NAME_LENGTH = 64
_NAME = re.compile(rf"\w[\w .+-]{{0,{MAX_NAME_LENGTH - 1}}}(?<![ .])")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\..*)?", re.IGNORECASE)
_JOINERS = "\u200c\u200d"  # part of words in Persian and the scripts of India
_DRAFT_SECONDS = 1.0  # a younger draft may be that of a command, which takes no lock
_DESCRIPTIONS_KEPT = 1024
_MODELS_KEPT = 2  # decoding holds the GIL for milliseconds, which frames would feel


class ModelInfo(BaseModel, frozen=True):
    """A model. One that cannot be used has an `error`, and no method, labels or `digest`.

    One that is not `stored` is only in the daemon's memory, and its `modified` is 0.
    """

    name: str
    shipped: bool
    bytes: int
    modified: float
    stored: bool = True
    active: bool = False
    digest: str | None = None
    method: str | None = None
    labels: tuple[str, ...] = ()
    error: str | None = None


@dataclass(frozen=True, eq=False)
class ModelFile:
    model: Model
    data: bytes

    @cached_property
    def digest(self) -> str:
        """The same for the same model, whatever its name and whichever version saved it."""
        return hashlib.sha256(model_to_bytes(self.model)).hexdigest()

    @property
    def identity(self) -> tuple[str, str]:
        return self.model.name, self.digest

    def info(self) -> ModelInfo:
        """As of a model that is only in memory."""
        return ModelInfo(
            name=self.model.name,
            shipped=False,
            bytes=len(self.data),
            modified=0,
            stored=False,
            digest=self.digest,
            method=self.model.method.name,
            labels=self.model.labels,
        )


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
    # `\w` leaves out combining marks, such as the vowels of Devanagari.
    marks = {ord(c): "+" for c in name if c in _JOINERS or unicodedata.category(c)[0] == "M"}
    if not _NAME.fullmatch(name.translate(marks)) or _WINDOWS_DEVICE.fullmatch(name):
        raise InputError(
            f"{name[: 2 * MAX_NAME_LENGTH]!r} cannot be a name: use up to {MAX_NAME_LENGTH} "
            "letters, digits and '_', with '-', '+', '.' or spaces between, and no Windows device"
        )
    return name


def bare_name(name: str) -> str:
    """The checked name for a new model, without the file's suffix."""
    while name.lower().endswith(SUFFIX):
        name = name[: -len(SUFFIX)]
    return check_name(name)


class Reservation(NamedTuple):
    """No other training or upload, in any daemon, can take `name` until `close`."""

    name: str
    lock: BaseFileLock

    def close(self) -> None:
        self.lock.release()


class ModelStore:
    """Models by name: those in `folder`, and the shipped ones, which cannot be changed.

    Several daemons may share the folder.
    """

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder

    def remove_drafts(self, *subfolders: Path) -> None:
        """Deletes the half-written files that a kill has left."""
        with suppress(OSError), writing_to(self.folder):
            for folder in (self.folder, *subfolders):
                remove_drafts(folder, _DRAFT_SECONDS)

    def listing(self) -> list[ModelInfo]:
        entries = []
        for name, path in self._paths().items():
            with suppress(FileNotFoundError):  # another daemon has just deleted it
                entries.append(_described(_Version.of(path), name))
        return entries

    def path(self, name: str) -> Path:
        """Of any model that is listed."""
        paths = self._paths()
        if path := paths.get(name) or paths.get(bare_name(name)):
            return path
        if (path := self._own(bare_name(name))).is_file():  # where letter case does not count
            return path
        raise MissingError(f"there is no model {name!r}; there are: {', '.join(paths)}")

    def name(self, path: Path) -> str:
        """A file in the folder that is named like a shipped model keeps its suffix."""
        name = model_name(path)
        return name + SUFFIX if SHIPPED.get(name, path) != path else name

    def info(self, name: str) -> ModelInfo:
        path = self.path(name)
        return _described(_Version.of(path), self.name(path))

    def load(self, name: str) -> ModelFile:
        path = self.path(name)
        return _loaded(_Version.of(path), self.name(path))

    def store(self, name: str, data: bytes) -> ModelInfo:
        """Checks `data` fully, and then writes all of it or nothing."""
        name = bare_name(name)
        if name in SHIPPED:
            raise ConflictError(f"{name!r} is a shipped model; choose another name")
        model_from_bytes(data, name)
        with writing_to(self.folder):
            if not (reservation := self._try_reserve(name)):
                raise ConflictError(f"a model {name!r} is being trained; choose another name")
            with closing(reservation):
                write_whole(self._own(name), data)
                return _described(_Version.of(self._own(name)), name)

    def reserve(self, wanted: str | None, active: str) -> Reservation:
        """A name for a training, that no model has: `wanted`, or else the next `taught-N`."""
        name = wanted if wanted is None else bare_name(wanted)
        with writing_to(self.folder):
            names = iter([name]) if name else (f"taught-{number}" for number in count(1))
            if reservation := self._reserve_first(names, active):
                return reservation
        raise ConflictError(f"there is a model {name!r} already; choose another name")

    def store_new(self, reserved: Reservation, data: bytes) -> str:
        """Returns the model's name, which differs only if a file was put in its place by hand."""
        name = reserved.name
        model_from_bytes(data, name)
        with writing_to(self.folder):
            others = (f"{name[: MAX_NAME_LENGTH - 8]}-{number}" for number in count(2))
            if self._own(name).exists() and (other := self._reserve_first(others, name)):
                other.close()
                name = other.name
            write_whole(self._own(name), data)
        return name

    def delete(self, name: str) -> None:
        path = self.path(name)
        if path in SHIPPED.values():
            raise ConflictError(f"{path.stem!r} is a shipped model, and stays")
        path.unlink(missing_ok=True)

    def _paths(self) -> dict[str, Path]:
        files = filter(Path.is_file, sorted(self.folder.glob(f"*{SUFFIX}")))
        return SHIPPED | {self.name(path): path for path in files}

    def _own(self, name: str) -> Path:
        return self.folder / (name + SUFFIX)

    def _try_reserve(self, name: str) -> Reservation | None:
        lock = try_lock(self.folder, name.casefold() + SUFFIX)
        return Reservation(name, lock) if lock else None

    def _reserve_first(self, names: Iterator[str], also_taken: str) -> Reservation | None:
        taken = {name.casefold() for name in (*self._paths(), also_taken)}
        free = (self._try_reserve(name) for name in names if name.casefold() not in taken)
        return next(filter(None, free), None)


@lru_cache(_MODELS_KEPT)
def _loaded(version: _Version, name: str) -> ModelFile:
    data = read_model_file(version.path)
    return ModelFile(model_from_bytes(data, name), data)


@lru_cache(_DESCRIPTIONS_KEPT)
def _described(version: _Version, name: str) -> ModelInfo:
    path, size, modified, _ = version
    shipped = path in SHIPPED.values()
    entry = ModelInfo(name=name, shipped=shipped, bytes=size, modified=modified)
    try:
        content = _loaded(version, name).info().model_dump(include={"digest", "method", "labels"})
    except (InputError, OSError) as error:
        content = {"error": encodable(str(error))}
    return entry.model_copy(update=content)

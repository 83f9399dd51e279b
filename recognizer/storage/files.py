"""Finds, reads and writes model files."""

import logging
import os
from pathlib import Path

from platformdirs import user_data_path

import skeleton_models
from recognizer.core.model import Model
from recognizer.storage.format import MAX_MODEL_BYTES, model_from_bytes, model_to_bytes
from skeleton_drivers import InputError
from skeleton_drivers.drafts import replacing
from skeleton_drivers.source import encodable

log = logging.getLogger(__name__)

SUFFIX = ".safetensors"

SHIPPED = {name: skeleton_models.FOLDER / f"{name}{SUFFIX}" for name in skeleton_models.NAMES}
"""The path of each model that comes with the package."""


def models_folder() -> Path:
    """Where the daemon keeps models, unless it is told otherwise."""
    given = os.environ.get("RECOGNIZER_MODELS_DIR")
    return Path(given) if given else user_data_path("skeleton-recognizer", False) / "models"


def model_name(path: Path) -> str:
    """What the model in the file at `path` is called."""
    return encodable(path.name.removesuffix(SUFFIX))


def find_model(model: str | os.PathLike[str], folder: Path | None = None) -> Path:
    """A shipped model's name; else a file, with or without its suffix; else a name in `folder`."""
    given, folder = os.fspath(model), folder or models_folder()
    paths = [Path(given), Path(given + SUFFIX), folder / (given + SUFFIX)]
    found = next(filter(Path.is_file, paths), None)
    if model in SHIPPED:
        if found and not found.samefile(SHIPPED[given]):
            log.warning("%s is the shipped model; for %s, give its path", given, found.absolute())
        return SHIPPED[given]
    if found is None:
        names = [*SHIPPED, *map(model_name, sorted(folder.glob(f"*{SUFFIX}")))]
        raise InputError(f"there is no model {given!r}: give a file, or one of {', '.join(names)}")
    return found


def load_model(
    model: str | os.PathLike[str] = skeleton_models.DEFAULT, folder: Path | None = None
) -> Model:
    """A shipped model, a file, or a name in `folder`, which is the models folder by default."""
    path = find_model(model, folder)
    return model_from_bytes(read_model_file(path), model_name(path))


def read_model_file(path: Path) -> bytes:
    """Of a file that is too large, only enough for `model_from_bytes` to refuse it."""
    with path.open("rb") as file:
        return file.read(min(path.stat().st_size, MAX_MODEL_BYTES) + 1)


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Refuses a model that `load_model` would, so that it never replaces a good one."""
    data = model_to_bytes(model)
    model_from_bytes(data, model.name)
    write_whole(Path(path), data)


def write_whole(path: Path, data: bytes) -> None:
    """After a crash or a full disk, `path` holds either all of `data` or what it held before."""
    try:
        with replacing(path) as draft:
            draft.write_bytes(data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None

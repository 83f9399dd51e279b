"""Finds, reads and writes model files."""

import os
import uuid
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

import skeleton_models
from recognizer.core.model import Model
from recognizer.storage.format import MAX_MODEL_BYTES, model_from_bytes, model_to_bytes
from skeleton_drivers import InputError

SUFFIX = ".safetensors"

SHIPPED = {name: skeleton_models.FOLDER / f"{name}{SUFFIX}" for name in skeleton_models.NAMES}
"""The path of each model that comes with the package."""


def models_folder() -> Path:
    """Where the daemon keeps models, unless it is told otherwise."""
    given = os.environ.get("RECOGNIZER_MODELS_DIR")
    return Path(given) if given else user_data_path("skeleton-recognizer", False) / "models"


def load_model(
    model: str | os.PathLike[str] = skeleton_models.DEFAULT, folder: Path | None = None
) -> Model:
    """A file, with or without its suffix; else a name in the models folder; else shipped."""
    given, folder = os.fspath(model), folder or models_folder()
    paths = [Path(given), Path(given + SUFFIX), folder / (given + SUFFIX)]
    if given in SHIPPED:
        paths.append(SHIPPED[given])
    for path in paths:
        if path.is_file():
            with path.open("rb") as file:
                data = file.read(min(path.stat().st_size, MAX_MODEL_BYTES + 1))
            return model_from_bytes(data, path.name.removesuffix(SUFFIX))
    names = [*SHIPPED, *(path.stem for path in sorted(folder.glob(f"*{SUFFIX}")))]
    raise InputError(f"there is no model {given!r}: give a file, or one of {', '.join(names)}")


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Refuses a model that `load_model` would, so that it never replaces a good one."""
    data = model_to_bytes(model)
    model_from_bytes(data, model.name)
    write_whole(Path(path), data)


def write_whole(path: Path, data: bytes) -> None:
    """After a crash or a full disk, `path` holds either all of `data` or what it held before."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):  # or it would hide the reason why nothing could be written
            partial.unlink()

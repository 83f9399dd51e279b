"""Finds the model to build on, so that a deleted take or gesture does not live on in the next."""

import uuid
from collections.abc import Collection
from pathlib import Path

from recognizer.core.model import Model
from recognizer.service.state.catalogue import Catalogue
from recognizer.service.state.locks import writing_to
from recognizer.service.state.model_store import ModelFile
from recognizer.storage import SHIPPED, write_whole
from skeleton_drivers import InputError

TAUGHT = "taught"
"""A key in the `about` of each model that was trained on a takes folder: that folder's id."""

BASE_DIGEST = "extends_sha256"
"""A key in that `about`: the `digest` of the model that it extends, if any."""


class Lineage:
    """Of the models that are taught from the takes within the models folder `folder`."""

    def __init__(self, folder: Path, catalogue: Catalogue) -> None:
        self._path, self._catalogue = folder / "takes-id", catalogue

    def marks(self, base: ModelFile | None) -> dict[str, str]:
        """For the `about` of a model that is taught here."""
        return {TAUGHT: self._folder_id()} | ({BASE_DIGEST: base.digest} if base else {})

    def base(self, active: ModelFile, labels: Collection[str]) -> ModelFile | None:
        """`active` without all that the takes have taught it, or None if nothing else is left.

        If what lay under it has been replaced or deleted, it alone has those actions, and stays.
        """
        file = active
        while self._comes_from_takes(file.model, labels):
            about = file.model.about
            if "extends" not in about:
                return None
            name = str(about["extends"])
            digest = None if name in SHIPPED else str(about.get(BASE_DIGEST))
            try:
                file = self._catalogue.load(name, digest)
            except InputError:
                break
        return file

    def leftovers(self, base: Model, labels: Collection[str]) -> list[str]:
        """A warning for each gesture whose takes are gone, but that `base` keeps."""
        if base.about.get(TAUGHT) != self._folder_id():
            return []
        return [
            f"{label!r} has no takes but stays, because the model that {base.name} was built on "
            "has been replaced or deleted. To be rid of it, use another model and train again"
            for label in base.about["examples"]
            if label not in labels
        ]

    def _comes_from_takes(self, model: Model, labels: Collection[str]) -> bool:
        """A model that was taught elsewhere does too, if all of its gestures have takes here."""
        folder, taught = model.about.get(TAUGHT), model.about.get("examples")
        covered = isinstance(taught, dict) and bool(taught) and {*taught} <= {*labels}
        return folder == self._folder_id() or bool(folder and covered)

    def _folder_id(self) -> str:
        with writing_to(self._path.parent):
            if not self._path.exists():
                write_whole(self._path, uuid.uuid4().hex.encode())
            return self._path.read_bytes().decode(errors="replace")

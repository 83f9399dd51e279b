"""Every model that a daemon can use: the stored ones, and those that it holds only in memory."""

from recognizer.service.errors import ConflictError, MissingError
from recognizer.service.state.controls import Controls
from recognizer.service.state.model_store import ModelFile, ModelInfo, ModelStore
from skeleton_drivers import InputError


class Catalogue:
    """Models are told apart by their content too, since a file may be replaced while it runs."""

    def __init__(self, store: ModelStore, controls: Controls) -> None:
        self.store, self.controls = store, controls
        first = controls.active
        self._given = None if self._is_stored(first) else first

    def listing(self) -> list[ModelInfo]:
        """A name stands twice if the model in memory is no longer the one in its file."""
        stored, active = self.store.listing(), self.controls.active.identity
        known = {(entry.name, entry.digest) for entry in stored}
        held = [file.info() for identity, file in self._held().items() if identity not in known]
        return [
            entry.model_copy(update={"active": (entry.name, entry.digest) == active})
            for entry in held + stored
        ]

    def load(self, name: str, digest: str | None = None) -> ModelFile:
        """Without a `digest`, a stored model goes before one of the same name in memory."""
        held = self._held()
        if digest and (name, digest) in held:
            return held[name, digest]
        try:
            file = self.store.load(name)
        except MissingError:
            if named := [file for file in held.values() if file.model.name == name]:
                file = named[0]
            else:
                raise
        if digest not in (None, file.digest):
            raise ConflictError(f"the model {name!r} has been replaced")
        return file

    def delete(self, name: str) -> None:
        """No rollback brings it back."""
        entry = self.store.info(name)
        if (entry.name, entry.digest) == self.controls.active.identity:
            raise ConflictError(f"{name!r} is the active model; swap to another first")
        self.store.delete(name)
        self.controls.forget(entry.name)

    def _held(self) -> dict[tuple[str, str], ModelFile]:
        files = self.controls.active, self.controls.previous, self._given
        return {file.identity: file for file in files if file}

    def _is_stored(self, file: ModelFile) -> bool:
        try:
            return self.store.info(file.model.name).digest == file.digest
        except InputError:  # there is none, or a file's name that no stored model could have
            return False

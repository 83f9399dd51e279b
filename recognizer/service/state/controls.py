"""Changes the model or the sensitivity of a running daemon."""

import logging
from threading import Lock

from recognizer.core.recognizer import warm
from recognizer.service.engine import BusyError, Engine
from recognizer.service.errors import ConflictError
from recognizer.service.state.model_store import ModelFile
from recognizer.service.state.saved import SavedState
from recognizer.storage import model_to_bytes

log = logging.getLogger(__name__)


class Controls:
    """All slow work happens on the caller's thread. A change that fails changes nothing."""

    def __init__(self, engine: Engine, saved: SavedState) -> None:
        self._engine, self._saved = engine, saved
        self._one_at_a_time = Lock()
        self.active = ModelFile(engine.model, model_to_bytes(engine.model))
        self.previous: ModelFile | None = None

    def activate(self, file: ModelFile) -> None:
        warm(file.model)
        with self._one_at_a_time:
            self._swap(file)

    def roll_back(self) -> None:
        with self._one_at_a_time:
            if self.previous is None:
                raise ConflictError("there is no earlier model to roll back to")
            self._swap(self.previous)

    def forget(self, name: str) -> None:
        """Says that the model of that name has been deleted."""
        with self._one_at_a_time:
            if self.previous and self.previous.model.name == name:
                self.previous = None

    def set_sensitivity(self, sensitivity: float) -> None:
        with self._one_at_a_time:
            self._saved.keep_sensitivity(sensitivity)
            try:
                with self._engine.turn() as recognizer:
                    recognizer.sensitivity = sensitivity
            except BusyError:
                self._saved.keep_sensitivity(self._engine.sensitivity)
                raise

    def _swap(self, new: ModelFile) -> None:
        old = self.active
        self._saved.keep_model(new)
        try:
            with self._engine.turn() as recognizer:
                self._engine.emit(recognizer.swap(new.model))
        except BusyError:
            self._saved.keep_model(old)
            raise
        self.previous, self.active = old, new
        log.info("Swapped the model %s for %s", old.model.name, new.model.name)

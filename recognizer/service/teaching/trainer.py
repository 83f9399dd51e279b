"""Runs one training in a process of its own, and stores the model."""

import logging
from collections.abc import Mapping
from contextlib import closing
from threading import Thread
from typing import Any, Literal

from pydantic import BaseModel

from recognizer.service.state.model_store import ModelStore, Reservation
from recognizer.service.teaching import child
from recognizer.service.teaching.processes import Progress, Worker
from skeleton_drivers import InputError
from skeleton_drivers.source import encodable

log = logging.getLogger(__name__)


class TrainingStatus(BaseModel):
    """Once it is `done`, the model `name` is among the models. `detail` says why it `failed`."""

    name: str
    extends: str | None
    state: Literal["running", "done", "cancelled", "failed"] = "running"
    stage: str = "Getting ready"
    fraction: float = 0.0
    examples: dict[str, int] = {}
    warnings: list[str] = []
    detail: str = ""


class Trainer:
    """Its process starts at once, and warms up until it is given its one job."""

    def __init__(self, models: ModelStore) -> None:
        self.status: TrainingStatus | None = None
        self._models = models
        self._cancelled = False
        self._thread: Thread | None = None
        self._worker = Worker("training", child.main)

    @property
    def alive(self) -> bool:
        return self._worker.process.is_alive()

    def start(self, reserved: Reservation, job: child.Job) -> TrainingStatus:
        """Closes `reserved` when the training ends."""
        status = self.status = TrainingStatus(name=reserved.name, extends=job.base and job.base[0])
        self._thread = Thread(
            target=self._run, args=[status, reserved, job], name="trainer", daemon=True
        )
        self._thread.start()
        return status

    def close(self) -> None:
        """Cancels a training that is under way."""
        self._cancelled = True
        self._worker.close(self._thread)

    def _run(self, status: TrainingStatus, reserved: Reservation, job: child.Job) -> None:
        def note(progress: Progress) -> None:
            self.status = status.model_copy(update=progress._asdict())

        try:
            with closing(reserved):
                news = self._keep(reserved, self._worker.do(job, note), job.warnings)
        except (InputError, OSError) as error:
            news = {"state": "failed", "detail": encodable(str(error))}
            if self._cancelled:
                news = {"state": "cancelled"}
        self.status = status.model_copy(update=news)
        log.info("Training %s: %s. %s", status.name, self.status.state, self.status.detail)
        self._worker.process.join()

    def _keep(self, reserved: Reservation, data: bytes, warnings: list[str]) -> dict[str, object]:
        name = self._models.store_new(reserved, data)
        about: Mapping[str, Any] = self._models.load(name).model.about
        told = {"examples": about["examples"], "warnings": [*warnings, *about["warnings"]]}
        return {"name": name, "state": "done", "stage": "Done", "fraction": 1.0, **told}

"""Teaching as a whole: one recording and one training at a time, on one folder of takes."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack, closing, suppress
from threading import Lock

from recognizer.core.model import Model
from recognizer.service.engine import Engine
from recognizer.service.errors import ConflictError
from recognizer.service.inputs.feed import Feed
from recognizer.service.state.model_store import ModelStore
from recognizer.service.teaching.child import BASE_DIGEST, TAUGHT, Job, digest
from recognizer.service.teaching.session import Plan, Session, SessionStatus
from recognizer.service.teaching.takes import Takes
from recognizer.service.teaching.trainer import Trainer, TrainingStatus
from recognizer.storage import model_to_bytes
from skeleton_drivers import InputError
from skeleton_drivers.examples import BACKGROUND


class TeachingWorkflow:
    """For any thread. It starts no process until somebody teaches.

    Attributes:
        session: The latest, like `trainer`.
    """

    def __init__(
        self, engine: Engine, models: ModelStore, feeds: Sequence[Feed], mirror: bool
    ) -> None:
        self.takes = Takes(models.folder / "takes")
        models.remove_drafts(self.takes.folder)
        self.session: Session | None = None
        self.trainer: Trainer | None = None
        self._engine, self._models, self._feeds, self._mirror = engine, models, feeds, mirror
        self._spare: Trainer | None = None
        self._one_at_a_time = Lock()

    def record(self, plan: Plan) -> SessionStatus:
        with self._one_at_a_time:
            if self.session and self.session.running:
                raise ConflictError("takes are being recorded already")
            label = self.takes.spelling(plan.label, self._engine.model.labels)
            plan = plan.model_copy(update={"label": label, "source": self._source(plan.source)})
            self.takes.check_room(plan.takes, plan.seconds)
            self._warm_trainer()
            teacher = self.session.teacher if self.session else None
            self.session = Session(plan, self._engine, self.takes, self._mirror, teacher)
            return self.session.status

    def train(self, name: str | None, extend: bool, either_hand: bool) -> TrainingStatus:
        with self._one_at_a_time, ExitStack() as undo:
            if self.trainer and self.trainer.status and self.trainer.status.state == "running":
                raise ConflictError("a training is running already")
            reserved = self._models.reserve(name, self._engine.model.name)
            undo.enter_context(closing(reserved))
            labels = {take.label for take in self.takes.listing()} - {BACKGROUND}
            if not labels:
                raise ConflictError("there is no take of any gesture yet")
            base = self._base(labels) if extend else None
            file = (base.name, model_to_bytes(base)) if base else None
            trainer, self._spare = self._warm_trainer(), None
            job = Job(self.takes.examples(), either_hand, file, self.takes.problems())
            status = trainer.start(reserved, job)
            undo.pop_all()
            if self.trainer:
                self.trainer.close()
            self.trainer = trainer
            return status

    def close(self) -> None:
        with self._one_at_a_time:
            if self.session:
                self.session.cancel()
            for trainer in filter(None, [self.trainer, self._spare]):
                trainer.close()

    def _source(self, wanted: str | None) -> str:
        names = [feed.source.name for feed in self._feeds]
        chosen = [name for name in names if wanted in (None, name)]
        if len(chosen) != 1:
            raise InputError(f"the source must be one of: {', '.join(names)}")
        return chosen[0]

    def _warm_trainer(self) -> Trainer:
        if self._spare and not self._spare.alive:
            self._spare.close()
            self._spare = None
        self._spare = self._spare or Trainer(self._models)
        return self._spare

    def _base(self, labels: Collection[str]) -> Model | None:
        """The active model, or what lies under it if all that it was taught is taught again.

        Otherwise a take would live on in each new model after it was trimmed or deleted. If
        what lay under it has since been replaced or deleted, only the active model has its actions.
        """
        model = self._engine.model
        match model.about:
            case {"examples": dict(taught)} if model.about.get(TAUGHT) and {*taught} <= {*labels}:
                if "extends" not in model.about:
                    return None
                with suppress(InputError):
                    base = self._models.load(str(model.about["extends"])).model
                    if digest(model_to_bytes(base)) == model.about.get(BASE_DIGEST):
                        return base
        return model

"""Teaching as a whole: one recording and one training at a time, on one folder of takes."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from threading import Lock

from recognizer.service.engine import Engine
from recognizer.service.errors import ConflictError
from recognizer.service.inputs.feed import Feed
from recognizer.service.state.catalogue import Catalogue
from recognizer.service.teaching.child import Job
from recognizer.service.teaching.lineage import Lineage
from recognizer.service.teaching.review import Correction, SavedCorrection
from recognizer.service.teaching.reviews import Reviews
from recognizer.service.teaching.session import Plan, Session, SessionStatus
from recognizer.service.teaching.sightings import RecentSightings
from recognizer.service.teaching.takes import Takes
from recognizer.service.teaching.trainer import Trainer, TrainingStatus
from skeleton_drivers import InputError
from skeleton_drivers.examples import BACKGROUND


class TeachingWorkflow:
    """For any thread. It starts no process until somebody teaches.

    Attributes:
        session: The latest, like `trainer`.
    """

    def __init__(
        self, engine: Engine, catalogue: Catalogue, feeds: Sequence[Feed], recent: RecentSightings
    ) -> None:
        models, self._controls = catalogue.store, catalogue.controls
        self.takes = Takes(models.folder / "takes")
        models.remove_drafts(self.takes.folder)
        self.reviews = Reviews(engine, self._controls, recent, self.takes)
        self.session: Session | None = None
        self.trainer: Trainer | None = None
        self._engine, self._models, self._feeds, self._recent = engine, models, feeds, recent
        self._lineage = Lineage(models.folder, catalogue)
        self._spare: Trainer | None = None
        self._one_at_a_time = Lock()

    def record(self, plan: Plan) -> SessionStatus:
        with self._one_at_a_time:
            if self.session and self.session.running:
                raise ConflictError("takes are being recorded already")
            label = self._spelt(plan.label)
            plan = plan.model_copy(update={"label": label, "source": self._source(plan.source)})
            self.takes.check_room(
                plan.takes + bool(plan.idle), plan.takes * plan.seconds + plan.idle
            )
            self._warm_trainer()
            teacher = self.session.teacher if self.session else None
            self.session = Session(plan, self._recent, self.takes, teacher)
            return self.session.status

    def correct(self, review: str, correction: Correction) -> SavedCorrection:
        label = self._spelt(correction.label)
        saved = self.reviews.get(review).correct(correction.model_copy(update={"label": label}))
        with self._one_at_a_time:
            self._warm_trainer()
        return saved

    def rename(self, label: str, new: str) -> None:
        others = [each for each in self._engine.model.labels if each != label]
        self.takes.rename(label, self.takes.spelling(new, others, besides=label))

    def train(self, name: str | None, extend: bool, either_hand: bool) -> TrainingStatus:
        with self._one_at_a_time, ExitStack() as undo:
            if self.trainer and self.trainer.status and self.trainer.status.state == "running":
                raise ConflictError("a training is running already")
            reserved = self._models.reserve(name, self._engine.model.name)
            undo.enter_context(closing(reserved))
            job = self._job(extend, either_hand)
            trainer, self._spare = self._warm_trainer(), None
            status = trainer.start(reserved, job)
            undo.pop_all()
            if self.trainer:
                self.trainer.close()
            self.trainer = trainer
            return status

    def close(self) -> None:
        self.reviews.close()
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

    def _job(self, extend: bool, either_hand: bool) -> Job:
        examples, warnings = self.takes.examples(), self.takes.problems()
        labels = {take.label for take in self.takes.listing()} - {BACKGROUND}
        if not examples:
            raise ConflictError("there is no take to train on yet")
        base = self._lineage.base(self._controls.active, labels) if extend else None
        if base:
            warnings += self._lineage.leftovers(base.model, labels)
        elif not labels:
            raise ConflictError("there is no take of any gesture yet")
        file = (base.model.name, base.data) if base else None
        return Job(examples, either_hand, file, self._lineage.marks(base), warnings)

    def _spelt(self, label: str) -> str:
        return self.takes.spelling(label, self._engine.model.labels)

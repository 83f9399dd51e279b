"""Puts the daemon's parts together. `supervisor` runs them."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from importlib.metadata import version
from time import perf_counter

import skeleton_models
from recognizer.core.detector import DEFAULT_SENSITIVITY
from recognizer.core.recognizer import Recognizer, warm
from recognizer.service.addresses import HostPort, resolve
from recognizer.service.engine import Engine
from recognizer.service.inputs.feed import Feed
from recognizer.service.messages import ACTION
from recognizer.service.monitoring.status import Status, source_status
from recognizer.service.outputs.event_log import EventLog
from recognizer.service.outputs.osc import OscSender
from recognizer.service.outputs.output import Output, SpooledOutput
from recognizer.service.outputs.publisher import Publisher
from recognizer.service.outputs.recorder import Recorder
from recognizer.service.settings import Settings
from recognizer.service.state.catalogue import Catalogue
from recognizer.service.state.controls import Controls
from recognizer.service.state.model_store import ModelStore
from recognizer.service.state.saved import Owner, SavedState
from recognizer.service.teaching.sightings import Observer, RecentSightings
from recognizer.service.teaching.workflow import TeachingWorkflow
from recognizer.service.threads import Threads
from recognizer.service.web.server import listen_on
from recognizer.storage import load_model
from skeleton_drivers import InputError, Source


class Daemon:
    """Making one takes its ports and compiles its model. No frame is read yet.

    Args:
        sources: The daemon closes them.
        outputs: Any besides those that `settings` ask for.
    """

    def __init__(
        self, sources: Sequence[Source], settings: Settings, outputs: Sequence[Output] = ()
    ) -> None:
        self.settings = settings
        self.threads = Threads()
        self.stopping = False
        self.awaits_subscriber = settings.wait_for_subscriber
        self.held_until = -math.inf
        """By `perf_counter`: until then, the end of the recordings does not end the daemon."""
        self._version = version("skeleton-recognizer")
        with ExitStack() as undo:
            for source in sources:
                undo.callback(source.close)
            listener = listen_on(resolve(settings.http, "--http"), settings.token)
            self.listener = undo.enter_context(listener)
            self.http = HostPort(*listener.getsockname()[:2])
            publisher = Publisher(settings.publish, settings.security, settings.wait_for_subscriber)
            self.publisher = undo.enter_context(closing(publisher))
            self.models = ModelStore(settings.models_dir)
            given = [source.name for source in sources]
            owner = Owner(http=settings.http, publish=settings.publish, sources=given)
            saved = SavedState(settings.models_dir if settings.remember else None, owner)
            self.saved = undo.enter_context(closing(saved))
            recognizer = _recognizer(settings, saved)
            self.outputs = [
                undo.enter_context(closing(SpooledOutput(output, self.threads)))
                for group in (_outputs(settings), outputs)
                for output in group
            ]
            self.engine = engine = Engine(recognizer, publisher, self.outputs)
            self.controls = Controls(engine, saved)
            self.catalogue = Catalogue(self.models, self.controls)
            self.feeds = feeds = [Feed(source, engine) for source in sources]
            self.replays = [feed.replay for feed in feeds if feed.replay]
            self.recent = RecentSightings(Observer(recognizer, settings.following.mirror))
            self.teaching = TeachingWorkflow(engine, self.catalogue, feeds, self.recent)
            names, record = _names(feeds), settings.record
            self.recorder = Recorder(record, names, self.threads) if record else None
            undo.pop_all()
        self._began = perf_counter()

    def stop(self) -> None:
        """Asks the supervisor to end the run. For any thread, or a signal handler."""
        self.stopping, self.publisher.lossless = True, False

    def status(self) -> Status:
        engine = self.engine
        return Status(
            run=engine.stamper.run,
            version=self._version,
            uptime=round(perf_counter() - self._began, 3),
            publish=self.publisher.address,
            awaits_subscriber=self.awaits_subscriber,
            model=engine.model.name,
            sensitivity=engine.sensitivity,
            action_seq=engine.stamper.latest[ACTION],
            actions=engine.activity.actions(),
            sources=[source_status(feed, engine.activity, self.recorder) for feed in self.feeds],
            outputs=[output.status() for output in self.outputs],
        )


def _outputs(settings: Settings) -> Iterator[Output]:
    for target in dict.fromkeys(resolve(target, "--osc") for target in settings.osc):
        yield OscSender(target, settings.osc_continuous)
    if settings.log_events:
        yield EventLog(settings.log_events)


def _names(feeds: Sequence[Feed]) -> list[str]:
    names = Counter(name for feed in feeds for name in feed.names)
    if twice := [name for name, count in names.items() if count > 1]:
        raise InputError(f"the source {twice[0]} is given twice")
    return list(names)


def _recognizer(settings: Settings, saved: SavedState) -> Recognizer:
    remembered = None if settings.model else saved.model()
    model = remembered or load_model(settings.model or skeleton_models.DEFAULT, settings.models_dir)
    warm(model)
    sensitivity = saved.sensitivity() if settings.sensitivity is None else settings.sensitivity
    return Recognizer(
        model,
        sensitivity=DEFAULT_SENSITIVITY if sensitivity is None else sensitivity,
        following=settings.following,
    )

"""Puts the daemon together, watches over it, and takes it down."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from importlib.metadata import version
from threading import Event
from time import perf_counter

from starlette.types import ASGIApp

import skeleton_models
from recognizer.core.detector import DEFAULT_SENSITIVITY
from recognizer.core.recognizer import Recognizer, warm
from recognizer.service.addresses import HostPort, resolve
from recognizer.service.engine import BusyError, Engine, Output
from recognizer.service.event_log import EventLog
from recognizer.service.feeds import Feed, receive
from recognizer.service.memory import Memory
from recognizer.service.messages import ACTION, Message
from recognizer.service.osc import OscSender
from recognizer.service.playlist import Playlist
from recognizer.service.publisher import Publisher
from recognizer.service.recorder import Recorder
from recognizer.service.settings import Settings
from recognizer.service.shelf import Shelf
from recognizer.service.status import Status, source_status
from recognizer.service.switch import Switch
from recognizer.service.teaching.studio import Studio
from recognizer.service.watch import Watch
from recognizer.service.web.server import listen_on, server_for
from recognizer.service.workers import Spool, Workers
from recognizer.storage import load_model
from skeleton_drivers import InputError, Source
from skeleton_drivers.sensors.network import NetworkSource

log = logging.getLogger(__name__)

STUCK_SECONDS = 60.0
_TICK_SECONDS = 0.1
_STATUS_SECONDS = 1.0
_FAREWELL_SECONDS = 3.0


class Daemon:
    """Making one takes its ports and compiles its model; `run` then serves until `stop`.

    Args:
        sources: The daemon closes them.
        show: Gets each action and body message, on a thread of its own.
    """

    def __init__(
        self,
        sources: Sequence[Source | Playlist],
        settings: Settings,
        show: Callable[[Message], object] | None = None,
    ) -> None:
        self.settings = settings
        self.workers = Workers()
        self.playlists = [source for source in sources if isinstance(source, Playlist)]
        self._stopping = False
        self._draining = Event()
        self._version = version("skeleton-recognizer")
        with ExitStack() as undo:
            for source in sources:
                undo.callback(source.close)
            names = _names(sources)
            listener = listen_on(resolve(settings.http, "--http"), settings.token)
            self._listener = undo.enter_context(listener)
            self.http = HostPort(*listener.getsockname()[:2])
            publisher = Publisher(settings.publish, settings.security, settings.wait_for_subscriber)
            self.publisher = undo.enter_context(closing(publisher))
            self.shelf = Shelf(settings.models_dir)
            memory = Memory(settings.models_dir if settings.remember else None)
            recognizer = _recognizer(settings, memory)
            self.engine = Engine(recognizer, publisher, self._outputs(show, undo))
            self.switch = Switch(self.engine, memory)
            self.feeds = [Feed(source, self.engine) for source in sources]
            self.studio = Studio(self.engine, self.shelf, self.feeds, settings.following.mirror)
            record = settings.record
            self._recorder = Recorder(record, names, self.workers) if record else None
            undo.pop_all()
        self._began = perf_counter()

    def run(self, app: ASGIApp) -> None:
        """Serves `app` over HTTP meanwhile. Check `workers.failure` afterwards."""
        server = server_for(app)
        self.workers.start("HTTP", partial(server.run, [self._listener]))
        with ExitStack() as cleanup:
            cleanup.callback(self._wait_for_workers)
            cleanup.callback(setattr, server, "should_exit", True)
            if self._recorder:
                cleanup.callback(self._recorder.spool.close)
                cleanup.enter_context(self.engine.tap(self._recorder.spool.send))
            cleanup.callback(self.studio.close)
            cleanup.callback(self._wind_down)
            log.info(
                "Ready with the model %s: events on %s, dashboard and REST on http://%s",
                *(self.engine.model.name, self.publisher.address, self.http),
            )
            self._supervise()
        if not self._stopping and (faults := [feed.fault for feed in self.feeds if feed.fault]):
            raise InputError(faults[0])

    def stop(self) -> None:
        """For any thread, or a signal handler."""
        self._stopping, self.publisher.lossless = True, False

    def status(self) -> Status:
        engine = self.engine
        return Status(
            run=engine.stamper.run,
            version=self._version,
            uptime=round(perf_counter() - self._began, 3),
            publish=self.publisher.address,
            model=engine.model.name,
            sensitivity=engine.sensitivity,
            action_seq=engine.stamper.latest[ACTION],
            actions=engine.census.actions(),
            sources=[source_status(feed, engine.census, self._recorder) for feed in self.feeds],
        )

    def _outputs(self, show: Callable[[Message], object] | None, undo: ExitStack) -> list[Output]:
        settings, outputs = self.settings, list[Output]()

        def add(
            name: str, write: Callable[[Message], object], close: Callable[[], None] | None
        ) -> None:
            outputs.append(undo.enter_context(closing(Spool(self.workers, name, write, close))))

        for target in settings.osc:
            sender = OscSender(resolve(target, "--osc"))
            add("OSC sender", sender.write, sender.close)
        if settings.log_events:
            history = EventLog(settings.log_events)
            add("event log", history.write, history.close)
        if show:
            add("printer", show, None)
        return outputs

    def _supervise(self) -> None:
        watch, fed = Watch(), False
        subscriptions = self.publisher.subscriptions
        status_due = last_turn = perf_counter()
        if self.settings.wait_for_subscriber:
            log.info("Waiting for a subscriber")
        while not (self._stopping or self.workers.failure or self._played()):
            status = self.status() if perf_counter() >= status_due else None
            with suppress(BusyError):
                self._tend(status)
                last_turn = perf_counter()
                if status:
                    status_due = max(status_due + _STATUS_SECONDS, last_turn)
                    watch.note(status)
            if perf_counter() - last_turn > STUCK_SECONDS and not self.publisher.lossless:
                self.workers.failure = f"one frame has taken over {STUCK_SECONDS:g} s"
            # A subscriber's topics arrive one by one, so wait for a tick that brings no more.
            earlier, subscriptions = subscriptions, self.publisher.subscriptions
            subscribed = subscriptions and subscriptions == earlier
            if not fed and (subscribed or not self.settings.wait_for_subscriber):
                fed = True
                self._start_feeds()
            time.sleep(_TICK_SECONDS)

    def _tend(self, status: Status | None) -> None:
        content = status and status.model_dump()
        with self.engine.turn(_STATUS_SECONDS) as recognizer:
            self.engine.follow_subscriptions()
            for feed in self.feeds:
                if feed.silent:
                    self.engine.emit(recognizer.lose(feed.source.name))
            if content:
                self.engine.announce(content)

    def _played(self) -> bool:
        return self.settings.until_played and all(each.finished for each in self.playlists)

    def _start_feeds(self) -> None:
        remote = [feed for feed in self.feeds if isinstance(feed.source, NetworkSource)]
        if remote:
            self.workers.start("network", partial(receive, remote, self._draining))
        for feed in self.feeds:
            if feed not in remote:
                self.workers.start(feed.source.name, feed.run)

    def _wind_down(self) -> None:
        """On threads, since a driver may hang and a subscriber may never read."""
        if not self._played():
            self.stop()
        self._draining.set()
        self.workers.start("closing", self.engine.close).join(_FAREWELL_SECONDS)
        for feed in self.feeds:
            self.workers.start(f"{feed.source.name} closing", feed.close)

    def _wait_for_workers(self) -> None:
        """A replay that ran to its end waits for its readers for as long as they need."""
        while not (self._stopping or self.workers.join(_TICK_SECONDS)):
            pass
        self.workers.join(_FAREWELL_SECONDS)


def _names(sources: Sequence[Source | Playlist]) -> list[str]:
    """Every `frame.source` that there will be."""
    names: list[str] = []
    for source in sources:
        parts = source.replays if isinstance(source, Playlist) else [source]
        for name in dict.fromkeys(part.name for part in parts):
            if name in names:
                raise InputError(f"the source {name} is given twice")
            names.append(name)
    return names


def _recognizer(settings: Settings, memory: Memory) -> Recognizer:
    remembered = None if settings.model else memory.model()
    model = remembered or load_model(settings.model or skeleton_models.DEFAULT, settings.models_dir)
    warm(model)
    sensitivity = memory.sensitivity() if settings.sensitivity is None else settings.sensitivity
    return Recognizer(
        model,
        sensitivity=DEFAULT_SENSITIVITY if sensitivity is None else sensitivity,
        following=settings.following,
    )

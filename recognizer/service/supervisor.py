"""Starts a daemon's threads, watches over them, and takes the daemon down."""

import logging
import time
from contextlib import ExitStack, suppress
from functools import partial
from threading import Event
from time import perf_counter

from recognizer.service.daemon import Daemon
from recognizer.service.engine import BusyError
from recognizer.service.inputs.polling import poll
from recognizer.service.monitoring.health_log import HealthLog
from recognizer.service.monitoring.status import Status
from recognizer.service.web.app import create_app
from recognizer.service.web.server import server_for
from skeleton_drivers import InputError
from skeleton_drivers.source import Pollable

log = logging.getLogger(__name__)

STUCK_SECONDS = 60.0
_TICK_SECONDS = 0.1
_STATUS_SECONDS = 1.0
_SHUTDOWN_SECONDS = 3.0


class Supervisor:
    """`run` serves until `daemon.stop`, a thread's failure, or the end of a replay."""

    def __init__(self, daemon: Daemon) -> None:
        self.app = create_app(daemon)
        self._server = server_for(self.app)
        self._daemon, self._engine, self._threads = daemon, daemon.engine, daemon.threads
        self._draining = Event()

    def run(self) -> None:
        """Check `daemon.threads.failure` afterwards."""
        daemon = self._daemon
        self._threads.start("HTTP", partial(self._server.run, [daemon.listener]))
        with ExitStack() as cleanup:
            cleanup.callback(daemon.saved.close)
            cleanup.callback(self._wait_for_threads)
            cleanup.callback(setattr, self._server, "should_exit", True)
            if daemon.recorder:
                cleanup.callback(daemon.recorder.spool.close)
                cleanup.enter_context(self._engine.tap(daemon.recorder.spool.send))
            cleanup.enter_context(self._engine.tap(daemon.recent.add))
            cleanup.callback(daemon.teaching.close)
            cleanup.callback(self._shut_down)
            log.info(
                "Ready with the model %s: events on %s, dashboard and REST on http://%s",
                *(self._engine.model.name, daemon.publisher.address, daemon.http),
            )
            self._supervise()
        if not daemon.stopping and (faults := [feed.fault for feed in daemon.feeds if feed.fault]):
            raise InputError(faults[0])

    def _supervise(self) -> None:
        daemon, publisher = self._daemon, self._daemon.publisher
        health_log, fed = HealthLog(), False
        subscriptions = publisher.subscriptions
        status_due = last_turn = perf_counter()
        if daemon.settings.wait_for_subscriber:
            log.info("Waiting for a subscriber")
        while not (daemon.stopping or self._threads.failure or self._played()):
            status = daemon.status() if perf_counter() >= status_due else None
            with suppress(BusyError):
                self._tick(status)
                last_turn = perf_counter()
                if status:
                    status_due = max(status_due + _STATUS_SECONDS, last_turn)
                    health_log.note(status)
            if perf_counter() - last_turn > STUCK_SECONDS and not publisher.lossless:
                self._threads.failure = f"one frame has taken over {STUCK_SECONDS:g} s"
            # A subscriber's topics arrive one by one, so wait for a tick that brings no more.
            earlier, subscriptions = subscriptions, publisher.subscriptions
            subscribed = subscriptions and subscriptions == earlier
            if not fed and (subscribed or not daemon.settings.wait_for_subscriber):
                fed, daemon.awaits_subscriber = True, False
                self._start_feeds()
            time.sleep(_TICK_SECONDS)

    def _tick(self, status: Status | None) -> None:
        """Follows subscriptions, ends the tracks of silent sources, and publishes `status`."""
        content = status and status.model_dump()
        with self._engine.turn(_STATUS_SECONDS) as recognizer:
            self._engine.follow_subscriptions()
            for feed in self._daemon.feeds:
                if feed.silent:
                    self._engine.emit(recognizer.lose(feed.source.name))
            if content:
                self._engine.announce(content)

    def _played(self) -> bool:
        daemon = self._daemon
        may_end = daemon.settings.until_played and perf_counter() >= daemon.held_until
        return may_end and all(each.finished for each in daemon.replays)

    def _start_feeds(self) -> None:
        polled = {}
        for feed in self._daemon.feeds:
            if isinstance(feed.source, Pollable):
                polled[feed.source] = feed
            else:
                self._threads.start(feed.source.name, feed.run)
        if polled:
            self._threads.start("network", partial(poll, polled, self._engine, self._draining))

    def _shut_down(self) -> None:
        """On threads, since a driver may hang and a subscriber may never read."""
        if not self._played():
            self._daemon.stop()
        self._draining.set()
        self._threads.start("closing", self._engine.close).join(_SHUTDOWN_SECONDS)
        for feed in self._daemon.feeds:
            self._threads.start(f"{feed.source.name} closing", feed.close)

    def _wait_for_threads(self) -> None:
        """A replay that ran to its end waits for its readers for as long as they need."""
        while not (self._daemon.stopping or self._threads.join(_TICK_SECONDS)):
            pass
        self._threads.join(_SHUTDOWN_SECONDS)

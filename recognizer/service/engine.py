"""The frame path. Each source's thread runs it in turn, so a frame is never handed over."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import Lock

from recognizer.core.events import Decision, Event
from recognizer.core.model import Model
from recognizer.core.recognizer import Recognizer
from recognizer.service.messages import ACTION, LABEL, POSE_TOPIC, STATUS, Message, Stamper
from recognizer.service.monitoring.activity import Activity
from recognizer.service.outputs.output import SpooledOutput
from recognizer.service.outputs.publisher import Publisher
from recognizer.service.outputs.relay import Relay
from skeleton_drivers import Frame

TURN_TIMEOUT = 5.0
"""Seconds that a request waits for its turn."""

FOREVER = -1.0


class BusyError(Exception):
    """A request did not get its turn, and had no effect."""


class Engine:
    """The recognizer and the publishing socket, for one thread at a time."""

    def __init__(
        self, recognizer: Recognizer, publisher: Publisher, outputs: Sequence[SpooledOutput]
    ) -> None:
        self.stamper = Stamper()
        self.activity = Activity()
        self.relay = Relay()
        self._recognizer, self._publisher, self._outputs = recognizer, publisher, outputs
        self._want_poses = [output for output in outputs if POSE_TOPIC in output.topics]
        recognizer.decisions |= bool(self._want_poses)
        self._turn, self._next = Lock(), Lock()
        self._taps: list[Callable[[Frame], object]] = []
        self._closed = False

    @property
    def model(self) -> Model:
        return self._recognizer.model

    @property
    def sensitivity(self) -> float:
        return self._recognizer.sensitivity

    @contextmanager
    def turn(self, timeout: float = TURN_TIMEOUT) -> Iterator[Recognizer]:
        """The recognizer, between two frames. Every source waits meanwhile, so be brief."""
        self._acquire(timeout)
        try:
            yield self._recognizer
        finally:
            self._turn.release()

    @contextmanager
    def tap(self, listener: Callable[[Frame], object]) -> Iterator[None]:
        """Meanwhile `listener` gets each recognised frame of every source. It must never wait."""
        self._taps.append(listener)
        try:
            yield
        finally:
            self._taps.remove(listener)

    def push(self, frame: Frame, hurried: bool = False) -> None:
        """Recognises and publishes. Raises `InputError` for a frame that is refused."""
        self._acquire(FOREVER)
        try:
            if not self._closed:
                self.emit(self._recognizer.push(frame, hurried, self.emit))
                for listener in self._taps.copy():
                    listener(frame)
        finally:
            self._turn.release()

    def emit(self, events: list[Event]) -> None:
        """Within a turn: sends `events` to everybody, ZeroMQ first."""
        if not events:
            return
        messages = [self.stamper.message(event) for event in events]
        self._publish(messages)
        for event, message in zip(events, messages, strict=True):
            if not isinstance(event, Decision):
                self.activity.count(event)
            elif self._want_poses:
                pose = self._recognizer.pose(event.source, event.body)
                posed = Message(LABEL, POSE_TOPIC, message.fields | {"pose": pose})
                for output in self._want_poses:
                    output.send(posed)
            for output in self._outputs:
                if message.topic.startswith(output.topics):
                    output.send(message)

    def announce(self, status: dict[str, object]) -> None:
        """Within a turn: sends a status message."""
        status["action_seq"] = self.stamper.latest[ACTION]
        self._publish([self.stamper.stamp(STATUS, status)])

    def follow_subscriptions(self) -> None:
        """Within a turn: decisions become messages only while somebody listens to them."""
        self._publisher.read_subscriptions()
        topic = f"{LABEL}/"
        self._recognizer.decisions = (
            bool(self._want_poses)
            or self._publisher.wants(topic)
            or self.relay.wants(topic)
            or any(topic.startswith(output.topics) for output in self._outputs)
        )

    def close(self) -> None:
        """Ends every open action and flushes. Later frames are ignored."""
        with self.turn(FOREVER) as recognizer:
            self._closed = True
            try:
                self.emit(recognizer.stop())
            finally:
                for output in self._outputs:
                    output.close()
                self._publisher.close()

    def _publish(self, messages: list[Message]) -> None:
        self._publisher.send(messages)
        self.relay.send(messages)

    def _acquire(self, timeout: float) -> None:
        # Whoever waits holds `_next`, so that a busy source cannot take turn after turn.
        if self._next.acquire(True, timeout):
            try:
                if self._turn.acquire(True, timeout):
                    return
            finally:
                self._next.release()
        raise BusyError("the daemon is held up, most likely by a subscriber that does not read")

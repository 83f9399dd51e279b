"""Carries messages from the frame path to web clients, and keeps the recent actions."""

import asyncio
import json
from collections import deque
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from functools import cached_property

import msgpack

from recognizer.service.messages import ACTION, Message

KEPT_ACTIONS = 10_000
CLIENT_BACKLOG = 2_000


@dataclass(frozen=True)
class _Encoded:
    """A message that is encoded once, however many clients get it."""

    message: Message

    @cached_property
    def text(self) -> str:
        return json.dumps(self.message.fields)


class Relay:
    """The frame path pays for one hand-over, however many clients there are and however slow."""

    def __init__(self) -> None:
        self._actions: deque[bytes] = deque(maxlen=KEPT_ACTIONS)  # values only, and packed
        self._keys: dict[str, tuple[str, ...]] = {}  # for each type
        self._clients: dict[asyncio.Queue[_Encoded], tuple[str, ...]] = {}
        self._topics: tuple[str, ...] = ()
        self._loop: asyncio.AbstractEventLoop | None = None

    def send(self, messages: Sequence[Message]) -> None:
        self._actions.extend([self._packed(each) for each in messages if each.family == ACTION])
        if self._loop and (wanted := [each for each in messages if self.wants(each.topic)]):
            self._loop.call_soon_threadsafe(self._deliver, wanted)

    def wants(self, topic: str) -> bool:
        return topic.startswith(self._topics)

    def actions_after(self, seq: int) -> list[Message]:
        kept = list(self._actions)
        first = self._unpacked(kept[0]).fields["seq"] if kept else 0
        return [self._unpacked(data) for data in kept[max(seq + 1 - first, 0) :]]

    async def listen(self, topics: tuple[str, ...], after: int | None) -> AsyncGenerator[str, None]:
        """As JSON, the kept actions beyond `after`, then new messages. A laggard loses the oldest.

        Args:
            topics: Only messages whose topic begins with one of these.
        """
        self._loop = asyncio.get_running_loop()
        queue: asyncio.Queue[_Encoded] = asyncio.Queue(CLIENT_BACKLOG)
        self._clients[queue] = topics
        self._gather_topics()
        try:
            caught_up = 0
            for message in self.actions_after(after) if after is not None else ():
                caught_up = message.fields["seq"]
                if message.topic.startswith(topics):
                    yield _Encoded(message).text
            while True:
                encoded = await queue.get()
                if encoded.message.family != ACTION or encoded.message.fields["seq"] > caught_up:
                    yield encoded.text
        finally:
            del self._clients[queue]
            self._gather_topics()

    def _packed(self, action: Message) -> bytes:
        kind, values = action.fields["type"], [*action.fields.values()]
        self._keys[kind] = tuple(action.fields)
        data: bytes = msgpack.packb((action.topic, kind, values), unicode_errors="replace")
        return data

    def _unpacked(self, data: bytes) -> Message:
        topic, kind, values = msgpack.unpackb(data)
        return Message(ACTION, topic, dict(zip(self._keys[kind], values, strict=True)))

    def _gather_topics(self) -> None:
        self._topics = tuple({topic for topics in self._clients.values() for topic in topics})

    def _deliver(self, messages: Sequence[Message]) -> None:
        for encoded in map(_Encoded, messages):
            for queue, topics in self._clients.items():
                if encoded.message.topic.startswith(topics):
                    if queue.full():
                        queue.get_nowait()
                    queue.put_nowait(encoded)

"""Events as OSC over UDP, for TouchDesigner, Max and their like."""

import socket
from collections import Counter
from collections.abc import Iterator

from pythonosc.osc_message_builder import build_msg

from recognizer.core.events import ActionEnd, ActionStart, BodyEnter, BodyLeave, PostureChange
from recognizer.service.addresses import HostPort
from recognizer.service.messages import HISTORY_TOPICS, POSE_TOPIC, Message, event_of
from recognizer.service.outputs.osc_slots import Slots, address_part


class OscSender:
    """Sends each event with its details, and then a plain number that can drive a channel.

    Args:
        continuous: Whether to send each person's values at every decision, too.
    """

    def __init__(self, target: HostPort, continuous: bool = False) -> None:
        self.name = f"OSC target {target}"
        self.topics = (*HISTORY_TOPICS, POSE_TOPIC) if continuous else HISTORY_TOPICS
        self._target = target
        self._socket = socket.socket(target.family, socket.SOCK_DGRAM)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, True)
        self._counts: Counter[str] = Counter()
        self._slots = Slots() if continuous else None

    def write(self, message: Message) -> None:
        # All are made before any is sent, so that counts and slots outlast a network that is down.
        datagrams = [] if message.topic == POSE_TOPIC else [*self._event_datagrams(message)]
        if self._slots:
            datagrams += self._slots.datagrams(message.fields)
        for datagram in datagrams:
            self._socket.sendto(datagram, self._target)

    def close(self) -> None:
        self._socket.close()

    def _event_datagrams(self, message: Message) -> Iterator[bytes]:
        event, channel = event_of(message.fields), None
        details: list[str | int | float]
        if isinstance(event, ActionStart | ActionEnd):
            details = [event.label, event.body, event.confidence, *event.position, event.source]
            channel = f"/active/{address_part(event.label)}"
        elif isinstance(event, BodyEnter | BodyLeave):
            details = [event.body, *event.position, event.source]
            channel = "/people"
        elif isinstance(event, PostureChange):
            details = [event.label, event.body, *event.position, event.source]
        else:
            return
        if isinstance(event, ActionEnd):
            details += [event.end - event.start, event.reason]
        yield build_msg("/" + event.type.replace(".", "/"), details).dgram
        if channel:
            self._counts[channel] += 1 if isinstance(event, ActionStart | BodyEnter) else -1
            yield build_msg(channel, self._counts[channel]).dgram

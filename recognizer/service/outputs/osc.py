"""Events as OSC over UDP, for TouchDesigner, Max and their like."""

from collections import Counter
from urllib.parse import quote

from pythonosc.udp_client import SimpleUDPClient

from recognizer.core.events import ActionEnd, ActionStart, BodyEnter, BodyLeave
from recognizer.service.addresses import HostPort
from recognizer.service.messages import DEFAULT_TOPICS, Message, event_of


class OscSender:
    """Sends each event with its details, and then a plain number that can drive a channel."""

    topics = DEFAULT_TOPICS

    def __init__(self, target: HostPort) -> None:
        self.name = f"OSC target {target}"
        self._client = SimpleUDPClient(*target)
        self._counts: Counter[str] = Counter()

    def write(self, message: Message) -> None:
        event = event_of(message.fields)
        details: list[str | int | float]
        if isinstance(event, ActionStart | ActionEnd):
            details = [event.label, event.body, event.confidence, *event.position, event.source]
            channel = f"/active/{quote(event.label, safe='')}"  # OSC reserves space and #*,?[]{}
        elif isinstance(event, BodyEnter | BodyLeave):
            details = [event.body, *event.position, event.source]
            channel = "/people"
        else:
            return
        if isinstance(event, ActionEnd):
            details += [event.end - event.start, event.reason]
        self._counts[channel] += 1 if isinstance(event, ActionStart | BodyEnter) else -1
        self._client.send_message("/" + event.type.replace(".", "/"), details)
        self._client.send_message(channel, self._counts[channel])

    def close(self) -> None:
        self._client.close()

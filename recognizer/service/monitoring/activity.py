"""Who is in view and what they are doing, as the events have told it."""

from collections import Counter

from recognizer.core.events import ActionEnd, ActionStart, BodyEnter, BodyLeave, Event


class Activity:
    """One thread counts; any thread may read, without holding up a frame."""

    def __init__(self) -> None:
        self._open: dict[str, dict[int, tuple[str, ...]]] = {}
        self._actions: Counter[str] = Counter()

    def count(self, event: Event) -> None:
        people = self._open.setdefault(event.source, {})
        match event:
            case BodyEnter():
                people[event.body] = ()
            case BodyLeave():
                del people[event.body]
            case ActionStart():
                people[event.body] += (event.label,)
                self._actions[event.label] += 1
            case ActionEnd():
                people[event.body] = tuple(
                    label for label in people[event.body] if label != event.label
                )

    def people(self, source: str) -> dict[int, str | None]:
        """Each body, and the newest of its open actions."""
        people = self._open.get(source, {}).copy()
        return {body: labels[-1] if labels else None for body, labels in people.items()}

    def actions(self) -> dict[str, int]:
        """How often each label has started in this run."""
        return dict(self._actions)

"""Counts, progress and form, as a method's outputs become events."""

import pytest

from recognizer import Recognizer
from recognizer.core.person import LONG_PAUSE
from recognizer.service.messages import Stamper, event_of
from tests.core.scenes import events, only
from tests.service.scripted import FORM, PROGRESS, events_of, frames, model


@pytest.mark.parametrize(
    ("script", "counts"),
    [
        ("l.l.l.", [1, 2, 3]),
        ("l.l.r.l.l", [1, 2, 1, 1, 2]),
        ("llrrll", [1, 1, 1]),
        ("l" + "." * 20 + "l", [1, 2]),
        ("l" + "." * round(2 * LONG_PAUSE + 2) + "l.l", [1, 1, 2]),
        ("l.   l", [1, 1]),
    ],
)
def test_repetitions_are_counted_until_a_long_pause_or_another_action(script, counts):
    told = events_of(script)
    for kind in "action.start", "action.end":
        assert [event.count for event in only(kind, told)] == counts


def test_each_person_has_a_count_of_their_own():
    told = events(model(), frames("l.l.", places=[0, 1]))
    assert [(end.body, end.count) for end in only("action.end", told)] == [
        *[(1, 1), (2, 1)],
        *[(1, 2), (2, 2)],
    ]


def test_progress_is_zero_outside_a_performance():
    decisions = only("label", events_of(".r..", decisions=True))
    assert {(each.label, *each.progress.values()) for each in decisions} == {
        (None, 0, 0),
        ("right", 0, PROGRESS),
    }


def test_an_end_and_later_snapshots_tell_the_form():
    assert [(end.match, end.extent) for end in only("action.end", events_of("l.r"))] == [FORM] * 2
    recognizer, seen = Recognizer(model()), {}
    for frame in frames(".l.l.r"):
        recognizer.push(frame)
        (person,) = recognizer.people()
        seen[person.latest, person.count, person.match] = None
    match, _ = FORM
    assert list(seen) == [
        (None, 0, None),
        *[("left", 1, None), ("left", 1, match), ("left", 2, match)],
        ("right", 1, None),
    ]


def test_messages_of_a_daemon_that_lacks_the_newer_fields_are_read():
    newer = {"count", "match", "extent", "progress", "posture"}
    for event in events_of(".l.", decisions=True):
        fields = Stamper().message(event).fields
        assert event_of(fields) == event
        older = event_of({name: fields[name] for name in fields.keys() - newer})
        assert (older.type, older.label, older.time) == (event.type, event.label, event.time)

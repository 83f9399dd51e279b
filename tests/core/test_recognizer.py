"""The rules that events keep, whatever the scores and whatever happens to the source."""

from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recognizer import Following, Model, Recognizer, Zone
from recognizer.core.model import Outputs
from recognizer.core.track import LOST_AFTER
from skeleton_drivers import STANDARD, Frame, InputError
from tests.core.scenes import events, labels, only, starts
from tests.service.scripted import Hands, frames, model, pose


class Recital:
    """A method that gives the rows of `scores`, one for each pose."""

    name, rate, delay = "recital", 15.0, 0.2

    def __init__(self, scores):
        self.scores = np.float32(scores)

    def stream(self):
        outputs = (Outputs(row, 0 * row) for row in self.scores)
        return SimpleNamespace(step=lambda pose: next(outputs), form=lambda label: (None, None))


def recited(scores, thresholds=(0.5,), exclusive=(), **options):
    """The starts, where each score is held for a fifth of a second."""
    method = Recital(np.repeat(scores, 3, axis=0).reshape(-1, len(thresholds)))
    still = [Frame(at / 15, STANDARD, (1,), [pose()]) for at in range(len(method.scores))]
    return starts(
        Model("m", ("a", "b")[: len(thresholds)], thresholds, method, exclusive=exclusive),
        still,
        **options,
    )


SHARES = st.integers(0, 20).map(lambda count: count / 20)
THRESHOLDS = st.tuples(SHARES.filter(bool), SHARES.filter(bool))
SCORES = st.lists(st.tuples(*[st.just(0) | SHARES] * 2), min_size=10, max_size=40)


def assert_adds_nothing(lax, strict):
    for label in "ab":
        first = {event.start: event.time for event in lax if event.label == label}
        for event in strict:
            assert event.label != label or event.time >= first.pop(event.start)


@given(SCORES, THRESHOLDS)
def test_labels_that_exclude_each_other_never_run_at_once(scores, thresholds):
    method = Recital(np.repeat(scores, 3, axis=0))
    still = [Frame(at / 15, STANDARD, (1,), [pose()]) for at in range(len(method.scores))]
    told = events(Model("m", ("a", "b"), thresholds, method, exclusive=(("a", "b"),)), still)
    kinds = [event.type for event in told if event.type.startswith("action")]
    assert kinds == ["action.start", "action.end"] * (len(kinds) // 2)


@given(SCORES, THRESHOLDS, THRESHOLDS, st.sampled_from([(), (("a", "b"),)]))
def test_raising_a_threshold_never_adds_an_event(scores, one, other, exclusive):
    low, high = zip(*map(sorted, zip(one, other, strict=True)), strict=True)
    assert_adds_nothing(recited(scores, low, exclusive), recited(scores, high, exclusive))


@given(SCORES, THRESHOLDS, SHARES, SHARES)
def test_lowering_the_sensitivity_never_adds_an_event(scores, thresholds, one, other):
    assert_adds_nothing(
        recited(scores, thresholds, sensitivity=max(one, other)),
        recited(scores, thresholds, sensitivity=min(one, other)),
    )


def test_a_wavering_score_is_one_action_and_a_pause_makes_two():
    assert len(recited([0, 0.9, 0.45, 0.45, 0.45, 0.9, 0])) == 1
    assert len(recited([0, 0.9, 0, 0, 0, 0, 0.9, 0])) == 2
    assert recited([0, 0.45, 0.45, 0]) == []


def test_sensitivity_changes_while_running_and_outlasts_a_swap():
    recognizer = Recognizer(model())
    assert recognizer.thresholds == pytest.approx({"left": 0.5, "right": 0.5})
    recognizer.sensitivity = 0
    recognizer.swap(model())
    *held, last = frames("ll")
    assert only("action.start", [event for each in held for event in recognizer.push(each)]) == []
    recognizer.sensitivity = 0.5
    assert len(only("action.start", recognizer.push(replace(last, time=1.1)))) == 1


@pytest.mark.parametrize("sensitivity", [-0.1, 1.1, np.nan])
def test_a_sensitivity_out_of_range_changes_nothing(sensitivity):
    recognizer = Recognizer(model(), sensitivity=0.7)
    with pytest.raises(InputError, match="sensitivity must be from 0 to 1"):
        recognizer.sensitivity = sensitivity
    assert recognizer.sensitivity == 0.7


def test_an_action_tells_who_where_and_when():
    enter, _, start, end, leave = events(model(), frames("..rr..", "hall", places=[0.5]))
    assert [enter.type, leave.type] == ["body.enter", "body.leave"]
    for event in start, end:
        assert (event.source, event.body, event.label, event.model) == ("hall", 1, "right", "first")
        assert (event.action, event.position, event.confidence) == (1, (0.5, 0, 2), 0.8)
    assert (start.time, start.start, end.end) == pytest.approx((1, 1, 2), abs=0.3)
    assert (end.reason, end.joints) == ("finished", ("right_wrist",))


def test_a_snapshot_shows_the_action_under_way_and_does_not_change():
    recognizer = Recognizer(model())
    *first, last = frames(".r")
    for frame in first:
        recognizer.push(frame)
    (person,) = recognizer.people()
    recognizer.push(replace(last, joints=[pose(x=0.1)]))
    assert (person.body, person.label, person.joints) == (1, "right", ("right_wrist",))
    assert person.scores == pytest.approx({"left": 0, "right": 0.8})
    np.testing.assert_array_equal(person.pose, pose("r"))


class Quick(Hands):
    rate = 40.0


MODELS = model(), model("reordered", ("right", "left")), replace(model("quick"), method=Quick())
SOURCES = st.sampled_from("AB")
PEOPLE = st.dictionaries(st.sampled_from([0, 1, 2**64 - 1]), st.sampled_from("lr.x"))
PUSHES = st.tuples(st.just("push"), SOURCES, st.sampled_from([0.03, 0.2, 0.5, 2]), PEOPLE)
STEPS = st.one_of(
    *[PUSHES.map(tuple) for _ in range(6)],
    st.tuples(st.sampled_from(["lose", "stop"]), SOURCES),
    st.tuples(st.just("swap"), st.sampled_from(MODELS)),
    st.tuples(st.just("sensitivity"), SHARES),
)
FOLLOWINGS = st.builds(Following, st.none() | st.just(Zone(-1, 0.5, 0, 3)), *[st.booleans()] * 2)


@settings(max_examples=200)
@given(st.lists(STEPS, min_size=15, max_size=60), FOLLOWINGS)
def test_whatever_happens_each_start_gets_one_end_before_its_person_leaves(steps, following):
    recognizer, told, clocks = Recognizer(MODELS[0], following=following), [], Counter()
    for verb, subject, *rest in steps:
        if verb == "push":
            clocks[subject] += rest[0]
            joints = [
                pose(hand, min(body, 2) / 2) * (hand != "x") for body, hand in rest[1].items()
            ]
            told += recognizer.push(Frame(clocks[subject], STANDARD, (*rest[1],), joints, subject))
        elif verb == "sensitivity":
            recognizer.sensitivity = subject
        else:
            told += getattr(recognizer, verb)(subject)
    told += recognizer.stop()

    present, under_way, latest = set(), {}, Counter()
    for event in told:
        assert event.time >= latest[event.source]
        latest[event.source] = event.time
        if event.type == "body.enter":
            present.add((event.source, event.body))
        assert (event.source, event.body) in present
        if event.type == "action.start":
            under_way[event.action] = event.body, event.label, event.start, event.model
        elif event.type == "action.end":
            assert under_way.pop(event.action) == (
                event.body,
                event.label,
                event.start,
                event.model,
            )
            assert 0 <= event.start <= event.end <= event.time
        elif event.type == "body.leave":
            present.remove((event.source, event.body))
            assert event.body not in [action[0] for action in under_way.values()]
    assert (present, under_way, recognizer.people()) == (set(), {}, [])
    for kind, number in ("body.enter", "body"), ("action.start", "action"):
        numbers = [getattr(event, number) for event in only(kind, told)]
        assert len(set(numbers)) == len(numbers)


@pytest.mark.parametrize("successor", MODELS, ids=lambda each: each.name)
def test_a_swap_ends_the_action_and_keeps_the_person(successor):
    recognizer, told = Recognizer(model("old", ("port", "starboard"))), []
    for at, frame in enumerate(frames("ll..rr..")):
        told += recognizer.swap(successor) if at == 15 else []
        told += recognizer.push(frame)
    assert [(end.body, end.label, end.model, end.reason) for end in only("action.end", told)] == [
        (1, "port", "old", "swapped"),
        *((1, label, successor.name, "finished") for label in successor.labels),
    ]


def test_a_vanished_id_ends_its_action_and_comes_back_as_somebody_new():
    ends = only("action.end", events(model(), frames("l  l")))
    assert [(end.body, end.reason) for end in ends] == [(1, "lost"), (2, "stopped")]
    assert ends[1].start >= 1.5


def test_saying_that_a_source_is_lost_gives_the_events_of_a_replay():
    before = list(frames(".l", "a"))
    after = [replace(frame, time=frame.time + 1 + LOST_AFTER) for frame in frames("r", "a")]
    live = Recognizer(model())
    told = [event for frame in before for event in live.push(frame)] + live.lose("a")
    told += [event for frame in after for event in live.push(frame)] + live.stop()
    assert told == events(model(), before + after)
    assert live.lose("unknown") == []


def test_frames_that_repeat_or_go_back_in_time_change_nothing():
    recognizer, told = Recognizer(model()), []
    for frame in frames(".l.r.", "a.csv"):
        told += recognizer.push(frame) + recognizer.push(replace(frame, joints=[pose("r")]))
        with pytest.raises(InputError, match=r"a\.csv: time runs backwards"):
            recognizer.push(replace(frame, time=frame.time - 0.01, joints=[pose("r")]))
    assert told + recognizer.stop() == events(model(), frames(".l.r.", "a.csv"))


def test_sources_have_their_own_people_and_clocks():
    late = (replace(frame, time=frame.time + 1.8e9) for frame in frames("..r", "b"))
    mixed = [frame for pair in zip(frames(".l.", "a"), late, strict=True) for frame in pair]
    left, right = starts(model(), mixed)
    assert (left.source, left.body, right.source, right.body) == ("a", 1, "b", 2)
    assert (left.time, right.time) == pytest.approx((0.5, 1), abs=0.1)


def test_a_mirror_negates_x_and_exchanges_the_sides():
    (start,) = starts(model(), frames(".l", places=[0.5]), following=Following(mirror=True))
    assert (start.label, start.position) == ("right", (-0.5, 0, 2))
    assert labels(model(), frames(".l")) == ["left"]

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognizer.training.evaluation import MOST_FOLDS, evaluate, evaluate_by_person
from recognizer.training.scoring import EventScore, match
from skeleton_drivers import Example, InputError, Recording, Span
from tests.service.scripted import frames, model

TIMES = st.integers(0, 40).map(lambda halves: halves / 2)
SPANS = st.builds(
    lambda label, *ends: Span(label, *sorted(ends)), st.sampled_from("ab"), TIMES, TIMES
)


def stream(script, *spans, person=None):
    recording = Recording.of_frames(frames(script, "visit.csv"))
    return Example(recording, spans=tuple(Span(*span) for span in spans), person=person)


def clip(label, person=None):
    """The scripted model takes every clip for `left`."""
    return replace(stream("l", person=person), label=label)


@pytest.mark.parametrize(
    ("starts", "expected"),
    [
        ([("a", 2)], (1, 0, 0, 0)),
        ([("a", 4.5)], (1, 0, 0, 2.5)),
        ([("a", 1.99)], (0, 1, 1, None)),
        ([("a", 4.51)], (0, 1, 1, None)),
        ([("b", 3)], (0, 1, 1, None)),
        ([("a", 3), ("a", 3.5)], (1, 1, 0, 1)),
        ([("a", 7)], (0, 1, 1, None)),
        ([("a", 11)], (0, 0, 1, None)),
    ],
)
def test_a_hit_is_the_first_right_start_by_half_a_second_after_the_end(starts, expected):
    spans = Span("a", 2, 4), Span("none", 6, 8), Span("?", 10, 12)
    assert EventScore.of(match(starts, spans)) == EventScore(*expected)


def test_spans_that_touch_are_each_hit():
    outcomes = match([("a", 2.2), ("a", 3)], [Span("a", 2, 4), Span("a", 0, 2)])
    assert EventScore.of(outcomes).hits == 2


@given(st.lists(st.tuples(st.sampled_from("ab"), TIMES)), st.lists(SPANS))
def test_each_start_and_each_truth_is_counted_once(starts, spans):
    score = EventScore.of(match(sorted(starts, key=lambda start: start[1]), spans))
    assert (score.hits + score.false, score.hits + score.missed) == (len(starts), len(spans))
    assert min(score.precision, score.recall) <= score.f1 <= max(score.precision, score.recall)


def test_streams_go_through_the_live_pipeline():
    spans = ("left", 0.3, 1), ("left", 2, 2.5), ("right", 5, 5.5)
    result = evaluate(model(), [stream(".l..r..l....", *spans)])
    figures = {"hits": 1, "false": 2, "missed": 2, "f1": 1 / 3, "delay": 0.23}
    figures |= {"precision": 1 / 3, "recall": 1 / 3, "false_per_minute": 20}
    figures |= {"count_error": 0, "counted_exactly": 1}  # two and one events, though misplaced
    assert result.figures() == pytest.approx(figures, rel=0.1)
    assert result.figures("right")["hits"] == 0
    pairs = ("left", "left"), ("left", "right"), ("none", "left"), ("right", "none")
    assert result.confusion() == dict.fromkeys(pairs, 1)


def test_clips_are_classified_whole():
    result = evaluate(model(), [clip("left"), clip("left"), clip("right"), clip("?")])
    assert result.figures() == {"clips": 3, "accuracy": 2 / 3}
    assert (result.accuracy("left"), result.accuracy("right")) == (1, 0)
    assert result.confusion() == {("left", "left"): 2, ("right", "left"): 1}


def test_events_on_idle_and_unknown_movement_are_false():
    result = evaluate(model(), [clip("none"), clip("jump"), stream("l", ("hop", 0, 0.4))])
    assert (result.events(), result.unknown) == (EventScore(0, 3, 0, None), ("hop", "jump"))


@pytest.mark.parametrize("count", [2, MOST_FOLDS + 3])
def test_each_person_is_tested_once_on_a_model_that_never_saw_them(count):
    everybody, unseen = [f"p{at}" for at in range(count)], []

    def trainer(examples):
        unseen.extend({*everybody} - {example.person for example in examples})
        return model()

    result = evaluate_by_person(trainer, [clip("left", person) for person in everybody])
    assert sorted(unseen) == sorted(everybody)
    assert len(result.clips) == count


def test_an_action_that_only_the_held_out_person_did_counts_against_the_score():
    examples = [clip("left", "ada"), clip("jump", "bob"), stream("..", ("hop", 0, 1), person="bob")]
    result = evaluate_by_person(lambda examples: model(), examples)
    assert (result.accuracy(), result.events().missed) == (0.5, 1)


def test_holding_people_out_needs_two():
    with pytest.raises(InputError, match="at least two people; found 1"):
        evaluate_by_person(lambda examples: model(), [clip("left", "ada"), clip("left")])


def test_silence_where_nothing_is_done_has_no_f1():
    assert evaluate(model(), [stream("...")]).figures()["f1"] is None


def test_a_false_event_during_a_hit_action_is_a_confusion_of_it():
    result = evaluate(model(), [stream(".lr...", ("left", 0.3, 1.5))])
    assert result.confusion() == {("left", "left"): 1, ("left", "right"): 1}

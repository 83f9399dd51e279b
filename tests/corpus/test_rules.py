"""The rules that label real movement, tried on simulated movement and on the data sets."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scripts.corpus import CREDITS, SETS, arm_rules, body_rules, labelled
from scripts.corpus.intervals import Mark, spans_of, strokes
from scripts.corpus.motion import Motion
from skeleton_drivers.examples import UNSURE
from skeleton_drivers.simulator import perform


@pytest.mark.parametrize(
    ("rule", "script"),
    [
        (body_rules.sits, ["sit_down", "stand_up"]),
        (body_rules.bends, ["bend", "bend"]),
        (body_rules.squats, ["squat", "squat"]),
        (body_rules.kicks, ["kick", "kick"]),
        (body_rules.walks, ["walk"]),  # whose simulated span opens with a turn on the spot
        (arm_rules.throws, ["throw", "throw"]),
        (arm_rules.drinks, ["drink"]),
    ],
)
def test_a_rule_finds_each_performance_from_start_to_end(rule, script):
    example = perform(script, seed=1)
    motion = Motion(example.recording)
    found = [span for span in spans_of(rule(motion), len(motion)) if span.label != UNSURE]
    assert [span.label for span in found] == script
    for span, true in zip(found, example.spans, strict=True):
        assert (span.start, span.end) == pytest.approx((true.start, true.end), abs=0.6)


def test_a_later_mark_covers_an_earlier_one_and_repetitions_stay_apart():
    marks = [Mark(UNSURE, slice(0, 99)), Mark("jump", slice(30, 60)), Mark("jump", slice(60, 88))]
    found = [(span.label, span.start) for span in spans_of(marks, 90)]
    assert found == [(UNSURE, 0), ("jump", 1), ("jump", 2)]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(-5, 5), min_size=2, max_size=80))
def test_strokes_are_large_and_take_turns(steps):
    found = strokes(np.cumsum(steps, dtype=float), 4)
    assert all(abs(change) >= 4 and frames.start < frames.stop for frames, change in found)
    for one, other in pairwise(found):
        assert one.change * other.change < 0
        assert one.frames.stop <= other.frames.start


def test_every_set_is_credited():
    assert set(CREDITS) == set(SETS)


def test_smartfall_has_one_fall_in_nearly_every_clip_of_one_and_none_elsewhere(data):
    falls = Counter(
        (example.original_class.startswith("fall"), sum(s.label == "fall" for s in example.spans))
        for example in labelled(data, "smartfall")
    )
    assert set(falls) == {(False, 0), (True, 0), (True, 1)}
    assert falls[True, 1] >= 130

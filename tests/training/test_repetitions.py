"""Counts, progress and form: of simulated people, and of real ones where the data is present."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from recognizer.training.evaluation import evaluate
from recognizer.training.train import train
from skeleton_drivers import Example
from skeleton_drivers.files import read_examples
from skeleton_drivers.simulator import perform
from tests.core.scenes import events, joined, labels, only, squat

RATE = 30


@cache
def taught(way="spans"):
    sets = [joined(*[squat(seed)] * 4) for seed in (1, 2)]
    takes = {
        "spans": sets,
        "clips": [Example(joined(squat(seed)).recording, "dip") for seed in (1, 2)],
        "one take": [Example(sets[0].recording, "dip")],
    }
    return train(takes[way])


def ends(model, example):
    return only("action.end", events(model, example.recording))


@pytest.mark.parametrize("way", ["spans", "clips", "one take"])
def test_each_of_a_strangers_repetitions_is_one_event_and_is_counted(way):
    example = joined(*[squat(7)] * 6)
    told = ends(taught(way), example)
    assert [event.count for event in told] == [1, 2, 3, 4, 5, 6]
    assert [event.end for event in told] == pytest.approx([s.end for s in example.spans], abs=0.6)
    figures = evaluate(taught(way), [example, replace(example, spans=example.spans[:4])]).figures()
    assert (figures["count_error"], figures["counted_exactly"]) == (1, 0.5)


def progress(example):
    decisions = only("label", events(taught(), example.recording, decisions=True))
    return np.array([(decision.time, decision.progress["dip"]) for decision in decisions]).T


def test_progress_rises_steadily_and_is_zero_outside_a_performance():
    example = joined(squat(7))
    (times, values), (span,) = progress(example), example.spans
    shares = (times - span.start) / (span.end - span.start)
    middle = (shares > 0.3) & (shares < 0.8)
    assert np.diff(values[middle]).min() >= 0
    assert np.abs(values - shares)[middle].mean() < 0.12
    assert not values[(shares < 0) | (shares > 1)].any()


@pytest.mark.parametrize("share", [0.35, 0.5])
def test_progress_waits_while_the_person_waits_and_it_is_still_one_repetition(share):
    joints = squat(7)
    at = int(share * len(joints))
    example = joined(np.insert(joints, [at] * 4 * RATE, joints[at], axis=0))
    times, values = progress(example)
    waiting = values[(times > 1.5 + at / RATE) & (times < 5 + at / RATE)]
    assert 0.2 < waiting.min() == waiting.max() < 0.65
    assert labels(taught(), example.recording) == ["dip"]


def test_a_shallow_repetition_has_less_extent_and_a_crooked_one_a_lower_match():
    crooked = squat(7)
    sunk = crooked[0, 2, 1] - crooked[:, 2, 1]
    crooked[:, :9, 0] += sunk[:, None] * (crooked[:, :9, 1] - crooked[:, 9:10, 1]) * 1.5
    good, shallow, bad = ends(taught(), joined(squat(7), squat(7, depth=0.6), crooked))
    assert good.extent == pytest.approx(1, abs=0.25)
    assert shallow.extent < 0.8 * good.extent
    assert 1 >= good.match > max(bad.match, shallow.match, 0.5)


@pytest.mark.parametrize("movement", ["wave", "clap", "walk"])
def test_a_taught_bout_stays_one_event(movement):
    model = train([Example(perform([movement], seed=1, rest=0.5).recording, "bout")])
    assert labels(model, perform([movement], seed=1, speed=0.9).recording) == ["bout"]


def test_real_strangers_sets_of_ten_are_counted(data):
    sets = read_examples(data / "uiprmd" / "labels.csv")
    shown, strangers = ([e for e in sets if int(e.person) % 4 == rest] for rest in (1, 3))
    model = train(shown, method="sparse", either_hand=True)  # the network has seen these people
    assert evaluate(model, strangers).figures()["counted_exactly"] >= 0.9

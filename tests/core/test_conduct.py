"""Whom a recording with bystanders is about. The movement is simulated."""

from dataclasses import replace

import numpy as np
import pytest

from recognizer.core.tracklets import performer
from recognizer.training.evaluation import evaluate
from recognizer.training.sequences import sequences_of
from skeleton_drivers import Example, InputError, Recording
from skeleton_drivers.simulator import perform
from tests.core.scenes import together

BYSTANDER, PERFORMER = 1, 2


def watched(recording):
    """With somebody still, who is nearer and is seen for longer."""
    still = np.tile(recording.joints[0] + [0.8, 0, -0.6], (len(recording) + 60, 1, 1))
    bystander = Recording.of_one_body(still, np.arange(len(still)) / 30)
    return Recording.of_frames(
        together({BYSTANDER: bystander, PERFORMER: recording}, {PERFORMER: 1})
    )


@pytest.mark.parametrize("action", ["wave", "kick", "walk", "sit_down", "drink"])
def test_the_performer_is_whoever_moves(everyday, action):
    clip = perform([action], seed=2, rest=0.3).recording
    assert [each.body for each in performer(watched(clip), 15)] == [PERFORMER]
    assert everyday.classify(watched(clip))[0] == everyday.classify(clip)[0]


def test_in_a_stream_the_performer_is_whoever_moves_during_the_spans():
    first, second = (perform(["wave"], seed=seed) for seed in (1, 2))
    rest = np.tile(first.recording.joints[-1], (300, 1, 1))
    parts = {1: [first.recording.joints, rest], 2: [rest, second.recording.joints]}
    people = {
        b: Recording.of_one_body(j := np.concatenate(p), np.zeros(len(j))) for b, p in parts.items()
    }
    both = Recording.of_frames(together(people))
    later = [replace(span, start=span.start + 10, end=span.end + 10) for span in second.spans]
    assert [performer(both, 15, spans)[0].body for spans in (first.spans, later)] == [1, 2]


def test_a_named_body_is_obeyed(everyday):
    wave, kick = (perform([action], seed=2, rest=0.3).recording for action in ("wave", "kick"))
    both = Recording.of_frames(together({7: wave, 9: kick}))
    examples = [Example(both, "wave", body=7), Example(both, "kick", body=9)]
    assert evaluate(everyday, examples).accuracy() == 1
    alone = sequences_of([Example(wave, "wave"), Example(kick, "kick")], 15)
    for named, own in zip(sequences_of(examples, 15), alone, strict=True):
        np.testing.assert_allclose(named.poses, own.poses, atol=1e-4)
    with pytest.raises(InputError, match="shows no body 8"):
        sequences_of([Example(both, "wave", body=8)], 15)

"""The shipped model in the whole pipeline, on simulated people and imperfect tracking."""

import json
from dataclasses import asdict, replace

import msgpack
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from benchmarks.accuracy.robustness import thinned, with_joints
from recognizer import Following
from recognizer.core.body import mirror
from recognizer.core.tracklets import tracklets
from recognizer.service.messages import Stamper
from skeleton_drivers import STANDARD, Frame, Recording
from skeleton_drivers.files import read_examples
from skeleton_drivers.simulator import ACTIONS, background, perform
from tests.core.scenes import LEGS, between, events, labels, only, score, starts, together

SCRIPT = ["wave", "kick", "clap", "bend", "punch", "wave_both"]
PEOPLE = range(101, 106)
MOST_FALSE_A_MINUTE = 0.5


def streams(script=SCRIPT, **how):
    return [perform(script, seed=seed, **how) for seed in PEOPLE]


@pytest.fixture(scope="module")
def visit():
    return perform(SCRIPT, seed=PEOPLE[0])


@pytest.mark.parametrize("hand", ["right", "left"])
@pytest.mark.parametrize("action", ACTIONS)
def test_one_performance_gives_one_start_and_one_end(everyday, action, hand):
    told = [
        [(e.type, e.label) for e in events(everyday, example.recording) if "action" in e.type]
        for example in streams([action], hand=hand)
    ]
    assert told.count([("action.start", action), ("action.end", action)]) >= len(PEOPLE) - 1, told


@pytest.mark.parametrize("action", ["wave", "punch", "kick", "clap"])
def test_two_performances_back_to_back_give_two(everyday, action):
    told = [labels(everyday, example.recording) for example in streams([action] * 2, rest=0.3)]
    assert told.count([action] * 2) >= len(PEOPLE) - 1, told


@pytest.mark.parametrize("action", SCRIPT)
def test_an_action_fires_though_it_fills_the_whole_file(everyday, action):
    cut = [between(e.recording, e.spans[0].start, e.spans[0].end) for e in streams([action])]
    told = [labels(everyday, recording) for recording in cut]
    assert told.count([action]) >= len(PEOPLE) - 1, told


@pytest.mark.parametrize("action", ["raise_hand", "hands_up", "swipe_left", "wave"])
def test_somebody_seated_gives_one_event_too(everyday, action):
    told = [labels(everyday, example.recording) for example in streams([action], seated=True)]
    assert told.count([action]) >= len(PEOPLE) - 1, told


def test_people_at_rest_cause_nothing(everyday):
    for seated in False, True:
        for example in streams([], rest=30, seated=seated):
            assert labels(everyday, example.recording) == []


def test_everyday_life_causes_few_events(everyday):
    minutes, life = 10, background(600, seed=101)
    false = [label for label in labels(everyday, life.recording) if label != "walk"]
    assert len(false) <= MOST_FALSE_A_MINUTE * minutes, false


def test_nothing_is_predicted_from_padding(everyday, visit):
    for span in visit.spans:
        glimpse = between(visit.recording, (span.start + span.end) / 2).part(0, 2)
        told = events(everyday, glimpse, decisions=True, sensitivity=1)
        assert [event.type for event in told] == ["body.enter", "body.leave"]


def test_frame_by_frame_gives_the_scores_of_the_whole_recording(everyday, visit):
    live = only("label", events(everyday, visit.recording, decisions=True))
    (tracklet,) = tracklets(visit.recording, everyday.method.rate)
    stream = everyday.method.stream()
    whole = [row.scores.copy() for row in map(stream.step, tracklet.poses) if row is not None]
    np.testing.assert_allclose([[*each.scores.values()] for each in live], whole, atol=0.01)


def test_only_past_frames_decide(everyday, visit):
    early = starts(everyday, between(visit.recording, 0, visit.spans[3].start))
    assert early == starts(everyday, visit.recording)[: len(early)] != []


@pytest.mark.parametrize(
    "how", [{"speed": 0.5}, {"speed": 2}, {"heading": 45}, {"heading": -45}, {"rate": 15}], ids=str
)
def test_other_ways_of_performing_are_recognised(everyday, how):
    assert score(everyday, streams(**how)).f1 >= 0.85


def tilted(joints, degrees=20):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return joints @ [[1, 0, 0], [0, cos, sin], [0, -sin, cos]]


@pytest.mark.parametrize(
    "change",
    [
        lambda joints: 0.6 * joints,
        tilted,
        lambda joints: tilted(joints, -20),
        lambda joints: np.where(
            np.random.default_rng(0).random((len(joints), 15, 1)) < 0.2, np.nan, joints
        ),
    ],
    ids=["child", "tilted up", "tilted down", "joints missing"],
)
def test_other_bodies_and_sensors_are_recognised(everyday, change):
    changed = [with_joints(example, change(example.recording.joints)) for example in streams()]
    assert score(everyday, changed).f1 >= 0.85


@pytest.mark.parametrize("seated", [False, True])
def test_arms_are_recognised_while_a_desk_hides_the_legs(everyday, seated):
    examples = streams(["wave", "clap", "drink", "wave_both"], seated=seated)
    for example in examples:
        example.recording.joints[:, LEGS] = np.nan
    assert score(everyday, examples).f1 >= 0.85


def test_lost_frames_leave_the_same_actions_at_nearly_the_same_times(everyday, visit):
    full = starts(everyday, visit.recording)
    halved = list(visit.recording)[::2]
    for frames in halved, thinned(visit, 0.2).recording, thinned(visit, 0.5).recording:
        told = starts(everyday, frames)
        assert [event.label for event in told] == [event.label for event in full] == SCRIPT
        assert [e.time for e in told] == pytest.approx([e.time for e in full], abs=0.35)


@pytest.mark.parametrize("rate", [15, 30])
def test_flips_and_jumps_of_one_frame_cause_no_action(everyday, rate):
    for example in streams([], rest=20, rate=rate):
        joints = example.recording.joints
        torso = joints[20::40, 2:3]
        joints[20::40] = torso + (joints[20::40] - torso) * [-1, 1, -1]
        joints[41::40] += [0.8, 0.3, 0]
        assert labels(everyday, example.recording) == []


def test_two_people_get_their_own_actions_whatever_their_slots_and_ids(everyday):
    scripts = SCRIPT[:3], SCRIPT[3:]
    people = {
        72057594037928001 + at: perform(script, seed=PEOPLE[at], position=(at, 2.5)).recording
        for at, script in enumerate(scripts)
    }
    plain = list(together(people))
    told = starts(everyday, plain)
    assert tuple([e.label for e in told if e.body == body] for body in (1, 2)) == scripts
    exchanged = [
        replace(frame, ids=frame.ids[::-1], joints=frame.joints[::-1]) if at % 3 != 1 else frame
        for at, frame in enumerate(plain)
    ]
    assert events(everyday, exchanged) == events(everyday, plain)


def test_a_passer_by_does_not_disturb_the_player(everyday, visit):
    other = perform(["wave", "clap"], seed=7, position=(1, 1.5)).recording
    room = list(together({4: visit.recording, 1: other}, entering={1: 2}))
    alone = starts(everyday, visit.recording)
    followed = starts(everyday, room, following=Following(single_person=True))
    assert [(e.body, e.label, e.time) for e in followed] == [(1, e.label, e.time) for e in alone]
    assert [e.label for e in starts(everyday, room) if e.body == 2] == ["wave", "clap"]


def test_a_new_id_starts_with_no_history(everyday, visit):
    moment = visit.spans[0].start + 1
    first, second = between(visit.recording, 0, moment), between(visit.recording, moment)
    both = together({1: first, 2: second}, entering={2: len(first) / 30})
    told = [e for e in only("label", events(everyday, both, decisions=True)) if e.body == 2]
    fresh = only("label", events(everyday, second, decisions=True))
    np.testing.assert_allclose(
        *[[[*event.scores.values()] for event in each] for each in (told, fresh)], atol=0.01
    )


def test_a_mirrored_source_gives_the_same_events_when_told_so(everyday, visit):
    mirrored = with_joints(visit, mirror(visit.recording.joints)).recording
    told = events(everyday, mirrored, following=Following(mirror=True))
    assert told == events(everyday, visit.recording)


@given(arrays(np.float32, (12, 15, 3), elements=st.floats(width=32) | st.floats(-3, 3, width=32)))
def test_any_joints_give_scores_from_0_to_1(everyday, joints):
    frames = [Frame(at / 8, STANDARD, (1,), [pose]) for at, pose in enumerate(joints)]
    for event in events(everyday, frames, decisions=True):
        json.dumps(asdict(event), allow_nan=False)
        assert all(0 <= value <= 1 for value in getattr(event, "scores", {}).values())


def test_messages_hold_plain_types_though_joints_are_missing(everyday, visit):
    joints = visit.recording.joints.copy()
    joints[::3, LEGS], joints[::7] = np.nan, np.nan
    stamper, told = (
        Stamper(),
        events(everyday, with_joints(visit, joints).recording, decisions=True),
    )
    for event in told:
        fields = stamper.message(event).fields
        assert msgpack.unpackb(msgpack.packb(fields)) == json.loads(json.dumps(fields))
    assert len({event.type for event in told}) == 6


def test_a_clip_gets_a_label_however_short_or_gappy(everyday, visit):
    single = visit.recording.part(0, 1)
    gappy = Recording.of_one_body(visit.recording.joints[:5], np.arange(5) * 1000.0)
    for clip in single, gappy:
        label, confidence = everyday.classify(clip)
        assert label in everyday.labels
        assert 0 < confidence <= 1
    clips = [between(visit.recording, span.start, span.end) for span in visit.spans]
    assert [everyday.classify(clip)[0] for clip in clips] == SCRIPT


def test_a_real_drink_is_one_event_though_the_hand_sinks_past_where_it_was_first_seen(
    everyday, data
):
    clips = [e for e in read_examples(data / "smartfall") if e.label == "drink"]
    counts = [labels(everyday, e.recording).count("drink") for e in clips if int(e.person) % 4 == 1]
    assert max(counts) == 1
    assert sum(counts) >= 0.75 * len(counts)


def test_real_people_in_their_quiet_life_cause_few_events(everyday, data):
    quiet = "still", "writing", "talking_on_couch", "relaxing", "cooking", "working"
    examples = read_examples(data / "cad60")
    life = [e.recording for e in examples if e.label.replace(" ", "_").startswith(quiet)]
    assert len(life) == 28
    false = [label for recording in life for label in labels(everyday, recording)]
    assert len(false) <= MOST_FALSE_A_MINUTE * sum(each.seconds for each in life) / 60, false

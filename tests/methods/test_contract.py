"""What every entry of `METHODS` must do."""

import subprocess
import sys
from contextlib import closing, suppress
from itertools import count

import numpy as np
import pytest
from pydantic import ValidationError

from recognizer import methods
from recognizer.archive import events_in
from recognizer.core.body import AT_REST
from recognizer.core.tracklets import whole_clip
from recognizer.methods import METHODS
from recognizer.storage import model_from_bytes, model_to_bytes, save_model
from recognizer.training.calibration import scores_of
from recognizer.training.scoring import EventScore, match
from recognizer.training.sequences import PoseSequence
from recognizer.training.train import train
from skeleton_drivers import Example, InputError, Recording
from skeleton_drivers.simulator import perform
from tests.methods.clips import LABELS, clip, examples
from tests.service import rig

STRANGER = 100


@pytest.fixture(params=METHODS)
def name(request):
    return request.param


@pytest.fixture
def model(name, trained):
    return trained(name)


def starts(model, recording):
    events = events_in(recording, model)
    return [(event.label, event.time) for event in events if event.type == "action.start"]


def scores(method, poses):
    return scores_of(method, PoseSequence(poses, method.rate), len(LABELS))


def poses_of(model, label):
    return whole_clip(clip(label, STRANGER), model.method.rate)


def test_it_classifies_a_strangers_clips(model, name):
    assert (model.method.name, model.labels) == (name, LABELS)
    assert tuple(model.classify(clip(label, STRANGER))[0] for label in LABELS) == LABELS


@pytest.mark.parametrize("length", [1, 2, 7])
def test_it_classifies_the_shortest_clips(model, length):
    shares = model.method.classify(poses_of(model, "wave")[:length])
    assert shares.shape == (len(LABELS),)
    assert shares.min() >= 0
    assert shares.sum() == pytest.approx(1, abs=1e-5)


def test_it_fires_once_for_each_action_in_a_stream(model):
    stream = perform(["wave", "kick", "kick", "wave"], seed=STRANGER, rest=3)  # over a window
    score = EventScore.of(match(starts(model, stream.recording), stream.spans))
    assert (score.hits, score.false) == (4, 0)


@pytest.mark.parametrize("noise", [0, 0.002, 0.01])
def test_it_is_silent_on_rest(model, noise):
    joints = np.random.default_rng(0).normal(AT_REST + np.array([0, 0, 2]), noise, (300, 15, 3))
    assert starts(model, Recording.of_one_body(joints, np.arange(300) / 30)) == []
    assert starts(model, perform([], seed=STRANGER, rest=10).recording) == []


def test_scores_are_shares_and_come_often_enough_for_the_detector(model):
    times, rows = scores(model.method, poses_of(model, "wave"))
    assert 0 <= rows.min() <= rows.max() <= 1
    assert np.diff(times).max() <= 0.25


def test_frame_by_frame_equals_the_whole_window(model):
    """What has slid out of the window leaves no trace, and people share no state."""
    seconds = round(model.method.rate) * 2  # whole seconds keep the decisions in step
    wave, kick = (np.resize(poses_of(model, label), (6 * seconds, 15, 3)) for label in LABELS[::-1])
    alone = scores(model.method, wave)[1]
    stream, other = model.method.stream(), model.method.stream()
    rows = []
    for pose in np.concatenate([kick[: 3 * seconds], wave]):
        rows.append(None if (row := stream.step(pose)) is None else row.scores.copy())
        other.step(pose[::-1].copy())
    last = np.array([row for row in rows[-seconds:] if row is not None])
    assert last.max() > 0.5
    assert last == pytest.approx(alone[-len(last) :], abs=1e-3)


def test_skimming_every_other_pose_keeps_the_best_label(model):
    stream, rows = model.method.stream(), []
    for index, pose in enumerate(poses_of(model, "wave")):
        if index % 2:
            stream.skim(pose)
        elif outputs := stream.step(pose):
            rows.append(outputs.scores.copy())
    assert model.labels[np.sum(rows, axis=0).argmax()] == "wave"


def test_a_restored_model_is_the_same(model):
    data = model_to_bytes(model)
    restored, poses = model_from_bytes(data, "again"), poses_of(model, "kick")
    assert model_to_bytes(restored) == data
    assert np.array_equal(restored.method.classify(poses), model.method.classify(poses))
    assert np.array_equal(scores(restored.method, poses)[1], scores(model.method, poses)[1])


def test_one_take_of_one_label_for_either_hand_and_the_same_bytes_again(name):
    first, second = (
        train(examples(["kick"], 1), method=name, either_hand=True, seed=3) for _ in range(2)
    )
    assert model_to_bytes(first) == model_to_bytes(second)
    assert first.classify(clip("wave", 0)) == ("kick", 1)
    for hand in "left", "right":
        stream = perform(["kick"], seed=0, hand=hand).recording
        assert [label for label, _ in starts(first, stream)] == ["kick"]


def test_it_trains_on_single_frames(name):
    frames = [Example(clip(label, 0).part(25, 26), label) for label in LABELS]
    model = model_from_bytes(model_to_bytes(train(frames, method=name)), name)
    assert model.classify(frames[0].recording)[0] in LABELS


def tampered(array):
    yield None
    yield array.astype(np.uint16)
    yield array[None]
    for axis in range(array.ndim):
        yield np.delete(array, 0, axis)
        yield np.concatenate([array, array], axis)
    spoilt = array.copy()
    indices = (-2, 2**30) if array.dtype == np.int32 else ()
    for value in (np.nan, np.inf) if array.dtype.kind == "f" else indices:
        spoilt.flat[-1] = value
        yield spoilt


def test_tampered_arrays_are_refused(model, name):
    """Only a list that recognition never reads may have any length."""
    poses = poses_of(model, "kick")
    settings, arrays = model.method.stored()
    for key, array in arrays.items():
        for wrong in tampered(array):
            changed = {k: v for k, v in {**arrays, key: wrong}.items() if v is not None}
            with suppress(InputError):
                method = methods.restore(name, len(LABELS), settings, changed)
                assert (wrong.dtype, wrong.shape[1:]) == (array.dtype, array.shape[1:]), key
                assert len(wrong) != len(array), key
                assert np.array_equal(method.classify(poses), model.method.classify(poses)), key
                assert np.array_equal(scores(method, poses)[1], scores(model.method, poses)[1]), key
    with pytest.raises(InputError):
        methods.restore(name, len(LABELS) + 1, settings, arrays)


def test_tampered_settings_are_refused(model, name):
    settings, arrays = model.method.stored()
    for key in settings:
        for wrong in -1, 10**12, {}:
            with pytest.raises((InputError, ValidationError)):
                methods.restore(name, len(LABELS), {**settings, key: wrong}, arrays)


def test_an_unknown_setting_is_named(name):
    with pytest.raises(InputError, match="there is no setting 'colour'; this method has"):
        train(examples(people=1), method=name, settings={"colour": "red"})


def test_recognition_imports_no_training_library(trained, tmp_path):
    for name in METHODS:
        save_model(trained(name), tmp_path / f"{name}.safetensors")
    code = """if True:
        import sys
        from recognizer import load_model
        from recognizer.core.recognizer import warm
        for path in sys.argv[1:]:
            warm(load_model(path))
        print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", code, *tmp_path.iterdir()], text=True)
    assert not {"sklearn", "matplotlib", "scipy.spatial"}.intersection(loaded.split())


def test_any_method_is_swapped_in_for_any_other_in_a_running_daemon(trained, tmp_path):
    first = methods.DEFAULT_METHOD
    save_model(trained(first), tmp_path / "first.safetensors")
    puppet, clock = rig.Puppet(), count()
    kick = perform(["kick"], seed=STRANGER, rest=2).recording
    with closing(rig.Threaded([puppet], tmp_path)) as daemon:
        subscriber = daemon.subscribed("action/")
        for name in METHODS:
            daemon.http.put(
                f"/models/{name}", content=model_to_bytes(trained(name))
            ).raise_for_status()
        for name in METHODS:
            for other in *METHODS, name:
                daemon.http.put("/model", json={"name": name}).raise_for_status()
                daemon.http.put("/model", json={"name": other}).raise_for_status()
            for frame in kick:
                frame.time, frame.source = next(clock) / 30, puppet.name
                puppet.given.put(frame)
            start, end = subscriber.take(2)
            assert (start["type"], start["label"], start["model"]) == ("action.start", "kick", name)
            assert (end["type"], end["reason"]) == ("action.end", "finished")
            assert "right_ankle" in end["joints"]

"""A video wherever a recording is taken."""

import io
import json
from itertools import islice

import numpy as np
import pytest

from skeleton_drivers import Replay, progress, read_skel
from skeleton_drivers.files import Hints, read_examples, read_frames
from tests.service.rig import cli
from tests.video.footage import pictures, write_video


@pytest.fixture(scope="module")
def clip(videos, tmp_path_factory):
    """Ten pictures of a squat, stored on their side as a phone would."""
    stored = [np.rot90(p[:, 300:620]) for p in pictures(videos / "s3_adl_07.mp4", last=20, step=2)]
    path = tmp_path_factory.mktemp("clips") / "squat" / "IMG_0001.MOV"
    path.parent.mkdir()
    return write_video(path, stored, rotation=-90)


@pytest.fixture
def hints(pose_model):
    return Hints(pose_model=pose_model)


def test_inspect(clip, pose_model):
    result = cli("inspect", clip, "--json", "--pose-model", pose_model)
    summary = json.loads(result.stdout)
    assert (summary["format"], summary["frames"], result.stderr) == ("video", 10, "")
    assert [person["upright"] for person in summary["people"]] == [1]


def test_convert_keeps_the_skeletons_and_nothing_else(clip, pose_model, tmp_path, monkeypatch):
    monkeypatch.setenv("RECOGNIZER_POSE_MODEL", str(pose_model))
    assert cli("convert", clip, "-o", tmp_path / "a.skel", "--field-of-view", 80).returncode == 0
    tracked = read_frames(clip, Hints(field_of_view=80))
    for stored, frame in zip(read_skel(tmp_path / "a.skel"), tracked, strict=True):
        np.testing.assert_array_equal(stored.joints, frame.joints)
    assert (tmp_path / "a.skel").stat().st_size < 10 * 1000


def test_a_folder_of_clips_and_a_labels_file(clip, hints, tmp_path):
    (example,) = read_examples(clip.parents[1], hints)
    assert (example.label, len(example.recording)) == ("squat", 10)
    (tmp_path / "labels.csv").write_text(f"file,label,start,end\n{clip},dip,0.1,0.5\n")
    (example,) = read_examples(tmp_path / "labels.csv", hints)
    assert [span.label for span in example.spans] == ["dip"]


def test_a_replay_can_be_moved_about_in(clip, hints):
    replay = Replay(clip, speed=np.inf, hints=hints)
    assert replay.duration == pytest.approx(0.6)
    frames = iter(replay)
    assert [frame.ids for frame in islice(frames, 2)] == [(1,), (1,)]
    replay.seek(0.45)
    assert [replay.position for _ in frames] == pytest.approx([7 / 15, 8 / 15, 9 / 15], abs=1e-3)


def test_a_terminal_shows_progress_while_frames_stream(clip, hints, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "_bars", progress.cache(progress._bars.__wrapped__))
    with progress.progress_bar():
        frames = read_frames(clip, hints)
        assert len(list(islice(frames, 4))) == 4
        progress._bars().refresh()
        frames.close()
    assert "33%" in terminal.getvalue()
    assert clip.name in terminal.getvalue()

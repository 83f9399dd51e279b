"""Reading video files, which needs no pose model."""

import socket
import wave

import numpy as np
import pytest

from skeleton_drivers import InputError
from skeleton_drivers.files import read_recording
from skeleton_drivers.video import is_video
from skeleton_drivers.video.file import VideoFile
from tests.video.footage import noise, pictures, write_video


def times_of(path, start=0.0, rate=None):
    with VideoFile(path, rate) as video:
        return [time for time, _ in video.pictures(start)]


@pytest.mark.parametrize("suffix", [".mp4", ".MOV", ".mkv", ".ts"])
def test_times_are_the_videos_own_from_its_first_picture(tmp_path, suffix):
    times = [0, 0.03, 0.07, 0.2, 0.23, 0.9, 1.0]
    path = write_video(tmp_path / f"a{suffix}", noise(7), [5 + time for time in times])
    assert times_of(path) == pytest.approx(times, abs=0.001)
    assert times_of(path, rate=10) == pytest.approx(np.arange(7) / 10)
    with VideoFile(path) as video:
        assert video.duration() == times_of(path)[-1]


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
def test_starting_anywhere_gives_the_same_times(tmp_path, suffix):
    path = write_video(tmp_path / f"a{suffix}", noise(240))
    times = times_of(path)
    for index in 1, 160, 203, 239:
        assert times_of(path, times[index]) == times[index:]


@pytest.mark.parametrize("hflip", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_phones_rotation_is_undone(tmp_path, turns, hflip):
    upright = np.zeros((96, 64, 3), np.uint8)
    upright[:32, :16] = 255
    stored = np.rot90(upright[:, ::-1] if hflip else upright, -turns)
    path = write_video(tmp_path / "a.mp4", [stored], rotation=90 * turns, hflip=hflip)
    np.testing.assert_array_equal(pictures(path)[0] > 128, upright > 128)


def test_a_large_picture_is_scaled_down(tmp_path):
    path = write_video(tmp_path / "a.mp4", [np.zeros((1080, 1920, 3), np.uint8)])
    assert pictures(path)[0].shape == (720, 1280, 3)


def test_a_video_is_known_without_its_suffix(tmp_path):
    assert is_video(write_video(tmp_path / "a.mp4", noise(1)).rename(tmp_path / "a"))


def test_a_cut_off_video_gives_what_it_has_and_says_so_once(tmp_path, caplog):
    path = write_video(tmp_path / "a.mp4", noise(60), movflags="faststart")
    assert len(times_of(path)) == 60
    assert not caplog.messages
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert 20 < len(times_of(path)) < 40
    assert ["damaged or cut short" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda content: b"", "is damaged, unfinished or not a video"),
        (lambda content: content[: len(content) // 2], "is damaged, unfinished or not a video"),
        (lambda content: content.replace(b"avc1", b"zzzz"), "needs a codec that PyAV lacks"),
    ],
)
def test_a_bad_video_is_named_before_any_model_is_fetched(tmp_path, spoil, cause):
    path = write_video(tmp_path / "a.mp4", noise(5))
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(InputError, match=f"a.mp4 {cause}"):
        read_recording(path)


def test_sound_alone_is_refused(tmp_path):
    with wave.open(str(tmp_path / "a.mp4"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    with pytest.raises(InputError, match="holds no video track"):
        read_recording(tmp_path / "a.mp4")


def test_a_playlist_is_not_followed_onto_the_network(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        path = tmp_path / "a.m3u8"
        path.write_text(
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n#EXT-X-ENDLIST\n"
        )
        with pytest.raises(InputError):
            VideoFile(path)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("skeleton_drivers.video.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"a.mp4 needs the extra named 'video'.*pip install"):
        read_recording(write_video(tmp_path / "a.mp4", noise(1)))

import errno
import os
import subprocess
import sys
from pathlib import Path

import msgpack
import numpy as np
import pytest

from skeleton_drivers import LAYOUTS, InputError, SkelWriter, open_source, read_skel
from skeleton_drivers.wire import encode_frame
from tests.drivers.support import content, frame_at

FIXTURE = Path(__file__).parents[1] / "fixtures" / "recording-v1.skel"


def numbers(path):
    return [frame.ids[0] for frame in read_skel(path)]


def test_frames_come_back_as_they_were_written(tmp_path):
    frames = [frame_at(0.1, ()), frame_at(0.2, (2**63, 1), LAYOUTS["azure"]), frame_at(1e9)]
    with SkelWriter(tmp_path / "a.skel") as writer:
        for frame in frames:
            writer.write(frame)
    read = list(read_skel(writer.path))
    assert list(map(content, read)) == list(map(content, frames))
    assert {frame.source for frame in read} == {str(writer.path)}


def test_a_recording_of_version_1_always_opens():
    empty, one, two, named = read_skel(FIXTURE)
    assert [frame.time for frame in (empty, one, two, named)] == [0, 0.25, 0.5, 0.75]
    assert (empty.ids, one.ids, two.ids) == ((), (1,), (72057594037928001, 72057594037928002))
    assert one.joints.ravel().tolist() == [value / 8 for value in range(45)]
    assert (two.layout.name, two.states[1, :3].tolist()) == ("kinect2", [0, 1, 2])
    assert np.isnan(two.joints[1, 0]).all()
    assert named.layout.joints == ("head", "tail")


def test_an_existing_file_is_replaced_only_when_asked(skel):
    with pytest.raises(InputError, match="already exists"):
        SkelWriter(skel)
    assert len(numbers(skel)) == 129
    SkelWriter(skel, overwrite=True).close()
    assert numbers(skel) == []


def test_each_frame_is_readable_as_soon_as_it_is_written(tmp_path):
    with SkelWriter(tmp_path / "a.skel") as writer:
        writer.write(frame_at(0, (5,)))
        assert numbers(writer.path) == [5]


def test_time_may_not_run_back(tmp_path):
    with SkelWriter(tmp_path / "a.skel") as writer:
        writer.write(frame_at(2))
        with pytest.raises(InputError, match=r"back from 2\.0 to 1\.0"):
            writer.write(frame_at(1))
    with writer.path.open("ab") as file:
        file.write(encode_frame(frame_at(1)))
    with pytest.raises(InputError, match=r"frame 2, .* back from 2\.0 to 1\.0"):
        numbers(writer.path)


@pytest.mark.parametrize("zeros", [0, 4096])
def test_a_file_cut_at_any_byte_opens_up_to_its_last_whole_frame(tmp_path, zeros):
    """A power cut can leave zeros in place of what was written last."""
    with SkelWriter(tmp_path / "a.skel") as writer:
        writer.write(frame_at(0.5, (0,)))
    whole, last = writer.path.read_bytes(), encode_frame(frame_at(1, (1,)))
    for length in range(len(last) - 8):  # zeros in the last 8 bytes only round the time
        (cut := tmp_path / f"{length}.skel").write_bytes(whole + last[:length] + bytes(zeros))
        assert numbers(cut) == [0]


def test_damage_is_placed_and_what_precedes_it_is_kept(skel):
    data = skel.read_bytes()
    offset = data.index(encode_frame(frame_at(100 + 50 / 32, (50,))))
    skel.write_bytes(data[:offset] + b"\xc1" + data[offset + 1 :])
    source, read = open_source(skel), []
    with pytest.raises(InputError, match=rf"take\.skel: frame 51, at byte {offset}, is damaged"):
        read.extend(source)
    assert len(read) == 50
    assert source.health().state == "ended"
    assert "damaged" in source.health().detail


def test_a_damaged_length_does_not_pass_for_the_end_of_the_file(skel):
    data = skel.read_bytes()
    skel.write_bytes(data.replace(b"joints\xc4", b"joints\xc6", 1))
    with pytest.raises(InputError, match=r"frame 1, .* is damaged"):
        numbers(skel)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a .skel recording"),
        (b"time,head_x\n", "not a .skel recording"),
        (msgpack.packb({"format": "skel", "v": 2}), "version 2; this release reads version 1"),
    ],
)
def test_another_kind_of_file_is_named(tmp_path, data, message):
    (tmp_path / "a.skel").write_bytes(data)
    with pytest.raises(InputError, match=rf"a\.skel: .*{message}"):
        numbers(tmp_path / "a.skel")


@pytest.mark.skipif(sys.platform == "win32", reason="limits a file's size in the POSIX way")
def test_a_disk_that_fills_stops_the_recording_and_keeps_it(skel):
    output = skel.with_name("copy.skel")
    code = (
        "import resource; from recognizer.cli import main;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)); main()"
    )
    command = [sys.executable, "-B", "-c", code, "record", skel, "-o", output]
    result = subprocess.run(command, capture_output=True, text=True)
    kept = numbers(output)
    assert kept == list(range(21))
    assert result.returncode == 1
    assert result.stderr.endswith(
        f"error: {output}: {os.strerror(errno.EFBIG)}; "
        "the recording stopped and keeps its 21 frames\n"
    )

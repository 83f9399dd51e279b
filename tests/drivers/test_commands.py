"""`record` and `forward`, as real processes."""

import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from itertools import islice

import pytest

from skeleton_drivers import SkelWriter, open_source, read_skel
from skeleton_drivers.security import Security, make_keys
from tests.drivers.support import ANY_PORT, TIMEOUT, content, frame_at, reading, until


@contextmanager
def started(*arguments):
    command = [sys.executable, "-m", "recognizer", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def run(*arguments):
    with started(*arguments) as process:
        said = process.communicate(timeout=TIMEOUT)[1]
    return process.returncode, said


def test_record_stops_after_the_given_time(tmp_path):
    status, said = run("record", "simulated", "-o", tmp_path / "new/a.skel", "--seconds", 0.5)
    assert status == 0
    assert "15 frames recorded" in said
    expected = islice(open_source("simulated"), 15)
    assert list(map(content, read_skel(tmp_path / "new/a.skel"))) == list(map(content, expected))


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_recording_survives_a_signal(tmp_path, name):
    path = tmp_path / "a.skel"
    with started("record", "simulated", "-o", path) as process:
        seen = until(lambda: path.exists() and path.stat().st_size > 2000 and [*read_skel(path)])
        process.send_signal(signal.Signals[name])
        said = process.communicate(timeout=TIMEOUT)[1]
    kept = len(list(read_skel(path)))
    assert kept >= len(seen)
    if name == "SIGTERM":
        assert process.returncode == 0
        assert "frames recorded" in said


def test_record_destroys_nothing(skel):
    before = skel.read_bytes()
    for arguments, message in [
        (["simulated", "-o", skel], "already exists"),
        ([skel, "-o", skel, "--overwrite"], "is also an input"),
        (["kinnect", "-o", skel, "--overwrite"], "kinnect"),
        (["simulated", "-o", skel.with_suffix(".csv")], "ends in .skel"),
    ]:
        status, said = run("record", *arguments)
        assert status == 1
        assert message in said
    assert skel.read_bytes() == before


def test_forward_holds_a_file_back_until_the_daemon_is_there(tmp_path):
    with SkelWriter(tmp_path / "short.skel") as writer:
        for number in range(10):
            writer.write(frame_at(number / 32, (number,)))
    make_keys(keys := tmp_path / "keys")
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{holder.getsockname()[1]}"
        with started("forward", writer.path, "--to", address, "--keys", keys) as process:
            assert any("waiting for a daemon" in line for line in process.stderr)
            holder.close()
            with reading(open_source(address, security=Security(keys))) as frames:
                assert "10 frames sent, 0 dropped" in process.stderr.read()
                until(lambda: len(frames) == 10)
    assert [content(frame)[1:] for frame in frames] == [
        content(frame)[1:] for frame in read_skel(writer.path)
    ]


def test_a_second_forward_to_one_address_says_that_it_is_refused():
    with closing(open_source(ANY_PORT)) as source, reading(source) as frames:
        command = "forward", "simulated", "--to", source.address
        with started(*command):
            until(lambda: frames)
            with started(*command) as second:
                assert any("refused: two senders" in line for line in second.stderr)

from pathlib import Path
from textwrap import dedent

from skeleton_drivers import open_source, read_skel
from skeleton_drivers.security import Security, make_keys
from tests.drivers.support import ANY_PORT, reading, until


def test_a_kinect_is_forwarded_from_windows_with_keys(windows):
    make_keys(keys := windows.folder / "keys")
    source = open_source(ANY_PORT, security=Security(keys))
    command = "-m", "recognizer", "forward", "kinect2", "--to", source.address, "--keys", "keys"
    with reading(source) as frames, windows.start(*command):
        until(lambda: len(frames) > 5)
    assert {(frame.layout.name, frame.ids) for frame in frames} == {
        ("kinect2", (72057594037928005,))
    }


def test_windows_receives_with_keys_and_outlives_a_closed_source(windows):
    script = """
        from pathlib import Path
        from skeleton_drivers.security import Security, make_keys
        from skeleton_drivers.sensors.network import NetworkSource, Receiver
        from skeleton_drivers.sensors.sender import Sender
        from tests.drivers.support import ANY_PORT, frame_at, until
        make_keys(Path("keys"))
        security = Security(Path("keys"))
        closed, source = NetworkSource(ANY_PORT), NetworkSource(ANY_PORT, security)
        receiver = Receiver([closed, source])
        closed.close()
        with Sender(source.address, security) as sender:
            until(lambda: receiver.poll(0.01) or sender.wait(0))
            for number in range(3):
                sender.send(frame_at(number / 30, (number,)))
                print(*until(lambda: receiver.poll(0.1))[0].ids)
        source.close()
    """
    assert windows.run("-c", dedent(script)) == 0
    assert windows.log.split() == ["0", "1", "2"]


def test_the_azure_child_process_runs_on_windows(windows):
    (windows.folder / "fault").touch()
    windows.environment["AZURE_STAND_IN"] = f"Z:{windows.folder / 'fault'}"
    windows.environment["PYTHONPATH"] += f";Z:{Path(__file__).parents[1] / 'drivers' / 'stand_in'}"
    assert windows.run("-m", "recognizer", "record", "azure", "-o", "a.skel", "--seconds", 1) == 0
    *_, last = read_skel(windows.folder / "a.skel")
    assert last.ids == (7,)


def test_a_thread_that_waits_for_the_gil_sleeps_rather_than_spins(windows):
    """Python gives Windows the wait in whole milliseconds."""
    code = "from recognizer.cli.daemon import _SWITCH_SECONDS as s; print('ms', int(s * 1000))"
    with windows.start("-c", code) as process:
        assert process.wait(180) == 0
        assert "ms 1" in windows.log

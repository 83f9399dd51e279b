"""Fuzzes the network frame and the `.skel` reader: any input gives frames or an `InputError`.

pip install atheris
python -m tests.fuzz.frames -max_total_time=60
"""

import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import msgpack

from skeleton_drivers import InputError, read_skel
from skeleton_drivers.wire import decode_frame, encode_frame

HEADER = msgpack.packb({"format": "skel", "v": 1})
PLAIN = {"time": 1, "layout": ["head"], "ids": [1], "joints": [[[0, 1.5, None]]], "states": [[2]]}


def seeds():
    recording = Path(__file__).parents[1] / "fixtures" / "recording-v1.skel"
    return [msgpack.packb(PLAIN), recording.read_bytes(), *map(encode_frame, read_skel(recording))]


def check(data, scratch):
    """Whatever is accepted must also survive being recorded."""
    frames = []
    with suppress(InputError):
        frames.append(decode_frame(data))
    for content in (data, HEADER + data):
        scratch.unlink(missing_ok=True)  # far quicker than truncating it
        scratch.write_bytes(content)
        with suppress(InputError):
            frames.extend(read_skel(scratch))
    for frame in frames:
        assert decode_frame(encode_frame(frame)).joints.tobytes() == frame.joints.tobytes()


def main():
    import atheris

    atheris.instrument_all()
    warnings.simplefilter("error")
    with tempfile.TemporaryDirectory() as folder:
        (corpus := Path(folder, "corpus")).mkdir()
        for number, seed in enumerate(seeds()):
            (corpus / str(number)).write_bytes(seed)
        atheris.Setup([*sys.argv, str(corpus)], lambda data: check(data, Path(folder, "input")))
        atheris.Fuzz()


if __name__ == "__main__":
    main()

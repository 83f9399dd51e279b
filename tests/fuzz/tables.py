"""Fuzzes the readers of recordings and labels files: any input gives a result or an `InputError`.

pip install atheris
python -m tests.fuzz.tables -max_total_time=60 -max_len=8000
"""

import inspect
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

from skeleton_drivers import InputError, Recording
from skeleton_drivers.files import read_examples, read_recording, write_csv
from skeleton_drivers.files.formats import understand
from skeleton_drivers.files.summary import summarise
from tests.files.writers import TEXTS, movement, table, write_amc

LABELS = "file;label;start;end;person\nclip.csv;wave;0,01;0:00.05;1\nclip.csv;Wave;0.02;0.06;\n"


def prepare(folder):
    """Writes the files that an input may refer to, and returns inputs to start from."""
    take = Recording.of_one_body(movement().joints[:3].round(2), movement().times[:3])
    (folder / "clip.csv").write_text(table(take))
    write_amc(folder / "input.amc", take)
    timed = table(take, time="body").replace("\n", "\n2024-01-31 12:00:00.5,")
    texts = [LABELS, table(take), f"time,{timed}", (folder / "input.amc").read_text()]
    return [text.encode() for text in (*texts, *(make(take) for make in TEXTS.values()))]


def check(data, folder):
    """Whatever is accepted must also survive being described and converted."""
    (folder / "input").write_bytes(data)
    with suppress(InputError):
        read_examples(folder / "input")
    try:
        reading = understand(folder / "input")
    except InputError:
        return
    summarise(reading)
    write_csv(folder / "output.csv", reading.recording)
    with suppress(InputError):  # a body of no human size is asked about again
        assert len(read_recording(folder / "output.csv")) == len(reading.recording)


def main():
    import atheris

    warnings.simplefilter("error")
    with tempfile.TemporaryDirectory() as name:
        folder, corpus = Path(name), Path(name, "corpus")
        corpus.mkdir()
        for number, seed in enumerate(prepare(folder)):
            (corpus / str(number)).write_bytes(seed)
        for module in [m for key, m in sys.modules.items() if "drivers.files" in key]:
            for _, function in inspect.getmembers(module, inspect.isfunction):
                if function.__module__ == module.__name__:
                    atheris.instrument_func(function)
        atheris.Setup([*sys.argv, str(corpus)], lambda data: check(data, folder))
        atheris.Fuzz()


if __name__ == "__main__":
    main()

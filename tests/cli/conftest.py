import json
import sys
from dataclasses import dataclass, replace

import pytest

from recognizer.cli import main
from skeleton_drivers import Example
from skeleton_drivers.files import write_csv, write_labels
from skeleton_drivers.simulator import perform


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def records(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def actions(self):
        return [record for record in self.records if record["type"].startswith("action")]


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    """Each of three people's `NAME.csv` in `streams.csv`, and its actions cut into `clips/`."""
    folder, examples = tmp_path_factory.mktemp("studio"), []
    for seed, person in enumerate(["ada", "bob", "cy"], 101):
        stream = perform(["wave", "kick", "bend"], seed=seed)
        recording = replace(stream.recording, source=str(folder / f"{person}.csv"))
        write_csv(recording.source, recording)
        examples.append(Example(recording, spans=stream.spans, person=person))
        for span in stream.spans:
            clip = recording.part(round(30 * span.start), round(30 * span.end))
            write_csv(folder / "clips" / span.label / f"{person}.csv", clip)
    write_labels(folder / "streams.csv", examples)
    return folder


@pytest.fixture
def run(studio, monkeypatch, capsys):
    """Runs a command line in `studio`. Any error but an exit would be a traceback, and fails."""
    monkeypatch.chdir(studio)

    def run(words, *more):
        monkeypatch.setattr(sys, "argv", ["recognizer", *words.split(), *map(str, more)])
        with pytest.raises(SystemExit) as caught:
            main()
        code, (out, err) = caught.value.code, capsys.readouterr()
        return Result(1, out, f"{err}{code}\n") if isinstance(code, str) else Result(code, out, err)

    return run

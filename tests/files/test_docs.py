"""Runs the examples of docs/files.md."""

import re
from pathlib import Path

from tests.files.test_commands import run
from tests.files.writers import WRITERS, movement

PAGE = (Path(__file__).parents[2] / "docs" / "files.md").read_text(encoding="utf-8")


def test_the_examples_work(tmp_path, monkeypatch, capsys):
    blocks = dict(re.findall(r"(?s)```(\w+)\n(.*?)```", PAGE))
    monkeypatch.chdir(tmp_path)
    for name in ("visit.csv", "clips/clap1.csv", "clips/idle.csv"):
        WRITERS["csv"](name, movement(rest=1))
    Path("labels.csv").write_text(blocks["csv"])
    for line in blocks["console"].splitlines():
        run(*line.split()[2:])
    exec(blocks["python"], {})
    assert "bob clap ()" in capsys.readouterr().out
    assert Path("visit.skel").exists()
    assert Path("copy.csv").read_text() == Path("visit.csv").read_text()

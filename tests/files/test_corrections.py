"""What `label` writes, corrected by a person, is what `train` and `evaluate` take."""

import csv
import io
import json
import time
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
from pympi.Elan import Eaf

from skeleton_drivers import STANDARD, Frame, InputError, Recording, SkelWriter, Span
from skeleton_drivers.files import read_examples, write_csv, write_labels
from skeleton_drivers.files.elan import write_elan
from tests.files.test_commands import run
from tests.files.writers import movement, table

# The one who comes first has the higher id, so the numbers in events are in the other order.
KICKER, WAVER = 72057594037928002, 72057594037928001
NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)


def pair(ids):
    kick, wave = movement(("kick",), rest=2), movement(("wave",), rest=2)
    beside = wave.joints + np.float32([1, 0, 0])
    return Recording.of_frames(
        Frame(at / 30, STANDARD, ids[:count], [kick.joints[at], beside[at]][:count])
        for at in range(min(len(kick), len(wave)))
        for count in [1 if at < 5 else 2]
    )


@pytest.fixture(autouse=True)
def _recordings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv("=a.csv", pair((KICKER, WAVER)))
    write_csv("in/b.csv", pair((2, 1)))


def rows_of(*files):
    return list(csv.DictReader(io.StringIO(run("label", *files, "--csv"))))


def saved(rows, path="out/labels.csv"):
    """As a spreadsheet with semicolons and decimal commas saves it."""
    Path(path).parent.mkdir(exist_ok=True)
    with Path(path).open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(
            row | {k: row[k].replace(".", ",") for k in ("start", "end")} for row in rows
        )
    return path


def meaning(examples):
    return {(e.body, span.label) for e in examples for span in e.spans}


def test_a_corrected_table_names_each_body_by_the_recordings_own_id():
    rows = rows_of("=a.csv", "in/b.csv")
    assert {row["body"] for row in rows} == {*"1234"}
    assert {row["source"] for row in rows} == {"'=a.csv", "in/b.csv"}
    assert f"id {KICKER}" in {row["body_id"] for row in rows}
    added = {"source": "in/b.csv", "body": "3", "label": "rest", "start": "0.2", "end": "1"}
    examples = read_examples(saved([*rows, added]))
    assert meaning(examples) == {
        (KICKER, "kick"),
        (WAVER, "wave"),
        (2, "kick"),
        (1, "wave"),
        (2, "rest"),
    }
    assert len(examples) == 4
    write_labels("again.csv", examples)
    assert meaning(read_examples("again.csv")) == meaning(examples)
    assert json.loads(run("evaluate", saved(rows), "--json", "--model", "everyday"))
    assert "person 1 (id 2)" in run("label", "in/b.csv")


def test_a_body_that_is_unclear_is_refused():
    first, second = rows_of("in/b.csv")
    without_ids = {key: value for key, value in first.items() if key != "body_id"}
    typed = {"file": "in/b.csv", "label": "kick", "start": "1", "end": "2"}
    for message, rows in {
        "line 3: .* change both columns": [first, second | {"body": first["body"]}],
        "line 2: give the body_id too": [without_ids],
        "line 2: .*no body with the id 7, only 1, 2": [typed | {"body": "7"}],
        "line 2: .*does not round": [typed | {"body": "7.20576E+16"}],
        "line 4: give the body too": [typed | {"body": body} for body in ("1", "2", "")],
    }.items():
        with pytest.raises(InputError, match=message):
            read_examples(saved(rows, "labels.csv"))


def test_a_labels_file_names_the_body_and_its_person():
    Path("labels.csv").write_text(
        "file,label,body,person\nin/b.csv,kick,2,ann\nin/b.csv,wave,1,bob\n"
    )
    found = [(e.label, e.body, e.person) for e in read_examples("labels.csv")]
    assert found == [("kick", 2, "ann"), ("wave", 1, "bob")]


def test_the_clock_is_given_where_the_recording_knows_it():
    take = movement(rest=2)
    Path("unix.csv").write_text(table(take, per_second=1000, origin=int(NOON.timestamp() * 1000)))
    header, *lines = table(take).splitlines()
    dated = [
        f"2024-05-01T14:00:{t:07.4f}+02:00,{r.partition(',')[2]}"
        for t, r in zip(take.times, lines, strict=True)
    ]
    Path("dated.csv").write_text("\n".join([header, *dated]))
    run("convert", "unix.csv", "-o", "unix.skel")
    run("convert", "in/b.csv", "-o", "b.skel")
    before = time.time()
    with SkelWriter("live.skel") as writer:
        for frame in take:
            writer.write(replace(frame, time=frame.time + 500))
    *old, live = (
        datetime.fromisoformat(row["clock"]).timestamp() - float(row["start"])
        for row in rows_of("unix.csv", "dated.csv", "unix.skel", "live.skel")
    )
    assert old == pytest.approx([NOON.timestamp()] * 3, abs=0.002)
    assert before - 0.002 <= live <= time.time()
    assert {row["clock"] for row in rows_of("in/b.csv", "b.skel")} == {""}


def test_an_elan_file_goes_out_and_comes_back_corrected():
    run("label", "=a.csv", "--eaf", "out/a.eaf")
    by_table = read_examples(saved(rows_of("=a.csv"), "labels.csv"))
    assert {(e.body, e.spans) for e in read_examples("out")} == {
        (e.body, e.spans) for e in by_table
    }
    document = Eaf("out/a.eaf")
    document.add_annotation(f"body {WAVER}", 200, 900, "grüßen <&>")
    document.add_tier("notes")
    document.add_annotation("notes", 0, 100, "the door opens")
    document.to_file("out/b.eaf")
    assert meaning(read_examples("out/b.eaf")) == meaning(by_table) | {(WAVER, "grüßen <&>")}
    with pytest.raises(InputError, match="--overwrite"):
        run("label", "=a.csv", "--eaf", "out/b.eaf")
    with pytest.raises(InputError, match="one recording"):
        run("label", "=a.csv", "in/b.csv", "--eaf", "c.eaf")


def test_overlapping_spans_get_tiers_of_their_own():
    spans = Span("wave", 0, 2), Span("kick", 1, 3), Span("clap", 2, 3)
    write_elan(Path("b.eaf"), Path("in/b.csv"), [(1, span) for span in spans])
    assert list(Eaf("b.eaf").get_tier_names()) == ["body 1", "body 1 (2)"]
    assert read_examples("b.eaf")[0].spans == spans


def test_somebodys_own_elan_file_goes_with_the_recording_of_its_name():
    document = Eaf()
    document.add_tier("gestures", part="ann")
    document.add_annotation("gestures", 500, 1500, "wave")
    for name in "in/b.eaf", "in/c.eaf":
        document.to_file(name)
    (example,) = read_examples("in/b.eaf")
    assert (example.spans, example.person) == ((Span("wave", 0.5, 1.5),), "ann")
    with pytest.raises(InputError, match=r"put c\.skel beside it"):
        read_examples("in/c.eaf")
    Path("in/b.eaf").write_text("<ANNOTATION_DOCUMENT>")
    with pytest.raises(InputError, match="not a whole ELAN file"):
        read_examples("in/b.eaf")

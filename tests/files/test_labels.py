import re
from dataclasses import replace

import pytest

from skeleton_drivers import Example, InputError, Span
from skeleton_drivers.files import read_examples, read_recording, write_csv, write_labels
from tests.files.writers import movement

HEADER = "file,label,start,end,person\n"
CLEAN = HEADER + "in/a.csv,wave,0.5,1.25,7\nb.csv,none,,,\nin/a.csv,grüßen,1.25,2,7\n"
MEANING = [
    ("a.csv", None, (Span("wave", 0.5, 1.25), Span("grüßen", 1.25, 2)), "7"),
    ("b.csv", "none", (), None),
]


def meaning(examples):
    return [(e.recording.source[-5:], e.label, e.spans, e.person) for e in examples]


@pytest.fixture
def read(tmp_path):
    for name in ("in/a.csv", "b.csv"):
        write_csv(tmp_path / name, movement(rest=1))

    def read(text):
        (tmp_path / "labels.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_examples(tmp_path / "labels.csv")

    return read


SAME = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n").replace("/", "\\"),
    "german excel": re.sub(r"(\d)\.", r"\1,", CLEAN.replace(",", ";")),
    "tabs": CLEAN.replace(",", "\t"),
    "title and empty rows": "My study\n\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
    "comments": CLEAN + "# to do: the rest\n",
    "spaces": CLEAN.replace(",", " , ").replace("wave", "wave\xa0"),
    "other headings": CLEAN.replace(HEADER, "File Name,Action,Start (s),End (s),Subject,Notes\n"),
    "letter case in names": CLEAN.replace("in/a.csv", "In/A.CSV"),
    "short rows": CLEAN.replace("none,,,", "None"),
    "minutes": CLEAN.replace("1.25", "0:01.25").replace("0.5", "00:00:00.500"),
    "decomposed accents": CLEAN.replace("ü", "u\u0308"),
    "a row twice, spelled otherwise": CLEAN + "./in/../in/a.csv,WAVE,0.5,1.25,07\n",
}


@pytest.mark.parametrize("name", SAME)
def test_the_way_it_was_typed_makes_no_difference(name, read):
    assert meaning(read(SAME[name])) == MEANING


BAD = {
    "no header": "a.csv,wave\n",
    "names no recordings": HEADER,
    "not UTF-8": CLEAN.encode("cp1252"),
    "line 1: spans need": "file,label,start_frame,end_frame\nb.csv,wave,3,40\n",
    "line 1: spans need the columns": "file,label,start,duration\nb.csv,wave,1,1\n",
    "line 5: .*gone.csv: ": CLEAN + "gone.csv,wave,,,\n",
    "line 5: the label is empty": CLEAN + "b.csv,,,,\n",
    "line 5: the file is empty": CLEAN + ",wave,1,2,\n",
    "line 5: .*'/'": CLEAN + "b.csv,sit/stand,,,\n",
    "line 5: expected the end in seconds": CLEAN + "in/a.csv,wave,1,,\n",
    "line 5: expected the start .* not '-1'": CLEAN + "in/a.csv,wave,-1,2,\n",
    "line 5: the end, 1, is not after": CLEAN + "in/a.csv,wave,2,1,\n",
    "line 5: 30 to 60 is not within a.csv": CLEAN + "in/a.csv,wave,30,60,\n",
    "line 5: 1 to 60 is not within": CLEAN + "in/a.csv,wave,1,60,\n",
    "line 5: there are more cells": CLEAN + "in/a.csv,wave,0,5,1,5,7\n",
    "line 5: b.csv is on line 3 too": CLEAN + "b.csv,wave,,,\n",
    "line 5: a.csv is on line 2 too": CLEAN + "in/a.csv,wave,,,\n",
    "line 5: a.csv shows '7', not '8'": CLEAN + "in/a.csv,wave,2,3,8\n",
}


@pytest.mark.parametrize("message", BAD)
def test_a_fault_is_named_with_its_line(message, read):
    with pytest.raises(InputError, match=rf"labels\.csv.*{message}"):
        read(BAD[message])


def test_an_end_that_was_rounded_up_is_the_recordings_end(read):
    length = movement(rest=1).times[-1]
    assert read(f"{HEADER}b.csv,wave,1,{length + 0.5}\n")[0].spans == (Span("wave", 1, length),)


def test_a_recording_of_nobody_is_refused(read, tmp_path):
    write_csv(tmp_path / "b.csv", replace(movement(), joints=movement().joints * 0))
    with pytest.raises(InputError, match=r"line 3: .*b\.csv shows nobody"):
        read(CLEAN)


def test_written_labels_read_back_and_start_no_formula(read, tmp_path):
    clip = read_recording(tmp_path / "b.csv")
    examples = [read(CLEAN)[0], Example(clip, "=1+1", person='@Smith, "Jo"')]
    write_labels(tmp_path / "out" / "labels.csv", examples)
    assert "../b.csv,'=1+1,,,\"'@Smith" in (tmp_path / "out" / "labels.csv").read_text("utf-8")
    assert meaning(read_examples(tmp_path / "out")) == meaning(examples)


def test_each_subfolder_is_a_label(tmp_path):
    for name in ("wave/1.csv", "wave/day 2/2.CSV", "None/3.csv", ".git/4.csv"):
        write_csv(tmp_path / name, movement())
    for name in ("wave/Thumbs.db", "wave/._1.csv", "wave/README.txt", "notes.txt"):
        (tmp_path / name).write_text("not a recording")
    assert sorted(example.label for example in read_examples(tmp_path)) == ["none", "wave", "wave"]
    (tmp_path / "clap").mkdir()
    with pytest.raises(InputError, match="'clap' has no examples"):
        read_examples(tmp_path)


def test_an_empty_folder_says_what_was_expected(tmp_path):
    with pytest.raises(InputError, match="a subfolder of clips for each label"):
        read_examples(tmp_path)


def test_no_take_is_passed_over_for_its_name(tmp_path):
    for name in "notes_1.csv", "take":
        write_csv(tmp_path / "wave" / name, movement())
    assert len(read_examples(tmp_path)) == 2


def test_a_subfolder_that_the_labels_file_never_names_is_pointed_out(tmp_path):
    for name in "a.csv", "circle/1.csv":
        write_csv(tmp_path / name, movement())
    (tmp_path / "labels.csv").write_text("file,label\na.csv,wave\n")
    with pytest.raises(InputError, match=r"names no file in .*circle"):
        read_examples(tmp_path)
    assert len(read_examples(tmp_path / "labels.csv")) == 1

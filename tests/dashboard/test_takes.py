from dataclasses import replace

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from recognizer.service.errors import ConflictError
from recognizer.service.teaching import takes as module
from recognizer.service.teaching.takes import Takes
from skeleton_drivers import InputError, Span
from skeleton_drivers.files import read_examples
from tests.service.scripted import frames, recording

FRAMES = list(frames(".ll."))


@pytest.fixture
def takes(tmp_path):
    takes = Takes(tmp_path / "takes")
    takes.add("wave", FRAMES)
    takes.add("none", FRAMES)
    return takes


@given(st.text(min_size=1, max_size=12))
@example("=1+1")
@example("'=a")
@example('<img src="x">; a,b')
@example("#1")
@example("NONE")
def test_any_label_that_is_accepted_comes_back_the_same_after_a_restart(tmp_path_factory, text):
    takes = Takes(tmp_path_factory.mktemp("takes"))
    try:
        label = takes.spelling(text, ())
    except InputError:
        assume(False)
    takes.add(label, FRAMES[:2])
    assert [take.label for take in Takes(takes.folder).listing()] == [label]


def test_a_label_is_spelled_like_a_known_one(takes):
    asked = " Wave ", "None", "CLAP", "Other"
    spelled = [takes.spelling(label, ["clap"]) for label in asked]
    assert spelled == ["wave", "none", "clap", "Other"]


@pytest.mark.parametrize(("name", "label"), [("take-1.skel", "wave"), ("take-2.skel", "none")])
def test_a_trim_changes_no_recording_and_can_be_undone(takes, name, label):
    before = {path: path.read_bytes() for path in takes.folder.iterdir()}
    take = takes.trim(name, 0.5, 1.5)
    assert take in Takes(takes.folder).listing()
    (trimmed,) = [each for each in read_examples(takes.folder) if each.spans]
    assert trimmed.spans[:2] == (Span("?", 0, 0.5), Span(label, 0.5, 1.5))
    assert trimmed.spans[2].label == "?"
    takes.trim(name, 0, take.seconds)
    assert {path: path.read_bytes() for path in takes.folder.iterdir()} == before


@pytest.mark.parametrize("bounds", [(1, 1.1), (1.5, 0.5), (0, 9)])
def test_a_trim_must_keep_something_of_the_take(takes, bounds):
    with pytest.raises(InputError, match=r"keep at least 0\.3 s"):
        takes.trim("take-1.skel", *bounds)


def test_a_trimmed_take_is_trained_on_as_a_cut_clip(takes):
    takes.trim("take-1.skel", 0.5, 1.5)
    clip = takes.examples()[0]
    assert (clip.label, clip.spans, clip.recording.seconds) == ("wave", (), pytest.approx(1))


def test_a_gesture_is_renamed_with_its_trims_and_removed_with_its_files(takes):
    trimmed = takes.trim("take-1.skel", 0.5, 1.5)
    takes.rename("wave", "hello")
    assert Takes(takes.folder).listing()[0] == trimmed.model_copy(update={"label": "hello"})
    takes.remove("hello")
    assert sorted(path.name for path in takes.folder.iterdir()) == ["labels.csv", "take-2.skel"]


def test_deleting_every_take_leaves_an_empty_folder(takes):
    for take in takes.listing():
        takes.delete(take.name)
    assert list(takes.folder.iterdir()) == []
    assert Takes(takes.folder).listing() == []


def test_edits_by_hand_are_seen_and_kept_and_no_file_outside_is_deleted(takes, tmp_path):
    recording(tmp_path / "mine.skel", "lrlr")
    with (takes.folder / "labels.csv").open("a") as labels:
        labels.write("../mine.skel,left,0,0.5,ann\n../mine.skel,right,0.5,1,ann\n")
    takes.add("wave", FRAMES)
    mine = read_examples(takes.folder)[2]
    assert (mine.person, len(mine.spans)) == ("ann", 2)
    with pytest.raises(ConflictError, match="several spans"):
        takes.trim("../mine.skel", 0, 1)
    takes.delete("../mine.skel")
    assert (tmp_path / "mine.skel").exists()
    assert len(takes.listing()) == 3


def test_a_damaged_labels_file_is_named_and_never_overwritten(takes):
    labels = takes.folder / "labels.csv"
    labels.write_text("file,label\ngone.skel,\n")
    with pytest.raises(InputError, match=r"labels\.csv, line 2"):
        takes.add("wave", FRAMES)
    assert "gone.skel" in labels.read_text()


@pytest.mark.parametrize("remains", [None, b"junk"])
def test_a_take_that_cannot_be_read_is_left_out_until_its_file_is_back(takes, remains):
    trimmed = takes.trim("take-2.skel", 0.5, 1.5)
    path = takes.folder / trimmed.name
    whole = path.read_bytes()
    path.write_bytes(remains) if remains else path.unlink()
    takes = Takes(takes.folder)
    assert takes.add("wave", FRAMES) == "take-3.skel"
    assert [each.recording.source for each in takes.examples()] == ["take-1.skel", "take-3.skel"]
    assert ["take-2.skel is left out" in problem for problem in takes.problems()] == [True]
    path.write_bytes(whole)
    assert (takes.listing()[1], takes.problems()) == (trimmed, [])


@pytest.mark.parametrize("text", ["", "file,label,start,end,person\r\n"])
def test_a_labels_file_with_no_rows_is_an_empty_list(takes, text):
    (takes.folder / "labels.csv").write_text(text)
    assert takes.listing() == []
    assert [takes.add("wave", FRAMES)] == [take.name for take in takes.listing()]


def test_a_take_that_breaks_off_while_it_is_written_leaves_nothing(takes):
    before = sorted(takes.folder.iterdir())
    with pytest.raises(InputError):
        takes.add("wave", [*FRAMES, replace(FRAMES[0], time=-1)])
    assert sorted(takes.folder.iterdir()) == before
    assert len(read_examples(takes.folder)) == 2


def test_a_file_that_the_labels_do_not_name_is_not_overwritten(takes):
    (takes.folder / "take-3.skel").write_text("left by a kill")
    assert takes.add("wave", FRAMES) == "take-4.skel"


def test_the_folder_has_limits(takes):
    takes.check_room(module.MAX_TAKES - 2, 1)
    for wanted in (module.MAX_TAKES - 1, 1), (30, 3600):
        with pytest.raises(ConflictError, match="500 takes and 3600 s"):
            takes.check_room(*wanted)

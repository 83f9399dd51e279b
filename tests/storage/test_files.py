import errno
import os
from dataclasses import replace

import pytest

from recognizer import load_model, save_model
from recognizer.storage import write_whole
from skeleton_drivers import InputError


@pytest.fixture
def folder(everyday, tmp_path, monkeypatch):
    """The working directory, with the model `mine` in it."""
    monkeypatch.chdir(tmp_path)
    save_model(replace(everyday, about={"mine": True}), "mine.safetensors")
    return tmp_path


def test_a_model_is_found_by_path_or_name(folder, monkeypatch):
    for given in "mine", "mine.safetensors", folder / "mine.safetensors":
        assert load_model(given).name == "mine"
    (folder / "everyday").mkdir()
    assert load_model().name == load_model("everyday").name == "everyday"
    monkeypatch.chdir("everyday")
    assert load_model("mine", folder).about == {"mine": True}


def test_a_file_never_stands_in_for_a_shipped_model(folder, caplog):
    (folder / "mine.safetensors").rename("everyday.safetensors")
    assert "mine" not in load_model().about | load_model("everyday", folder).about
    assert "everyday.safetensors, give its path" in caplog.text
    assert (
        "mine" in load_model("./everyday").about.keys() & load_model("everyday.safetensors").about
    )


def test_a_missing_model_is_told_with_those_that_there_are(folder):
    with pytest.raises(InputError, match=r"no model 'mien'.*everyday, mine"):
        load_model("mien", folder)


def test_a_model_that_could_not_be_loaded_is_not_saved(everyday, folder):
    with pytest.raises(InputError, match="one threshold each"):
        save_model(replace(everyday, thresholds=(0.5,)), "mine.safetensors")
    assert load_model("mine").about == {"mine": True}


def test_a_full_disk_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_whole(tmp_path / "a", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space left") as caught:
        write_whole(tmp_path / "a", b"new")
    assert caught.value.filename == str(tmp_path / "a")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_failure_names_the_file_that_was_asked_for(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OSError, match="wanted"):
        write_whole(tmp_path / "file" / "wanted", b"")

"""Daemons side by side on one models folder."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from recognizer import load_model
from recognizer.service.errors import ConflictError
from recognizer.service.state.model_store import ModelFile, ModelStore
from recognizer.service.state.saved import Owner, SavedState
from recognizer.service.teaching.takes import Takes
from recognizer.storage import model_to_bytes
from tests.service import scripted
from tests.service.rig import Puppet, restarted

TRAINED, UPLOADED = (model_to_bytes(scripted.model(labels=(x, "b"))) for x in ("trained", "put"))


def state(folder, port, source="kinect2"):
    owner = Owner(http=f"localhost:{port}", publish=f"tcp://localhost:{port + 1}", sources=[source])
    return closing(SavedState(folder, owner))


@pytest.mark.parametrize("order", [("hall", "yard"), ("yard", "hall")])
def test_each_daemon_comes_back_with_its_own_choices(serve, order):
    hall, yard = serve(Puppet("hall")), serve(Puppet("yard"))
    hall.http.put("/model", json={"name": "second"})
    yard.http.put("/sensitivity", json={"sensitivity": 0.9})
    hall.stop()
    yard.stop()
    back = {name: restarted(serve, name, model=None) for name in order}
    told = {name: (active["name"], active["sensitivity"]) for name, active in back.items()}
    assert told == {"hall": ("second", 0.5), "yard": ("everyday", 0.9)}


def test_addresses_tell_apart_two_daemons_of_one_sensor(tmp_path):
    with state(tmp_path, 8000) as first, state(tmp_path, 9000):
        first.keep_sensitivity(0.7)
    for port, source, expected in (
        (9000, "kinect2", None),
        (7000, "azure", None),
        (8000, "kinect2", 0.7),
    ):
        with state(tmp_path, port, source) as again:
            assert again.sensitivity() == expected


@pytest.mark.parametrize(("port", "source"), [(9000, "kinect2"), (8000, "azure")])
def test_a_lone_daemon_keeps_its_choices_on_another_port_or_sensor(tmp_path, port, source):
    with state(tmp_path, 8000) as saved:
        saved.keep_sensitivity(0.7)
    with state(tmp_path, port, source) as saved:
        assert saved.sensitivity() == 0.7


def test_choices_with_no_owner_go_to_the_first_daemon(models):
    (models / "active-sensitivity").write_text("0.7")
    with state(models, 8000) as first, state(models, 9000) as second:
        second.keep_model(ModelFile(scripted.model(), TRAINED))
        assert (first.sensitivity(), first.model(), second.sensitivity()) == (0.7, None, None)


def test_takes_that_are_saved_at_once_are_all_kept(tmp_path):
    frames = list(scripted.frames("l"))
    daemons = {label: Takes(tmp_path / "takes") for label in "ab"}
    with ThreadPoolExecutor(4) as pool:
        saved = list(pool.map(lambda label: (daemons[label].add(label, frames), label), "ab" * 8))
    assert len(dict(saved)) == 16
    assert {take.name: take.label for take in daemons["a"].listing()} == dict(saved)


def test_a_name_in_training_is_kept_from_other_trainings_and_uploads(models):
    one, other = ModelStore(models), ModelStore(models)
    with (
        closing(one.reserve(None, "first")) as mine,
        closing(other.reserve(None, "first")) as theirs,
    ):
        assert (mine.name, theirs.name) == ("taught-1", "taught-2")
        with pytest.raises(ConflictError, match="being trained"):
            other.store("taught-1", UPLOADED)
        with pytest.raises(ConflictError, match="already"):
            other.reserve("Taught-1", "first")
        assert one.store_new(mine, TRAINED) == "taught-1"
    assert other.store("taught-2", UPLOADED).labels[0] == "put"


def test_a_training_spares_a_file_that_took_its_name(models):
    store = ModelStore(models)
    with closing(store.reserve("mine", "first")) as reserved:
        (models / "mine.safetensors").write_bytes(UPLOADED)
        assert store.store_new(reserved, TRAINED) == "mine-2"
    assert [load_model(name, models).labels[0] for name in ("mine", "mine-2")] == ["put", "trained"]

import os
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognizer.service.state.model_store import check_name
from recognizer.storage import MAX_MODEL_BYTES, SHIPPED, model_to_bytes
from skeleton_drivers import InputError
from tests.service import scripted
from tests.service.rig import PATIENCE, Puppet, restarted, until

NEW = model_to_bytes(scripted.model(labels=("<b>hail<b>", "hello")))


def own(served):
    return {each["name"]: each for each in served.http.get("/models").json() if not each["shipped"]}


def test_upload_list_download_and_delete(serve, puppet):
    served = serve(puppet)
    stored = served.http.put("/models/mé 1.safetensors", content=NEW, headers={"content-type": "x"})
    assert stored.json()["labels"] == ["<b>hail<b>", "hello"]
    assert {name: each["active"] for name, each in own(served).items()} == {
        "first": True,
        "mé 1": False,
        "second": False,
    }
    assert served.http.get("/models/mé 1").content == NEW
    assert served.http.delete("/models/mé 1").status_code == 204
    assert served.http.delete("/models/mé 1").status_code == 404
    assert served.http.delete("/models/first").status_code == 409
    assert served.http.put(f"/models/{next(iter(SHIPPED))}", content=NEW).status_code == 409
    assert list(own(served)) == ["first", "second"]


@pytest.mark.parametrize("content", [b"", b"junk", NEW[:-9]], ids=["empty", "junk", "cut"])
def test_a_bad_model_is_refused_with_the_reason_and_the_old_one_goes_on(
    serve, puppet, models, content
):
    served = serve(puppet)
    before = served.http.get("/models/second").content
    (models / "bad.safetensors").write_bytes(content)
    for refusal in (
        served.http.put("/models/second", content=content),
        served.http.put("/model", json={"name": "bad"}),
    ):
        assert refusal.status_code == 422
        assert "is not a usable model" in refusal.json()["detail"]
    assert "not a usable model" in own(served)["bad"]["error"]
    assert served.http.get("/models/second").content == before
    assert served.http.post("/model/rollback").status_code == 409
    puppet.play("l")
    assert until(lambda: served.http.get("/events").json())[0]["model"] == "first"


@pytest.mark.parametrize("name", ["../outside", "..\\outside", "C:outside", "nul", ".x", "a\0", ""])
def test_no_name_reaches_outside_the_folder(serve, puppet, models, name):
    (models.parent / "outside.safetensors").write_bytes(NEW)
    served = serve(puppet)
    assert served.http.put("/model", json={"name": name}).status_code == 422
    path = "/models/" + "".join(f"%{byte:02x}" for byte in name.encode())
    for method in "GET", "PUT", "DELETE":
        assert not served.http.request(method, path, content=NEW).is_success
    assert len(list(models.parent.rglob("*.safetensors"))) == 3


@given(st.text(st.sampled_from("a./\\: \n\0é"), max_size=5))
def test_an_accepted_name_is_one_visible_file(name):
    try:
        check_name(name)
    except InputError:
        assert not name.isalpha()
    else:
        assert not set(name) & set("/\\:\n\0")
        assert name == name.strip(". ")


def test_a_body_past_the_limit_is_refused_before_it_is_sent(serve, puppet):
    served = serve(puppet)
    with socket.create_connection(served.daemon.http, PATIENCE) as connection:
        head = (
            f"PUT /models/big HTTP/1.1\r\nHost: localhost\r\nContent-Length: {MAX_MODEL_BYTES + 1}"
        )
        connection.sendall(head.encode() + b"\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 413"
    unannounced = served.http.put("/model", content=iter([b" " * 40_000] * 2))
    assert "65536 bytes at most" in unannounced.json()["detail"]


def test_sensitivity_changes_what_fires_while_the_daemon_runs(serve, puppet):
    served = serve(puppet)
    assert served.http.put("/sensitivity", json={"sensitivity": 0}).is_success
    assert served.http.get("/model").json()["thresholds"]["left"] > scripted.RAISED_SCORE
    puppet.play("l..")
    until(lambda: served.source()["frames"] == 45)
    assert served.http.put("/sensitivity", json={"sensitivity": 0.5}).is_success
    puppet.play("r")
    assert until(lambda: served.http.get("/events").json())[0]["label"] == "right"


@pytest.mark.parametrize(
    "body",
    [
        b'{"sensitivity": 2}',
        b'{"sensitivity": NaN}',
        b'{"sensitivty": 1}',
        b'{"sensitivity": 1, "\\ud800": 1}',
        b"\xff",
        b"[" * 20_000,
    ],
    ids=range(6),
)
def test_a_bad_request_is_refused_in_words(serve, puppet, body):
    served = serve(puppet)
    refusal = served.http.put("/sensitivity", content=body)
    assert refusal.status_code in (400, 422)
    assert isinstance(refusal.json()["detail"], str)
    assert served.http.get("/sensitivity").json() == {"sensitivity": 0.5}


def test_a_restart_comes_back_as_it_was_unless_told_otherwise(serve, models):
    served = serve(Puppet())
    served.http.put("/model", json={"name": "second"})
    served.http.put("/sensitivity", json={"sensitivity": 0.7})
    served.http.put("/models/second", content=NEW)
    served.stop()
    active = restarted(serve, model=None)
    assert (active["name"], active["labels"][0], active["sensitivity"]) == ("second", "port", 0.7)
    active = restarted(serve, model="first", sensitivity=0.0)
    assert (active["name"], active["sensitivity"]) == ("first", 0)

    (models / "active-model").write_bytes(b"junk")
    with pytest.raises(InputError, match="active-model is damaged"):
        serve(Puppet(), model=None)


def test_swaps_from_several_clients_leave_the_remembered_model_active(serve, puppet):
    served = serve(puppet)
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(
            lambda name: served.http.put("/model", json={"name": name}), ["first", "second"] * 10
        )
    assert all(answer.is_success for answer in answers)
    name = served.http.get("/status").json()["model"]
    served.stop()
    assert restarted(serve, model=None)["name"] == name


@pytest.mark.parametrize("name", ["नमस्ते", "می\u200cخواهم", "x.safetensors.safetensors"])
def test_an_uploaded_model_can_be_used_by_the_name_that_is_listed(serve, puppet, name):
    served = serve(puppet)
    listed = served.http.put(f"/models/{name}", content=NEW).json()["name"]
    assert listed == name.partition(".")[0]
    assert served.http.put("/model", json={"name": listed}).json()["name"] == listed


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
def test_every_file_put_into_the_folder_can_be_used_and_none_hides_a_shipped_one(
    serve, puppet, models
):
    for name in "x.safetensors", "mine (1)", "caf\udce9", "everyday":
        (models / f"{name}.safetensors").write_bytes(NEW)
    served = serve(puppet)
    for name in "x.safetensors", "mine (1)", "caf?", "everyday.safetensors":
        assert name in own(served)
        active = served.http.put("/model", json={"name": name}).json()
        assert (active["name"], active["labels"][1]) == (name, "hello")
        assert served.http.get(f"/models/{quote(name)}").content == NEW
    assert "wave" in served.http.put("/model", json={"name": "everyday"}).json()["labels"]


def test_a_start_clears_away_what_a_kill_left_half_written(serve, puppet, models):
    drafts = [folder / f".{'0' * 32}.partial" for folder in (models, models / "takes")]
    (models / "takes").mkdir()
    for path in *drafts, models / "notes.partial":
        path.write_bytes(NEW[:99])
        os.utime(path, (0, time.time() - 5))
    serve(puppet)
    assert [path.name for path in models.rglob("*.partial")] == ["notes.partial"]


def test_a_replaced_file_is_not_listed_as_the_running_model_even_after_a_restart(serve, models):
    served = serve(Puppet())
    served.http.put("/model", json={"name": "second"})
    served.http.put("/models/second", content=(models / "first.safetensors").read_bytes())
    served.stop()
    served = serve(Puppet(), model=None)
    listed = [each for each in served.http.get("/models").json() if each["name"] == "second"]
    assert [(each["labels"], each["active"], each["stored"]) for each in listed] == [
        (served.http.get("/model").json()["labels"], True, False),
        (["left", "right"], False, True),
    ]
    chosen = served.http.put("/model", json={"name": "second"}).json()
    assert chosen["labels"] == ["left", "right"]

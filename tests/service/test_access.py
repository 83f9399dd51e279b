import json
import re

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from recognizer import subscribe
from skeleton_drivers import InputError
from skeleton_drivers.security import Security, make_keys
from tests.service.rig import cli, until

TOKEN = "correct horse"


def handshake(served, path, **how):
    try:
        with connect(served.ws + path, proxy=None, **how):
            return 101
    except InvalidStatus as refusal:
        return refusal.response.status_code


def test_only_known_hosts_are_answered(serve, puppet):
    served = serve(puppet, allow_hosts=["Hall.example"])
    for host in "localhost:1", "[::1]:8000", "127.0.0.1", "hall.EXAMPLE:80":
        assert served.http.get("/status", headers={"host": host}).status_code == 200
    for host in "other.example", "localhost.other.example", "[", "", "other.example@localhost":
        assert served.http.get("/healthz", headers={"host": host}).status_code == 400


@pytest.mark.parametrize("origin", ["http://other.example", "null", "http://127.0.0.1:1"])
def test_a_foreign_page_can_neither_steer_nor_watch(serve, puppet, origin):
    served = serve(puppet)
    served.http.put("/model", json={"name": "second"}, headers={"origin": served.url})
    assert served.http.post("/model/rollback", headers={"origin": origin}).status_code == 403
    assert served.http.get("/model").json()["name"] == "second"
    for path in "/events", "/live":
        assert handshake(served, path, origin=origin) == 403
        assert handshake(served, path, origin=served.url) == 101


def test_an_allowed_page_may_call_the_api(serve, puppet):
    origin = "http://localhost:3000"
    served = serve(puppet, allow_origins=[origin + "/"], token=TOKEN)
    asking = {"origin": origin, "access-control-request-method": "PUT", "authorization": ""}
    answer = served.http.options("/model", headers=asking)
    assert answer.headers["access-control-allow-origin"] == origin
    assert handshake(served, "/events?token=correct%20horse", origin=origin) == 101


def test_a_token_guards_every_route_but_the_health_check(serve, puppet):
    served = serve(puppet, token=TOKEN)
    for path, methods in served.http.get("/openapi.json").json()["paths"].items():
        for method in methods:
            for given in "", "Bearer wrong", TOKEN, "Bearer é".encode():
                answer = served.http.request(method, path, headers={"authorization": given})
                assert answer.status_code == (200 if path == "/healthz" else 401)
    assert served.http.get("/status").status_code == 200
    assert handshake(served, "/live") == handshake(served, "/events?token=wrong") == 401


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"http": "0.0.0.0:0"}, "needs a token"), ({"publish": "tcp://*:0"}, "needs --keys")],
)
def test_nothing_listens_beyond_loopback_unguarded(serve, puppet, settings, cause):
    with pytest.raises(InputError, match=cause):
        serve(puppet, **settings)


def test_with_keys_only_their_holder_gets_events(serve, puppet, tmp_path):
    keys, strange = tmp_path / "keys", tmp_path / "strange"
    assert cli("keys", keys).stdout.count(".key") == 4
    make_keys(strange)
    (strange / "server.key").write_bytes((keys / "server.key").read_bytes())
    served = serve(puppet, security=Security(keys))
    others = [subscribe(served.publish, keys=each, timeout=0.2) for each in (strange, None)]
    holder = subscribe(served.publish, "action/", keys=keys)
    until(lambda: served.daemon.publisher.subscriptions)
    puppet.play("l")
    assert next(holder).label == "left"
    assert [list(other) for other in others] == [[], []]


def test_the_docs_page_loads_nothing_from_elsewhere(serve, puppet):
    served = serve(puppet, token=TOKEN)
    with httpx.Client(base_url=served.url, trust_env=False) as browser:
        page = browser.get("/docs")
        links = re.findall(r'(?:src|href)="([^"]+)"', page.text)
        assert links
        assert all(link.startswith("/") and browser.get(link).is_success for link in links)
    assert page.headers["x-frame-options"] == "DENY"
    assert TOKEN not in json.dumps(served.http.get("/status").json())

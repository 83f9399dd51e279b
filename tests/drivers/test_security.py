import shutil
import sys
from contextlib import closing

import pytest
import zmq

from skeleton_drivers import InputError, open_source
from skeleton_drivers.security import Endpoint, Security, is_loopback, make_keys
from skeleton_drivers.sensors.sender import Sender
from tests.drivers.support import ANY_PORT, TIMEOUT, frame_at


@pytest.fixture
def keys(tmp_path):
    make_keys(tmp_path / "keys")
    return tmp_path / "keys"


@pytest.fixture
def attached(monkeypatch):
    """Notes the addresses that sockets are given, and lets none be bound or connected."""
    addresses = []
    for method in ("bind", "connect"):
        monkeypatch.setattr(zmq.Socket, method, lambda _, address: addresses.append(address))
    return addresses


@pytest.mark.parametrize("host", ["127.0.0.1", "127.8.9.1", "::1", "[::1]", "LocalHost"])
def test_loopback(host):
    assert is_loopback(host)


@pytest.mark.parametrize("host", ["*", "0.0.0.0", "::", "", "127.0.0.1.example", "192.0.2.1", "lo"])
def test_not_loopback(host):
    assert not is_loopback(host)


@pytest.mark.parametrize("open_it", [open_source, Sender])
@pytest.mark.parametrize("address", ["tcp://*:5555", "tcp://192.0.2.1:5555", "tcp://[::]:5555"])
def test_beyond_loopback_needs_keys_or_insecure(attached, open_it, address):
    with pytest.raises(InputError, match=r"needs --keys .* or --insecure"):
        open_it(address)
    assert attached == []
    open_it(address, security=Security(insecure=True)).close()
    assert attached == [address]


def test_keys_allow_any_address(attached, keys):
    Sender("tcp://192.0.2.1:5555", Security(keys)).close()
    assert attached == ["tcp://192.0.2.1:5555"]


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1:5555",
        "tcp://127.0.0.1",
        "tcp://127.0.0.1:70000",
        "ipc://frames",
        "tcp://127.0.0.1:1;192.0.2.1:5555",
        "tcp://192.0.2.1@127.0.0.1:5555",
        "tcp://127.0.0.1:5555/frames",
    ],
)
def test_a_malformed_address_gets_an_example(attached, address):
    with pytest.raises(InputError, match=r"like tcp://127\.0\.0\.1:5555"):
        Sender(address)
    assert attached == []


def test_a_sender_needs_only_its_own_secret_and_the_servers_public_key(keys, tmp_path):
    make_keys(keys, "kitchen")
    (laptop := tmp_path / "laptop").mkdir()
    shutil.move(keys / "kitchen.key_secret", laptop)
    shutil.copy(keys / "server.key", laptop)
    with (
        closing(open_source("tcp://localhost:0", security=Security(keys))) as source,
        Sender(source.address, Security(laptop)) as sender,
    ):
        assert sender.wait(TIMEOUT)
        sender.send(frame_at(0, (8,)))
        assert next(iter(source)).ids == (8,)


@pytest.mark.parametrize("has_keys", [True, False])
def test_a_client_without_an_allowed_key_never_gets_in(keys, tmp_path, has_keys):
    make_keys(other := tmp_path / "other")
    shutil.copy(keys / "server.key", other)
    with (
        Endpoint(zmq.ROUTER, Security(keys)) as server,
        Endpoint(zmq.DEALER, Security(other if has_keys else None)) as client,
    ):
        failed = zmq.EVENT_HANDSHAKE_FAILED_AUTH | zmq.EVENT_DISCONNECTED
        client.socket.linger = 0
        with server.socket.get_monitor_socket(failed | zmq.EVENT_HANDSHAKE_SUCCEEDED) as monitor:
            client.connect(server.bind(ANY_PORT))
            client.socket.send(b"frame")
            assert monitor.poll(TIMEOUT * 1000)
            assert int.from_bytes(monitor.recv_multipart()[0][:2], sys.byteorder) & failed
            server.socket.disable_monitor()
        assert not server.socket.poll(0)


def test_keys_are_private_and_never_replaced(keys):
    before = {path: path.read_bytes() for path in keys.iterdir()}
    with pytest.raises(InputError, match="already holds keys for 'client'"):
        make_keys(keys)
    assert [path.name for path in make_keys(keys, "hall")] == ["hall.key", "hall.key_secret"]
    assert all(path.read_bytes() == data for path, data in before.items())
    if sys.platform != "win32":
        assert {path.stat().st_mode & 0o777 for path in keys.glob("*_secret")} == {0o600}


@pytest.mark.parametrize("name", ["../up", "Server", ""])
def test_a_clients_name_stays_in_the_folder(keys, name):
    with pytest.raises(InputError, match="a client's name"):
        make_keys(keys, name)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("server.key_secret", None, "server.key_secret is missing"),
        ("client.key", None, "holds no client's .key file"),
        ("client.key", "hello", "client.key holds no CURVE key"),
        ("client.key", "public-key = hello", "client.key holds no CURVE key"),
        ("client.key", f'public-key = "{"#" * 40}"', "client.key holds no CURVE key"),
    ],
)
def test_a_bad_key_folder_stops_the_start(keys, name, text, message):
    (keys / name).unlink()
    if text:
        (keys / name).write_text(text)
    with pytest.raises(InputError, match=message):
        open_source(ANY_PORT, security=Security(keys))

"""ZeroMQ sockets that are safe by default: loopback only, unless keys or `insecure` say more."""

import errno
import ipaddress
import re
import struct
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import zmq
from zmq.auth.certs import create_certificates, load_certificate
from zmq.utils import z85

from skeleton_drivers.errors import InputError

_SERVER = "server"
_PUBLIC, _SECRET = ".key", ".key_secret"
_KEY_BYTES = 32
_LINGER_MS = 1000


@dataclass(frozen=True, slots=True)
class Security:
    """What allows a socket beyond loopback.

    Attributes:
        keys: A folder from `make_keys`. With it, every socket is encrypted and authenticated.
        insecure: Allows any address without keys.
    """

    keys: Path | None = None
    insecure: bool = False


def is_loopback(host: str) -> bool:
    """Whether a host name or IP address, without a port, can only mean this machine."""
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def make_keys(folder: Path, client: str = "client") -> list[Path]:
    """Adds a client's pair of CURVE keys to `folder`, and the server's if it has none yet.

    The end that binds needs `server.key_secret` and admits each client whose `.key` is beside it.
    The end that connects needs `server.key` and its own `.key_secret`. Returns the new files.
    """
    if not re.fullmatch(r"[\w-]{1,64}", client) or client.lower() == _SERVER:
        raise InputError(
            f"a client's name is letters, digits, - and _, and not {_SERVER!r}; got {client!r}"
        )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    new = [name for name in (_SERVER, client) if not any(folder.glob(f"{name}{_PUBLIC}*"))]
    if client not in new:
        raise InputError(f"{folder} already holds keys for {client!r}; name another client")
    for name in new:
        (folder / f"{name}{_SECRET}").touch(mode=0o600, exist_ok=False)
        create_certificates(folder, name)
    return [folder / f"{name}{suffix}" for name in new for suffix in (_PUBLIC, _SECRET)]


class Endpoint:
    """A socket with its own context. Set options on `socket`, then `bind` or `connect` once.

    If either fails, the endpoint is closed. Closing waits up to a second for unsent messages.
    """

    def __init__(self, kind: int, security: Security | None = None) -> None:
        self._security = security or Security()
        self._context: zmq.Context[zmq.Socket[bytes]] = zmq.Context()
        self.socket = self._context.socket(kind)
        self.socket.linger = _LINGER_MS

    def bind(self, address: str) -> str:
        """Listens on `tcp://HOST:PORT`. Returns the address in use; port 0 takes a free one."""
        self._attach(address, binding=True)
        return self.socket.getsockopt_string(zmq.LAST_ENDPOINT)

    def connect(self, address: str) -> None:
        """Connects to `tcp://HOST:PORT`, now or whenever something listens there."""
        self._attach(address, binding=False)

    def close(self) -> None:
        self.socket.close()
        self._context.term()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _attach(self, address: str, *, binding: bool) -> None:
        keys = self._security.keys
        try:
            host, port = _split(address)
            if keys is not None:
                (self._serve_with if binding else self._join_with)(Path(keys))
            elif not is_loopback(host) and not self._security.insecure:
                raise InputError(
                    f"{address} reaches beyond this machine, so it needs --keys FOLDER "
                    "(`recognizer keys` makes them), or --insecure on a network that you trust"
                )
            if ":" in host:
                self.socket.ipv6 = True
                host = f"[{host}]"
            target = f"tcp://{'127.0.0.1' if host == 'localhost' else host}:{port}"
            (self.socket.bind if binding else self.socket.connect)(target)
        except zmq.ZMQError as error:
            self.close()
            verb = "listen on" if binding else "connect to"
            cause = {
                zmq.EADDRINUSE: "the port is in use by another program",
                errno.ENODEV: "the host must be an IP address of this machine, or * for all",
            }.get(error.errno or 0, zmq.strerror(error.errno or 0))
            raise InputError(f"cannot {verb} {address}: {cause}") from None
        except (InputError, OSError):
            self.close()
            raise

    def _serve_with(self, keys: Path) -> None:
        self.socket.curve_secretkey = _read_key(keys / f"{_SERVER}{_SECRET}")
        self.socket.curve_server = True
        allowed = {z85.decode(_read_key(path)) for path in _clients(keys, _PUBLIC)}
        requests = self._context.socket(zmq.REP)
        requests.linger = 0
        requests.bind("inproc://zeromq.zap.01")
        threading.Thread(
            target=_authenticate, args=(requests, allowed), name="authenticator", daemon=True
        ).start()

    def _join_with(self, keys: Path) -> None:
        self.socket.curve_serverkey = _read_key(keys / f"{_SERVER}{_PUBLIC}")
        secret = _read_key(_clients(keys, _SECRET)[0])
        self.socket.curve_secretkey = secret
        self.socket.curve_publickey = zmq.curve_public(secret)


def _split(address: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit(address)
        whole = address.rstrip("/").lower() == f"tcp://{parts.netloc}".lower()
        if whole and parts.hostname and parts.port is not None and parts.username is None:
            return parts.hostname, parts.port
    raise InputError(f"expected an address like tcp://127.0.0.1:5555, not {address!r}")


def _clients(keys: Path, suffix: str) -> list[Path]:
    paths = sorted(path for path in keys.glob(f"*{suffix}") if path.stem != _SERVER)
    if not paths:
        raise InputError(f"{keys} holds no client's {suffix} file; `recognizer keys` makes one")
    return paths


def _read_key(path: Path) -> bytes:
    """The secret key of a `.key_secret` file, or the public key of a `.key` file."""
    if not path.is_file():
        raise InputError(f"the key {path} is missing; `recognizer keys` makes it")
    with suppress(ValueError, KeyError, struct.error):
        public, secret = load_certificate(path)
        key = secret if path.suffix == _SECRET else public
        if key and len(z85.decode(key)) == _KEY_BYTES:
            return key
    raise InputError(f"{path} holds no CURVE key")


def _authenticate(requests: "zmq.Socket[bytes]", allowed: set[bytes]) -> None:
    """Answers ZeroMQ's authentication requests (RFC 27) until the context ends.

    pyzmq's own authenticator runs on asyncio, whose default loop on Windows it cannot use.
    """
    with requests, suppress(zmq.ContextTerminated):
        while True:
            version, request, *_, mechanism, key = requests.recv_multipart()
            status = b"200" if mechanism == b"CURVE" and key in allowed else b"400"
            requests.send_multipart([version, request, status, b"", b"", b""])

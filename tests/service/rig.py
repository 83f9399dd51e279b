"""Daemons to test, on a thread or as a process, and clients that use nothing of ours."""

import json
import queue
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import httpx
import msgpack
import zmq

from recognizer.service.daemon import Daemon
from recognizer.service.settings import Settings
from recognizer.service.supervisor import Supervisor
from skeleton_drivers import Health
from tests.service import scripted

PATIENCE = 60
ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, scripted.__file__]
FREE_PORTS = ["--publish", "tcp://127.0.0.1:0", "--http", "127.0.0.1:0"]


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def essence(message):
    return {key: value for key, value in message.items() if key not in ("run", "sent")}


def send(sender, frames):
    for frame in frames:
        assert sender.wait(PATIENCE)
        assert sender.send(frame)


def cli(*arguments):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )


def labelled(*arguments):
    """The action messages that `recognizer label` prints."""
    result = cli("label", *arguments, "--json")
    assert result.returncode == 0, result.stderr
    messages = map(json.loads, result.stdout.splitlines())
    return [essence(message) for message in messages if message["type"].startswith("action")]


class Subscriber:
    def __init__(self, address, *topics, **options):
        self.context = zmq.Context()
        self.socket = self.context.socket(zmq.SUB)
        self.socket.rcvtimeo, self.socket.linger = PATIENCE * 1000, 0
        for name, value in options.items():
            setattr(self.socket, name, value)
        for topic in topics:
            self.socket.subscribe(topic)
        self.socket.connect(address)

    def next(self, kind=None):
        while True:
            self.topic, payload = self.socket.recv_multipart()
            message = msgpack.unpackb(payload)
            if kind in (None, message["type"]):
                return message

    def take(self, count):
        return [self.next() for _ in range(count)]

    def rest(self):
        """All that comes until a pause."""
        messages = []
        while self.socket.poll(300):
            messages.append(self.next())
        return messages

    def close(self):
        self.context.destroy()


class Puppet:
    """A source that gives the frames, and raises the errors, that a test hands it."""

    def __init__(self, name="puppet"):
        self.name, self.given, self.time = name, queue.SimpleQueue(), 0.0

    def play(self, script, **how):
        for frame in scripted.frames(script, self.name, **how):
            frame.time += self.time
            self.given.put(frame)
        self.time += len(script) / 2

    def __iter__(self):
        while (item := self.given.get()) is not None:
            if isinstance(item, BaseException):
                raise item
            yield item

    def health(self):
        return Health("running")

    def close(self):
        self.given.put(None)


class Served:
    """What a daemon offers, however it runs."""

    def reach(self, publish, http, token=None):
        self.publish, self.url, self.subscribers = publish, f"http://{http}", []
        self.ws = f"ws://{http}"
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.http = httpx.Client(
            base_url=self.url, headers=headers, timeout=PATIENCE, trust_env=False, verify=False
        )

    def source(self, index=0):
        return self.http.get("/status").json()["sources"][index]

    def subscribe(self, *topics, **options):
        self.subscribers.append(Subscriber(self.publish, *topics, **options))
        return self.subscribers[-1]

    def disconnect(self):
        self.http.close()
        for subscriber in self.subscribers:
            subscriber.close()


class Threaded(Served):
    def __init__(self, sources, models, **settings):
        defaults = {"publish": "tcp://127.0.0.1:0", "http": "127.0.0.1:0", "model": "first"}
        self.daemon = Daemon(sources, Settings(models_dir=models, **defaults | settings))
        supervisor = Supervisor(self.daemon)
        self.app = supervisor.app
        self.thread = threading.Thread(target=supervisor.run)
        self.thread.start()
        self.reach(self.daemon.publisher.address, self.daemon.http, settings.get("token"))

    def subscribed(self, *topics, **options):
        """A subscriber whom the daemon knows of."""
        subscriber = self.subscribe(*topics, **options)
        until(lambda: {topic.encode() for topic in topics} <= self.daemon.publisher.subscriptions)
        return subscriber

    def stop(self):
        self.daemon.stop()
        self.thread.join(PATIENCE)

    def close(self):
        self.stop()
        self.disconnect()


class Process(Served):
    def __init__(self, arguments, folder, piped=False):
        self.output, self.log = folder / "stdout", folder / "stderr"
        with self.output.open("w") as output, self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*COMMAND, *map(str, arguments)],
                stdout=subprocess.PIPE if piped else output,
                stderr=log,
            )
        self.reach(*until(self._ready).groups())

    def _ready(self):
        ended = self.process.poll() is not None
        ready = re.search(r"events on (\S+), .* http://([\d.:]+)", self.log.read_text())
        assert ready or not ended, self.log.read_text()
        return ready

    def wait(self):
        return self.process.wait(PATIENCE)

    def kill(self):
        self.process.kill()
        self.wait()

    def close(self):
        with self.process:
            self.kill()
        self.disconnect()


def restarted(serve, name="puppet", **settings):
    """The active model of a daemon that is started and stopped again."""
    served = serve(Puppet(name), **settings)
    active = served.http.get("/model").json()
    served.stop()
    return active

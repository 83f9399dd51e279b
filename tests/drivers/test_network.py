import time
from contextlib import ExitStack, closing

import msgpack
import pytest
import zmq

from skeleton_drivers import LAYOUTS, InputError, Layout
from skeleton_drivers.clock import BREAK, SILENCE
from skeleton_drivers.security import Endpoint
from skeleton_drivers.sensors import live, network
from skeleton_drivers.sensors.network import BACKLOG, MAX_RATE, NetworkSource, Receiver
from skeleton_drivers.sensors.sender import Sender
from skeleton_drivers.wire import MAX_FRAME_BYTES, encode_frame
from tests.drivers.support import ANY_PORT, TIMEOUT, frame_at, until

STEP = 1 / 32


class Network:
    """Real sockets, polled by the test. Arrival times are `now`, so load cannot change them."""

    def __init__(self, stack):
        self.now = 0.0
        self.frames = []
        self._enter = stack.enter_context

    def listen(self, *addresses):
        sources = [self._enter(closing(NetworkSource(address))) for address in addresses]
        self._receiver = self._enter(closing(Receiver(sources)))
        return sources

    def sender(self, source):
        sender = self._enter(Sender(source.address))
        assert sender.wait(TIMEOUT)
        return sender

    def socket(self, source):
        endpoint = self._enter(Endpoint(zmq.DEALER))
        endpoint.connect(source.address)
        return endpoint.socket

    def until(self, condition):
        return until(lambda: self.frames.extend(self._receiver.poll(0.01)) or condition())

    def take(self, count):
        self.until(lambda: len(self.frames) >= count)
        taken, self.frames = self.frames, []
        return [(frame.time, *frame.ids) for frame in taken]


@pytest.fixture
def net(monkeypatch):
    with ExitStack() as stack:
        made = Network(stack)
        for module in (live, network):
            monkeypatch.setattr(module, "perf_counter", lambda: made.now)
        yield made


@pytest.fixture
def source(net):
    return net.listen(ANY_PORT)[0]


def test_health_follows_arrival_and_an_empty_room_is_alive(net, source):
    assert (source.health().state, source.health().detail) == (
        "waiting",
        "no sender is sending frames",
    )
    sender = net.sender(source)
    sender.send(frame_at(50, ()))
    assert net.take(1) == [(0,)]
    assert source.health().state == "running"
    net.now += 5  # the sender hangs, still connected
    assert source.health().state == "lost"
    sender.send(frame_at(50 + STEP))
    assert net.take(1) == [(5, 1)]
    assert source.health().state == "running"


def test_one_thread_serves_many_sources_and_outlives_one(net):
    sources = net.listen(*[ANY_PORT] * 8)
    senders = [net.sender(source) for source in sources]
    sources[0].close()
    for step in range(3):
        for body, sender in enumerate(senders):
            sender.send(frame_at(1000 * body + step * STEP, (body,)))
    assert sorted(net.take(21)) == [(s * STEP, body) for s in range(3) for body in range(1, 8)]


def test_the_sender_may_start_first_and_the_receiver_may_restart(net, source):
    sender = net.sender(source)
    source.close()
    until(lambda: not sender.send(frame_at(0, (1,))))
    assert sender.dropped == 1
    net.listen(source.address)
    assert sender.wait(TIMEOUT)
    sender.send(frame_at(9, (2,)))
    assert net.take(1) == [(0, 2)]


def test_a_sender_that_restarts_with_its_clock_reset_takes_over_after_a_break(net, source):
    first = net.sender(source)
    first.send(frame_at(500))
    assert net.take(1) == [(0, 1)]
    first.close()
    second, stamps = net.sender(source), iter(range(10**6))
    net.until(lambda: net.frames or not second.send(frame_at(next(stamps) * STEP)))
    assert net.take(1)[0] == (BREAK, 1)


def test_a_second_sender_is_refused_and_told_until_the_first_falls_silent(net, source):
    first, second = net.sender(source), net.sender(source)
    first.send(frame_at(0, (1,)))
    assert net.take(1) == [(0, 1)]
    second.send(frame_at(STEP / 2, (2,)))
    assert "two senders use this address" in net.until(second.refusal)
    assert "two senders" in source.health().detail
    first.send(frame_at(STEP, (1,)))
    assert net.take(1) == [(STEP, 1)]
    assert (first.refusal(), source.health().bad_frames) == ("", 1)
    net.now += 2 * SILENCE
    second.send(frame_at(2 * STEP, (2,)))
    assert net.take(1) == [(STEP + BREAK, 2)]


def test_bad_frames_are_counted_explained_and_survived(net, source, caplog):
    socket = net.socket(source)
    socket.send(encode_frame(frame_at(0)))
    socket.send(msgpack.packb({"time": 0}))
    socket.send(b"")
    socket.send_multipart([b"three", b"stray", b"parts"])
    socket.send(encode_frame(frame_at(1e18)))
    socket.send(bytes(MAX_FRAME_BYTES + 1))
    socket.send(encode_frame(frame_at(STEP)))
    assert net.take(2) == [(0, 1), (STEP, 1)]
    health = source.health()
    assert (health.state, health.bad_frames) == ("running", 5)
    assert f"at most {MAX_FRAME_BYTES} bytes" in health.detail
    assert b"'layout' is missing" in socket.recv()
    assert len(caplog.records) == 1


def test_joints_may_be_spelt_as_their_sdk_does_but_arms_are_needed(net, source):
    sender, ours = net.sender(source), LAYOUTS["mediapipe"].joints
    sender.send(frame_at(0, layout=Layout("mine", tuple(name.upper() for name in ours))))
    assert net.until(lambda: net.frames)[0].layout.joints == ours
    sender.send(frame_at(STEP, layout=Layout("mine", ("ShoulderLeft", "ShoulderRight", "j3"))))
    assert "known to mean left_wrist or right_wrist" in net.until(sender.refusal)


def test_a_huge_message_is_never_read_and_the_address_stays_usable(net, source):
    socket = net.socket(source)
    with socket.get_monitor_socket(zmq.EVENT_DISCONNECTED) as monitor:
        socket.send(bytes(20 * MAX_FRAME_BYTES))
        assert monitor.poll(TIMEOUT * 1000)
        socket.disable_monitor()
    net.sender(source).send(frame_at(0))
    assert net.take(1) == [(0, 1)]
    assert source.health().bad_frames == 0


def test_a_reader_that_is_behind_gets_the_newest_frames(net, source):
    socket = net.socket(source)
    for number in range(200):
        socket.send(encode_frame(frame_at(number / 1000, (number,))))
    socket.linger = -1
    socket.close()
    socket.context.term()
    time.sleep(0.5)  # for the receiving context to take them from the system
    net.until(lambda: len(net.frames) + source.dropped == 200)
    assert source.dropped > 0
    assert [frame.ids[0] for frame in net.frames[-BACKLOG:]] == list(range(200 - BACKLOG, 200))


def test_a_flood_is_limited_and_counted_and_starves_no_other_source(net):
    flooded, calm = net.listen(ANY_PORT, ANY_PORT)
    socket, sent = net.socket(flooded), 0
    for _ in range(40):
        for _ in range(50):
            socket.send(encode_frame(frame_at((sent := sent + 1) / 1e5)))
        net.until(lambda sent=sent: len(net.frames) + flooded.dropped == sent)
    assert len(net.take(0)) == MAX_RATE == flooded.dropped
    assert "oldest are dropped" in flooded.health().detail
    net.sender(calm).send(frame_at(0, (2,)))
    assert net.take(1) == [(0, 2)]
    net.now += 0.1
    socket.send(encode_frame(frame_at(0.1, (3,))))
    assert net.take(1)[0][1] == 3


def test_a_port_in_use_is_named(source):
    with pytest.raises(InputError, match=f"{source.address}: the port is in use"):
        NetworkSource(source.address)

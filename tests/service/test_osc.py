import socket

import pytest
from pythonosc.osc_packet import OscPacket

from recognizer import Recognizer
from recognizer.service.addresses import HostPort
from recognizer.service.messages import Stamper
from recognizer.service.outputs.osc import OscSender
from recognizer.service.outputs.osc_slots import MOST_BYTES, Slots
from tests.service import rig
from tests.service.rig import PATIENCE, until
from tests.service.scripted import FORM, PROGRESS, RAISED_SCORE, events_of, frames, model, pose


def listening(stack, host="127.0.0.1"):
    listener = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
    listener.bind((host, 0))
    listener.settimeout(PATIENCE)
    return listener


def heard(datagram):
    return {each.message.address: each.message.params for each in OscPacket(datagram).messages}


def test_a_persons_values_come_one_to_an_address_and_fall_to_zero(serve, puppet, stack):
    listener = listening(stack)
    serve(puppet, osc=[f"127.0.0.1:{listener.getsockname()[1]}"], osc_continuous=True)
    puppet.play("l.r  ")
    packets = []
    while not packets or packets[-1].get("/person/1/present") != [0]:
        packets.append(heard(listener.recv(MOST_BYTES)))
    *_, last, gone = [each for each in packets if "/person/1/present" in each]
    expected = {
        "present": 1,
        "body": 1,
        "x": 0,
        "y": 0,
        "z": 2,
        "posture": 1,
        "left_hand/x": -0.21,
        "left_hand/y": -0.29,
        "left_hand/z": -0.04,
        "right_hand/x": 0.21,
        "right_hand/y": 0.6,
        "right_hand/z": -0.04,
        "score/left": 0,
        "score/right": RAISED_SCORE,
        "progress/left": 0,
        "progress/right": PROGRESS,
        "count": 1,
        "match": FORM[0],
        "extent": FORM[1],
    }
    assert last == {f"/person/1/{name}": [pytest.approx(x)] for name, x in expected.items()}
    assert gone == {address: [0] for address in last}
    assert {"/posture": ["standing", 1, 0, 0, 2, "puppet"]} in packets


def decision(body, scores=None):
    event = next(each for each in events_of(".", decisions=True) if each.type == "label")
    own = {"scores": scores, "progress": scores} if scores else {}
    return Stamper().message(event).fields | {"pose": pose(), "body": body} | own


def values(datagrams):
    return {address: x for each in datagrams for address, (x,) in heard(each).items()}


def test_a_slot_stays_with_its_person_and_is_then_used_again():
    slots = Slots()

    def slot_of(body):
        (address,) = [name for name in values(slots.datagrams(decision(body))) if "body" in name]
        return int(address.split("/")[2])

    assert [slot_of(body) for body in (50, 60, 70, 60)] == [1, 2, 3, 2]
    slots.datagrams({"type": "body.leave", "body": 50})
    assert [slot_of(body) for body in (70, 80, 60, 90)] == [3, 1, 2, 4]
    before = values(slots.datagrams(decision(80, {"hands up*": 0.5})))
    after = values(slots.datagrams(decision(80)))
    assert [each["/person/1/score/hands%20up%2A"] for each in (before, after)] == [0.5, 0]


def test_many_labels_are_shared_out_over_small_datagrams():
    scores = {f"{'x' * (at % 60)}{at}": at / 4 for at in range(256)}
    datagrams = Slots().datagrams(decision(1, scores))
    assert max(map(len, datagrams)) <= MOST_BYTES
    sent = values(datagrams)
    for kind in "score", "progress":
        assert {label: sent[f"/person/1/{kind}/{label}"] for label in scores} == scores


def test_a_broadcast_address_is_reached(stack):
    listener = listening(stack, "127.255.255.255")
    sender = OscSender(HostPort(*listener.getsockname()))
    stack.callback(sender.close)
    sender.write(Stamper().message(Recognizer(model()).push(next(frames(".")))[0]))
    assert "/body/enter" in heard(listener.recv(MOST_BYTES))


def test_a_failure_to_send_is_in_the_status_and_the_log(serve, puppet, caplog):
    served = serve(puppet, osc=["127.0.0.1:0"], osc_continuous=True)
    puppet.play(".")
    assert until(lambda: served.daemon.status().outputs[0].error)
    assert "Cannot write events to the OSC target 127.0.0.1:0" in caplog.text


def test_continuous_values_need_a_target():
    assert "give --osc HOST:PORT" in rig.cli("demo", "--osc-continuous").stderr

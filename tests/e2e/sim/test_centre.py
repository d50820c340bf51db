"""The simulated SMPP centre, as a client that shares no code with smsbridge sees it."""
import socket
import struct

import pytest

from harness import PATIENCE
from harness.centre import QUEUE_FULL, THROTTLED
from harness.simulator import SimulatorError

RESPONSE, SUBMIT, DELIVER = 0x80000000, 4, 5


def frame(command, sequence, body=b""):
    return struct.pack(">4I", 16 + len(body), command, 0, sequence) + body


def submit(sequence, text=b"Hi", report=0):
    return frame(SUBMIT, sequence, b"\0\5\0Shop\0\1\1" b"15555550123\0" + bytes(5)
                 + bytes([report, 0, 0, 0, len(text)]) + text)


class Client:
    def __init__(self, centre, cleanup, password=b"secret"):
        self.socket = cleanup.enter_context(
            socket.create_connection(("127.0.0.1", centre.port), PATIENCE))
        self.input = cleanup.enter_context(self.socket.makefile("rb"))
        self.status = self.ask(frame(9, 1, b"test\0" + password + b"\0\0\x34\0\0\0"))[1]

    def read(self):
        """(command, status, sequence, body), or None at the end."""
        if header := self.input.read(16):
            length, *fields = struct.unpack(">4I", header)
            return (*fields, self.input.read(length - 16))

    def ask(self, pdu):
        self.socket.sendall(pdu)
        return self.read()


def test_a_part_is_recorded_answered_and_reported(make_centre, cleanup):
    centre = make_centre(answer_id="hex", receipt_id="padded_decimal", receipt="text")
    client = Client(centre, cleanup)
    assert client.ask(submit(2, b"a\0b", report=1)) == (RESPONSE | SUBMIT, 0, 2, b"3e8\0")
    [part] = centre.air()
    assert (part["recipient"], part["sender"], part["text"]) == ("+15555550123", "Shop", "a@b")
    command, _, _, body = client.read()
    assert command == DELIVER and b"id:0000001000 " in body and b"stat:DELIVRD" in body


def test_what_was_not_acknowledged_comes_again(make_centre, cleanup):
    centre = make_centre()
    [serial] = centre.receive("Hello")
    body = Client(centre, cleanup).read()[3]
    centre.cut()
    client = Client(centre, cleanup)
    _, _, sequence, again = client.read()
    assert again == body and body.endswith(b"\5Hello")
    client.socket.sendall(frame(RESPONSE | DELIVER, sequence, b"\0"))
    assert centre.wait_for_events("acknowledged")[0]["serial"] == serial


def test_refusals(make_centre, cleanup):
    centre = make_centre(credit=1)
    assert Client(centre, cleanup, b"wrong").status == 0x0E
    client = Client(centre, cleanup)
    centre.fail(QUEUE_FULL)
    assert [client.ask(submit(n))[1] for n in (2, 3, 4)] == [QUEUE_FULL, 0, 0x401]
    assert client.ask(submit(5, b"x" * 161))[1] == 1
    centre.set(credit=-1, window=1, answer_ms=100)
    assert [client.ask(submit(6) + submit(7))[1], client.read()[1]] == [0, THROTTLED]
    centre.go_silent(on_air=True, cut=True)
    assert client.ask(submit(8)) is None
    assert [part["answer"] for part in centre.air()] == [0, 0, None]
    with pytest.raises(SimulatorError, match="takes one of"):
        centre.set(receipt="other")


def test_many_parts_at_once(make_centre, cleanup):
    centre = make_centre(record=False)
    client = Client(centre, cleanup)
    client.socket.sendall(b"".join(map(submit, range(2, 10002))))
    assert [client.read()[2] for _ in range(10000)] == list(range(2, 10002))
    assert centre.state()["sent"] == 10000

"""Messages and receipts from a centre, in the shapes that centres give them."""
import resource
import struct

import pytest

from harness.centre import deliver_sm

PHONE = "+15555550123"
LONG = "Pump {north} reports 5 € of damage. " * 12


@pytest.mark.parametrize("bind", ["transceiver", "pair"])
def test_long_messages_are_joined_however_they_come(make_link, bind):
    gateway, database, centre = make_link(bind=bind)
    texts = ["Hi @home", LONG, "长" * 200 + "🚒"]
    serials = [serial for form in ("header", "sar", "payload") for text in texts
               for serial in centre.receive(form + text, PHONE, long=form)]
    serials += centre.receive(LONG, PHONE, long="sar", order=[3, 1, 4, 2])
    gateway.start()
    inbox = database.wait_inbox(10)
    assert sorted(row["body"] for row in inbox) == sorted(
        [LONG] + [form + text for form in ("header", "sar", "payload") for text in texts])
    assert {(row["sender"], row["modem"], row["complete"]) for row in inbox} == {
        (PHONE, "carrier", 1)}
    acknowledged = centre.wait_for_events("acknowledged", len(serials))
    assert sorted(event["serial"] for event in acknowledged) == serials


def test_codings_senders_and_flaws(make_link):
    gateway, database, centre = make_link()
    forged = b"id:1000 stat:DELIVRD"
    cut_short = b"\0\1\1\xff\xfe"
    cases = [
        (deliver_sm("Grüße ÿ".encode("latin-1"), 3), PHONE, "Grüße ÿ"),
        (deliver_sm(b"a@b_c", 1), PHONE, "a@b_c"),
        (deliver_sm("café".encode("latin-1")), PHONE, "café"),
        (deliver_sm(b"flash", 0xF0), PHONE, "flash"),
        (deliver_sm(b"stray", fields=b"\0"), PHONE, "stray"),
        (deliver_sm(b"own", fields=struct.pack(">HH3s", 0x1401, 3, b"abc")), PHONE, "own"),
        (deliver_sm(b"name", sender=b"\5\0Caf\xe9"), "Café", "name"),
        (deliver_sm(b"zeros", sender=b"\1\0010015555550123"), PHONE, "zeros"),
        (deliver_sm(b"same"), PHONE, "same"),
        (deliver_sm(b"same"), PHONE, "same"),
        (deliver_sm(forged, 1), PHONE, forged.decode()),
    ]
    for body, _, _ in cases:
        centre.deliver(body)
    centre.deliver(deliver_sm(b"\x80\x01\xff", 4))
    centre.deliver(deliver_sm(b"\x70\x01\xff", esm_class=0x40))
    centre.deliver(cut_short)
    gateway.start()
    inbox = database.wait_inbox(len(cases) + 3)
    assert [(row["sender"], row["body"]) for row in inbox[:-3]] == [case[1:] for case in cases]
    assert [row["data"] for row in inbox[-3:]] == [b"\x80\x01\xff", b"\x70\x01\xff", cut_short]


def test_only_code_0_means_the_centres_default_alphabet(make_link):
    gateway, database, centre = make_link(default_alphabet="latin1")
    centre.deliver(deliver_sm(b"a@b_c"))
    centre.deliver(deliver_sm(b"a\0b\x11c", 0xF0))
    gateway.start()
    assert [row["body"] for row in database.wait_inbox(2)] == ["a@b_c"] * 2


def test_every_shape_of_receipt(make_link):
    gateway, database, centre = make_link(bind="pair")
    gateway.start()
    for shape in ("both", "text", "fields", "short", "capitals", "payload", "data_sm"):
        centre.set(receipt=shape, pending_report_first=shape == "text",
                   report_before_answer=shape == "short")
        centre.report_as("UNDELIV", count=1, recipient="+15555550001")
        bad = database.insert("+15555550001", shape)
        good = database.insert(PHONE, shape)
        assert "UNDELIV" in database.wait_status(bad, "undelivered")["error_text"]
        database.wait_status(good, "delivered")
    assert not database.inbox()


def test_a_message_that_is_too_long_is_refused_aloud(make_link):
    gateway, database, centre = make_link({"retry_ms": 600000})
    centre.deliver(deliver_sm(b"", fields=struct.pack(">HH", 0x424, 40000) + b"x" * 40000))
    centre.receive("Next")
    gateway.start()
    assert [row["body"] for row in database.wait_inbox(1)] == ["Next"]
    assert centre.wait_for_events("declined")[0]["status"] == 0x65
    status = gateway.wait_status(lambda status: status["attention"])
    assert [each["code"] for each in status["attention"]] == ["link_discarded"]
    assert "a message of 40000 bytes" in status["problems"][0]


def test_nothing_is_acknowledged_while_the_disk_is_full(postgres, make_centre, make_gateway):
    centre = make_centre(hold_reports=True)
    gateway = make_gateway(postgres).set("smpp carrier", **centre.link, reconnect_delay="20ms")
    gateway.start()
    row = postgres.insert(PHONE, "Hi")
    postgres.wait_status(row, "sent")
    resource.prlimit(gateway.process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    centre.receive("Kept by the centre")
    centre.release_reports()
    centre.wait_for_events("bound", 3)
    assert not centre.events("acknowledged") and not centre.events("declined")
    resource.prlimit(gateway.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    postgres.wait_status(row, "delivered")
    centre.wait_for_events("acknowledged", 2)
    assert [each["body"] for each in postgres.wait_inbox(1)] == ["Kept by the centre"]

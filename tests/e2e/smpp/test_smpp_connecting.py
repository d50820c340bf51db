"""Binding, staying bound, TLS, a centre that misbehaves, and what `check` says of each."""
import random
import socket
import struct

import pytest

from harness import PATIENCE, free_port
from harness.tls_front import TlsFront
from harness.topology import make_certificate

PHONE = "+15555550123"


def send_one(database):
    database.wait_status(database.insert(PHONE, "Hi"), "delivered")


def findings(gateway, expect):
    lines = gateway.command("check", expect=expect).stdout.splitlines()
    return [line for line in lines if " smpp carrier: " in line]


def test_it_keeps_alive_answers_and_unbinds(make_link):
    gateway, database, centre = make_link(keep_alive="50ms", system_type="VMA")
    gateway.start()
    centre.wait_for_state(lambda state: state["enquiries"] >= 3)
    centre.control("enquire")
    centre.wait_for_events("alive")
    centre.control("unbind")
    [bound, _] = centre.wait_for_events("bound", 2)
    assert (bound["system_id"], bound["system_type"], bound["version"]) == ("test", "VMA", 0x34)
    send_one(database)
    assert findings(gateway, 0)[0].startswith("ok    smpp carrier: ready")
    gateway.stop()
    assert (centre.state()["unbinds"], centre.state()["connections"]) == (1, 2)


def test_a_wrong_password_is_named_and_tried_seldom(make_link):
    gateway, database, centre = make_link(password="wrong-4711")
    [finding] = findings(gateway, 1)
    assert finding.startswith("FAIL") and "the password is wrong" in finding
    row = database.insert(PHONE, "Hi")
    gateway.start().wait_status(lambda status: "password is wrong" in " ".join(status["problems"]))
    tries = [event["us"] for event in centre.wait_for_events("bind_refused", 4)]
    assert tries[2] - tries[1] >= 120000 and tries[3] - tries[2] >= 240000
    centre.set(password="wrong-4711")
    database.wait_status(row, "delivered")
    gateway.wait_log(r"(?s)warning: link carrier: .*password is wrong.*link carrier is ready on")
    assert "wrong-4711" not in gateway.log() + finding


def test_a_centre_without_transceivers(make_link):
    gateway, database, centre = make_link({"transceiver": False})
    assert "set bind = pair" in findings(gateway, 1)[0]
    centre.receive("Not for check")
    assert findings(gateway.set("smpp carrier", bind="pair"), 0)[0].endswith("bound, without TLS")
    assert centre.state()["acknowledged"] == 0
    gateway.start()
    assert database.wait_inbox(1)[0]["body"] == "Not for check"
    centre.cut(receivers=True)
    send_one(database)


def test_a_receiver_that_cannot_bind_is_a_problem(make_link):
    gateway, database, _ = make_link(bind="pair", receive_port=free_port())
    assert "the transmitter works" in findings(gateway, 1)[0]
    gateway.start().wait_status(lambda status: "receiver is not" in " ".join(status["problems"]))
    database.wait_status(database.insert(PHONE, "Hi"), "sent")


def test_the_next_host_takes_over(make_link, make_centre):
    gateway, database, first = make_link(keep_alive="50ms", send_timeout="1s")
    second = make_centre()
    gateway.set("smpp carrier", url=f"{first.url},127.0.0.1:{free_port()},localhost:{second.port}")
    assert [line.split()[0] for line in findings(gateway, 0)] == ["ok", "warn", "ok"]
    gateway.start()
    send_one(database)
    first.set(silent=True)
    second.wait_for_events("bound", 2)
    send_one(database)
    assert (len(first.air()), len(second.air())) == (1, 1)
    first.cut(stay_down=True)
    second.cut(stay_down=True)
    gateway.wait_modems(state="absent")
    gateway.wait_status(lambda now: now["modems"][0]["reason"].count("takes no connection") == 3)
    first.mend()
    send_one(database)


def test_a_reset_returns_to_the_first_host_and_leaves_nothing_in_doubt(make_link, make_centre):
    gateway, database, first = make_link({"bind_status": 0x0D})
    second = make_centre(answer_ms=500)
    gateway.set("smpp carrier", url=f"{first.url},127.0.0.1:{second.port}").start()
    row = database.insert(PHONE, "Slow")
    second.wait_for_air(1)
    first.mend()
    gateway.command("reset", "carrier")
    first.wait_for_events("bound")
    database.wait_status(row, "sent", "delivered")
    send_one(database)
    assert (len(first.air()), len(second.air()), second.state()["unbinds"]) == (1, 1, 1)


def test_stopping_does_not_wait_for_a_dead_centre(make_link):
    gateway, database, centre = make_link(bind="pair", send_timeout="1h")
    gateway.set("service", stop_timeout="200ms").start()
    centre.go_silent(on_air=True)
    row = database.insert(PHONE, "Hi")
    centre.wait_for_air(1)
    centre.set(reading=False)
    gateway.restart()
    database.wait_status(row, "unknown")


def test_a_centre_that_never_answers(make_link):
    gateway, _, centre = make_link({"silent": True}, connect_timeout="200ms")
    assert "does not answer the bind" in findings(gateway, 1)[0]
    gateway.start().wait_modems(state="silent")
    centre.mend()
    gateway.wait_modems()


def test_tls_needs_a_trusted_certificate_for_the_host(make_link, cleanup, tmp_path):
    gateway, database, centre = make_link(in_flight=100)
    authority = make_certificate(tmp_path, "authority")
    front = cleanup.enter_context(
        TlsFront(centre.port, *make_certificate(tmp_path, "centre", issuer=authority)))
    for host, ca_file in (("127.0.0.1", None), ("localhost", authority[0])):
        gateway.set("smpp carrier", url=f"smpps://test@{host}:{front.port}", ca_file=ca_file)
        assert "certificate is not trusted" in findings(gateway, 1)[0]
    assert not centre.events("bound")
    gateway.set("smpp carrier", url=f"smpp://test@127.0.0.1:{front.port}", ca_file=None)
    assert "smpps://" in findings(gateway, 1)[0]
    gateway.set("smpp carrier", url=f"smpps://test@127.0.0.1:{centre.port}", ca_file=authority[0])
    assert "speaks TLS" in findings(gateway, 1)[0]
    gateway.set("smpp carrier", url=f"smpps://test@127.0.0.1:{front.port}")
    assert "with TLS" in findings(gateway, 0)[0]
    centre.receive("长" * 5000, long="payload", count=12)
    database.insert_many([(f"+1555555{n:04}", "x" * 300) for n in range(150)])
    gateway.start()
    database.wait_all("delivered")
    assert {row["body"] for row in database.wait_inbox(12)} == {"长" * 5000}


def test_garbage_ends_the_connection_and_nothing_else(make_link):
    gateway, database, centre = make_link(keep_alive="50ms", send_timeout="1s")
    gateway.start()
    send_one(database)
    centre.emit(struct.pack(">4I", 16, 0x80000004, 0, 999) + struct.pack(">4I", 16, 0x77, 0, 5)
                + struct.pack(">4I", 16, 0x80000000, 3, 0))
    send_one(database)
    assert centre.state()["connections"] == 1
    for garbage in (b"HTTP/1.1 400 Bad Request\r\n\r\n", bytes(16), random.Random(1).randbytes(999),
                    struct.pack(">4I", 60000, 5, 0, 1)):
        binds = centre.state()["binds"]
        centre.emit(garbage)
        centre.wait_for_events("bound", binds + 1)
        send_one(database)


def test_a_centre_that_floods_and_never_reads_is_dropped(sqlite, make_gateway, cleanup):
    """It writes at most 64 MB, all of which would need an answer."""
    listener = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    listener.settimeout(PATIENCE)
    gateway = make_gateway(sqlite).set(
        "smpp carrier", url=f"smpp://test@127.0.0.1:{listener.getsockname()[1]}",
        keep_alive="100ms", send_timeout="500ms", reconnect_delay="1h").start()
    peer = cleanup.enter_context(listener.accept()[0])
    peer.settimeout(PATIENCE)
    peer.sendall(struct.pack(">4I", 16, 0x80000009, 0, 1))
    with pytest.raises(ConnectionError):
        for _ in range(64):
            peer.sendall(struct.pack(">4I", 16, 0x15, 0, 7) * 65536)
    gateway.wait_modems(state="silent")


@pytest.mark.parametrize("settings, words", [
    ({"url": None}, "needs its url"),
    ({"url": "smpp://host:2775"}, "SYSTEM_ID@"),
    ({"url": "smpp://me:hunter2@host"}, "password does not belong in the URL"),
    ({"url": "smpp://me@host/path"}, "HOST:PORT"),
    ({"url": "smpp://me@a,"}, "HOST:PORT"),
    ({"sender": "A very long name"}, "at most 11"),
    ({"ca_file": "ca.pem"}, "smpps://"),
    ({"receive_port": 2776}, "bind = pair"),
    ({"no_credit_status": "0x"}, "in hex"),
])
def test_mistakes_in_the_section(sqlite, make_gateway, settings, words):
    gateway = make_gateway(sqlite).set("smpp carrier", **{"url": "smpp://me@host", **settings})
    said = gateway.command("config", expect=1).stderr
    assert words in said and "hunter2" not in said

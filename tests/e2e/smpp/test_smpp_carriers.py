"""Centres that behave as users of other gateways have reported of their carriers."""
import socket
import struct

import pytest

from harness import PATIENCE, wait_until
from harness.centre import QUEUE_FULL, deliver_sm
from harness.scheduling import OTHER, TO, long_text, send
from harness.simulator import ALL

SUBMIT, DELIVER, UNBIND, ENQUIRE, RESPONSE = 0x04, 0x05, 0x06, 0x15, 0x80000000


class Bind:
    """One accepted connection, on which the test writes each PDU itself."""

    def __init__(self, connection):
        connection.settimeout(PATIENCE)
        self.connection = connection
        command, sequence = self.read()
        self.write(command | RESPONSE, sequence, b"centre\0")

    def read(self):
        length, command, _, sequence = struct.unpack(">4I", self._take(16))
        self._take(length - 16)
        return command, sequence

    def expect(self, wanted):
        """Returns its sequence number. An enquire_link stays unanswered."""
        while (pdu := self.read())[0] == ENQUIRE:
            pass
        assert pdu[0] == wanted
        return pdu[1]

    def write(self, command, sequence, body=b"", status=0):
        header = struct.pack(">4I", 16 + len(body), command, status, sequence)
        self.connection.sendall(header + body)

    def accept(self, id):
        self.write(SUBMIT | RESPONSE, self.expect(SUBMIT), id + b"\0")

    def deliver(self, *arguments, **fields):
        self.write(DELIVER, 7, deliver_sm(*arguments, **fields))
        self.expect(DELIVER | RESPONSE)

    def _take(self, length):
        data = b""
        while len(data) < length:
            data += (more := self.connection.recv(length - len(data)))
            assert more, "the connection ended"
        return data


@pytest.fixture
def add_link(cleanup):
    """add_link(gateway, name, **settings) gives a function that takes that link's next bind."""
    def add(gateway, name="carrier", **settings):
        listener = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
        listener.settimeout(PATIENCE)
        gateway.set(f"smpp {name}", url=f"smpp://shop@127.0.0.1:{listener.getsockname()[1]}",
                    reconnect_delay="20ms", **settings)
        return lambda: Bind(cleanup.enter_context(listener.accept()[0]))

    return add


@pytest.fixture
def node(sqlite, make_gateway):
    return make_gateway(sqlite)


def test_an_answer_from_the_last_connection_decides_no_new_part(node, sqlite, add_link):
    next_bind = add_link(node)
    node.start()
    old, first = next_bind(), sqlite.insert(TO, "First")
    unanswered = old.expect(SUBMIT)
    old.connection.close()
    sqlite.wait_status(first, "unknown")
    new, second = next_bind(), sqlite.insert(OTHER, "Second")
    sequence = new.expect(SUBMIT)
    new.write(SUBMIT | RESPONSE, unanswered, status=0x0B)
    new.write(SUBMIT | RESPONSE, sequence, b"2\0")
    assert sqlite.wait_status(second, "sent", "failed")["status"] == "sent"


def test_answers_that_follow_the_centres_unbind_count(node, sqlite, add_link):
    next_bind = add_link(node)
    node.start()
    bind, row = next_bind(), sqlite.insert(TO, "Before maintenance")
    sequence = bind.expect(SUBMIT)
    bind.write(UNBIND, 1)
    bind.write(ENQUIRE, 2)
    bind.expect(ENQUIRE | RESPONSE)
    bind.write(SUBMIT | RESPONSE, sequence, b"1\0")
    assert bind.expect(UNBIND | RESPONSE) == 1
    assert sqlite.wait_status(row, "sent", "unknown")["status"] == "sent"
    bind, row = next_bind(), sqlite.insert(TO, "Never answered")
    bind.expect(SUBMIT)
    bind.write(UNBIND, 1)
    bind.expect(UNBIND | RESPONSE)
    sqlite.wait_status(row, "unknown")


def test_the_same_text_after_a_clean_restart_is_a_new_message(node, sqlite, add_link):
    next_bind = add_link(node)
    node.start()
    bind = next_bind()
    bind.deliver(b"YES")
    node.process.terminate()
    bind.write(UNBIND | RESPONSE, bind.expect(UNBIND))
    node.wait_exit(0)
    node.start()
    next_bind().deliver(b"YES")
    sqlite.wait_inbox(2)


def test_a_failure_in_an_intermediate_notice_is_not_final(node, sqlite, add_link):
    next_bind = add_link(node)
    node.start()
    bind, row = next_bind(), sqlite.insert(TO, "Hi")
    bind.accept(b"a1")
    bind.deliver(b"id:a1 stat:UNDELIV err:027", esm_class=0x20)
    bind.deliver(b"id:a1 stat:DELIVRD", esm_class=0x04)
    assert sqlite.wait_status(row, "delivered", "undelivered")["status"] == "delivered"


def test_receipts_that_come_from_the_centres_own_number(node, sqlite, add_link):
    next_bind = add_link(node, receipt_recipient=False)
    node.start()
    bind, row = next_bind(), sqlite.insert(TO, "Hi")
    bind.accept(b"a1")
    bind.deliver(b"id:a1 stat:DELIVRD", esm_class=0x04, sender=b"\1\00115555550000")
    sqlite.wait_status(row, "delivered")


@pytest.mark.parametrize("id", [b"a1", b"a3"])
def test_one_receipt_for_a_whole_long_message(node, sqlite, add_link, id):
    next_bind = add_link(node, receipt_per="message")
    node.start()
    bind, row = next_bind(), sqlite.insert(TO, long_text(3))
    bind.accept(b"a1")
    bind.accept(b"a2")
    last = bind.expect(SUBMIT)
    bind.deliver(b"id:%s stat:DELIVRD" % id, esm_class=0x04)
    bind.write(SUBMIT | RESPONSE, last, b"a3\0")
    sqlite.wait_status(row, "delivered")


def test_receipts_that_cannot_be_used_are_told_of(node, add_link):
    next_bind = add_link(node)
    node.start()
    bind = next_bind()
    bind.deliver(b"id:a1 stat:DELIVRD", esm_class=0x04)
    node.wait_log("warning: a receipt with the id a1 fits no message")
    bind.deliver(b"stat:DELIVRD", esm_class=0x04)
    node.wait_status(lambda status: "receipt without an id" in " ".join(status["problems"]))
    node.command("reset", "carrier")
    next_bind()
    node.wait_status(lambda status: not status["problems"])


@pytest.mark.parametrize("account", [None, "another"])
def test_the_links_of_one_account_receive_as_one(node, sqlite, add_link, make_database, account):
    shop = make_database("sqlite")
    node.set("database shop", url=shop.url)
    next_binds = [add_link(node, "one", inbox="main"),
                  add_link(node, "two", inbox="main", account=account)]
    node.set("receiving", join_timeout="1s" if account else None).start()
    one, two = (next_bind() for next_bind in next_binds)
    row = shop.insert(TO, "Question", route="one")
    one.accept(b"a1")
    shop.wait_status(row, "sent")
    two.deliver(b"\5\0\3\x09\2\1Half ", esm_class=0x40)
    one.deliver(b"\5\0\3\x09\2\2and half", esm_class=0x40)
    if account:
        assert [row["complete"] for row in shop.wait_inbox(1) + sqlite.wait_inbox(1)] == [0, 0]
        return
    assert [row["body"] for row in shop.wait_inbox(1)] == ["Half and half"]
    two.deliver(b"id:a1 stat:DELIVRD", esm_class=0x04)
    shop.wait_status(row, "delivered")
    one.deliver(b"Twice")
    two.deliver(b"Twice")
    one.deliver(b"Once")
    one.connection.close()
    next_binds[0]()
    two.deliver(b"Once")
    two.deliver(b"End")
    assert [row["body"] for row in shop.wait_inbox(5)[1:]] == ["Twice", "Twice", "Once", "End"]


@pytest.mark.parametrize("reports", [True, False])
def test_a_reply_that_overtakes_the_answer_follows_its_database(node, add_link, make_database,
                                                                reports):
    shop = make_database("sqlite")
    next_bind = add_link(node.set("database shop", url=shop.url), inbox="main")
    node.start()
    bind = next_bind()
    shop.insert(TO, "Question", want_report=reports)
    bind.expect(SUBMIT)
    bind.deliver(b"STOP")
    shop.wait_inbox(1)
    bind.connection.close()


def test_phones_whose_queues_stay_full_hold_up_nobody_else(make_link):
    gateway, database, centre = make_link(send_timeout="1s")
    centre.fail(QUEUE_FULL, count=ALL, prefix="+1555000")
    database.insert_many((f"+1555000{n:04}", "Later") for n in range(6))
    gateway.start()
    centre.wait_for_events("refused", 18)
    send(database)
    assert "keeps failing" not in gateway.log()
    centre.mend()
    database.wait_all("delivered")


def test_a_full_queue_for_everybody_is_a_problem(make_link):
    gateway, database, centre = make_link(send_timeout="300ms", in_flight=1)
    centre.fail(QUEUE_FULL, count=ALL)
    database.insert_many((f"+1555000{n:04}", "Later") for n in range(30))
    gateway.start()
    wait_until(lambda: "0x14" in " ".join(gateway.status()["problems"]), "the problem")

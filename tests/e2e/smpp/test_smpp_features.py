"""What was built for modems, over a link."""
import pytest

from harness import wait_until
from harness.centre import join_air
from harness.gammu_tables import LONG, queue, wait_sent
from harness.layouts import create_gammu, rows
from harness.scheduling import TO, outcome


@pytest.mark.parametrize("joining", ["header", "payload"])
def test_gammus_tables(mysql, make_centre, make_gateway, joining):
    centre = make_centre()
    create_gammu(mysql)
    gateway = make_gateway(mysql).set("database main", layout="gammu")
    queue(mysql, LONG + "😀", DeliveryReport="yes")
    gateway.set("smpp carrier", **centre.link, long_messages=joining).start()
    wait_sent(mysql, ["DeliveryOK"] * 3)
    assert [text for _, text in join_air(centre.air())] == [LONG + "😀"]
    text = "长" * 79 + "🚒" + "长" * 200
    centre.receive(text, TO, long=joining)
    wait_until(lambda: "".join(row["TextDecoded"] for row in rows(mysql, "inbox")).startswith(text),
               lambda: rows(mysql, "inbox"))
    for row in rows(mysql, "inbox"):
        assert len(bytes.fromhex(row["Text"])) <= 160


def test_an_opt_out(make_link):
    gateway, database, centre = make_link()
    gateway.set("receiving", opt_out_keywords="STOP").start()
    centre.receive("Stop", TO)
    database.wait_inbox(1)
    assert outcome(database, database.insert(TO, "Offer"), "failed", "delivered") == "blocked"
    assert not centre.air()


def test_no_character_is_cut_at_a_parts_end(make_link):
    gateway, database, centre = make_link()
    texts = ["a" * 152 + "€" + "b" * 20, "@" * 161, "a" * 159 + "{", "好" * 66 + "🚒" * 5]
    database.insert_many((TO, text) for text in texts)
    gateway.start()
    database.wait_all("delivered")
    assert join_air(centre.air()) == [(TO, text) for text in texts]


def test_reloads_and_stops_leave_nothing_in_doubt(make_link):
    gateway, database, centre = make_link({"answer_ms": 30})
    messages = [(f"+1555555{n:04}", f"{n} " * (1 + n % 2 * 90)) for n in range(120)]
    database.insert_many(messages)
    gateway.start()
    for step in range(1, 5):
        centre.wait_for_air(30 * step)
        gateway.set("smpp carrier", in_flight=4 + step)
        gateway.command("reload") if step % 2 else gateway.restart()
    database.wait_all("delivered")
    assert sorted(join_air(centre.air())) == messages
    assert len(centre.air()) == database.value("SELECT sum(parts) FROM sms_outbox")

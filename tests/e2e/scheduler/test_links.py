"""SMPP links under the scheduler, the journal and the limits that modems have."""
from collections import Counter

import pytest

from harness import wait_until
from harness.backlog import assert_sent_once, queue
from harness.centre import QUEUE_FULL, THROTTLED, join_air
from harness.scheduling import OTHER, TO, long_text, outcome, send, texts, wait_held
from harness.simulator import ALL

EMPTY_ACCOUNT = 0x401


@pytest.fixture
def make_link(make_database, make_centre, make_gateway):
    """Gives (gateway, database, centre), migrated. The link is [smpp carrier]."""
    def make(**settings):
        database, centre = make_database("sqlite"), make_centre(**settings)
        gateway = make_gateway(database).set("smpp carrier", **centre.link, in_flight=5)
        return gateway.migrate(), database, centre

    return make


def with_backup(gateway, simulator):
    gateway.set("modem spare", device=simulator.device, reserved=True)
    return gateway.set("group all", modems="carrier", backup="spare", prefixes="+1")


def problem_of(gateway, name):
    def about(status):
        return [each for each in status["problems"] if name in each]

    return about(gateway.wait_status(about, f"a problem of {name}"))[0]


def test_the_window_is_filled_and_never_overfilled(make_link):
    gateway, database, centre = make_link(answer_ms=50)
    queue(database, 60)
    gateway.start()
    assert_sent_once(database, centre)
    assert centre.state()["most_in_flight"] == 5
    assert {row["modem"] for row in database.rows()} == {"carrier"}


@pytest.mark.parametrize("fault", ["crash", "cut"])
def test_only_the_parts_in_flight_become_unknown(make_link, fault):
    gateway, database, centre = make_link()
    centre.go_silent(on_air=True, count=5, skip=20)
    queue(database, 60)
    gateway.start()
    centre.wait_for_air(25)
    if fault == "crash":
        gateway.kill().start()
    else:
        centre.cut()
    wait_until(lambda: database.counts() == {"delivered": 55, "unknown": 5}, database.counts)
    assert len(texts(centre)) == len(set(texts(centre))) == 60
    assert {row["body"] for row in database.rows() if row["status"] == "unknown"} \
        == set(texts(centre)[20:25])
    assert "keeps failing" not in gateway.log()


def test_throttling_uses_up_no_attempts(make_link):
    gateway, database, centre = make_link()
    gateway.set("sending", max_attempts=1).start()
    centre.fail(THROTTLED, count=7)
    queue(database, 10)
    assert_sent_once(database, centre)
    assert len(centre.events("refused")) == 7
    assert {row["attempts"] for row in database.rows()} == {1}


def test_one_phones_full_queue_holds_up_nobody_else(make_link):
    gateway, database, centre = make_link()
    centre.fail(QUEUE_FULL, count=ALL, recipient=OTHER)
    stuck = database.insert(OTHER, "later")
    gateway.start()
    centre.wait_for_events("refused")
    send(database)
    centre.mend()
    assert database.wait_status(stuck, "delivered")["attempts"] == 1


@pytest.mark.parametrize("known_status", [True, False])
def test_the_backup_takes_over_from_an_empty_account(make_link, simulator, known_status):
    gateway, database, centre = make_link(credit=3, empty_status=EMPTY_ACCOUNT)
    with_backup(gateway, simulator)
    gateway.set("smpp carrier", no_credit_status=EMPTY_ACCOUNT if known_status else None)
    gateway.start().wait_modems()
    queue(database, 20)
    database.wait_all("delivered")
    assert Counter(row["modem"] for row in database.rows()) == {"carrier": 3, "spare": 17}
    assert len(set(texts(centre) + texts(simulator))) == len(centre.air() + simulator.air()) == 20
    assert "401" in problem_of(gateway, "carrier")


@pytest.mark.slow
def test_an_empty_account_without_a_backup_fails_nothing(make_link):
    gateway, database, centre = make_link(credit=0, empty_status=EMPTY_ACCOUNT)
    gateway.set("smpp carrier", no_credit_status=EMPTY_ACCOUNT).set("sending", max_attempts=1)
    queue(database, 50)
    gateway.start()
    problem_of(gateway, "401")
    centre.mend()
    assert_sent_once(database, centre)
    assert len(centre.events("refused")) <= 10


def test_the_backup_takes_over_from_a_wrong_password_until_it_is_right(make_link, simulator):
    gateway, database, centre = make_link()
    with_backup(gateway, simulator).set("smpp carrier", password="wrong").start()
    gateway.wait_modems("carrier", state="refused")
    assert "password" in problem_of(gateway, "carrier")
    assert send(database, sender="Shop")["modem"] == "spare"
    gateway.set("smpp carrier", password="secret").command("reload")
    gateway.wait_modems()
    assert send(database, sender="Shop")["modem"] == "carrier"
    assert [part["sender"] for part in centre.air()] == ["Shop"]


def test_a_link_is_the_backup_of_modems_and_can_be_paused(make_link, simulator):
    gateway, database, centre = make_link()
    gateway.set("modem m", device=simulator.device).set("smpp carrier", reserved=True)
    gateway.set("group all", modems="m", backup="Carrier", prefixes="+1").start().wait_modems()
    assert send(database)["modem"] == "m"
    assert send(database, route="carrier")["modem"] == "carrier"
    gateway.command("pause", "m")
    assert send(database)["modem"] == "carrier"
    gateway.command("resume", "m")
    gateway.command("pause", "carrier")
    waiting = database.insert(OTHER, "later", route="carrier")
    send(database)
    assert database.row(waiting)["status"] == "queued"


def test_a_link_and_a_modem_cannot_share_a_name(make_link, simulator):
    gateway, _, _ = make_link()
    gateway.set("modem carrier", device=simulator.device)
    assert "named carrier too" in gateway.command("migrate", expect=None).stderr


@pytest.mark.parametrize("joining, submits", [("header", 9), ("payload", 3)])
def test_a_limit_counts_the_parts_in_flight_and_those_of_a_payload(make_link, joining, submits):
    gateway, database, centre = make_link(answer_ms=30)
    gateway.set("smpp carrier", limit_per_hour=10, long_messages=joining)
    database.insert_many((f"+1555000{n:04}", long_text(3)) for n in range(8))
    gateway.start().wait_modems(state="limited")
    wait_until(lambda: database.counts() == {"delivered": 3, "queued": 5}, database.counts)
    assert len(centre.air()) == submits
    assert [text for _, text in join_air(centre.air())] == [long_text(3)] * 3
    assert {row["parts"] for row in database.rows() if row["status"] == "delivered"} == {3}
    wait_until(lambda: database.value("SELECT sum(parts) FROM sms_usage") == 9, "the usage")


def test_the_recipient_limit_and_max_parts_hold_on_a_link(make_link):
    gateway, database, centre = make_link()
    gateway.set("sending", recipient_limit=2, max_parts=2, country_code=1)
    gateway.set("smpp carrier", alphabet="ucs2").start()
    assert outcome(database, database.insert(OTHER, "x" * 150), "failed") == "too_long"
    assert send(database, TO[2:], "x" * 100)["parts"] == 2
    assert outcome(database, database.insert(TO, "one more"), "failed") == "recipient_limit"
    assert [part["recipient"] for part in centre.air()] == [TO] * 2


@pytest.mark.parametrize("answer_id, receipt_id, early", [
    ("upper_hex", "padded_decimal", False), ("decimal", "hex", True)])
def test_each_receipt_reaches_its_own_row_among_one_phones(make_link, answer_id, receipt_id, early):
    gateway, database, centre = make_link(next_id=1, answer_id=answer_id, receipt_id=receipt_id,
                                          receipt="text", report_before_answer=early)
    for _ in range(20):
        centre.report_as("UNDELIV", count=1)
        centre.report_as("DELIVRD", count=1)
    database.insert_many((TO, f"number {n}") for n in range(40))
    gateway.start()
    database.wait_all("delivered", "undelivered")
    assert [row["status"] for row in database.rows()] == ["undelivered", "delivered"] * 20


def test_receipts_and_a_long_message_outlast_a_restart(make_link):
    gateway, database, centre = make_link(hold_reports=True)
    gateway.set("smpp carrier", alphabet="latin1", limit_per_minute=2)
    text = "á" * 300
    id = database.insert(TO, text)
    gateway.start().wait_modems(state="limited")
    wait_held(gateway, 1)
    gateway.stop().set("smpp carrier", alphabet=None, limit_per_minute=None).start()
    database.wait_status(id, "sent")
    assert join_air(centre.air()) == [(TO, text)]
    gateway.kill().start()
    assert centre.release_reports() == 3
    assert database.wait_status(id, "delivered")["parts"] == 3


def test_replies_are_joined_and_go_to_the_database_that_wrote(make_link, make_database):
    gateway, main, centre = make_link()
    shop = make_database("sqlite")
    gateway.set("database shop", url=shop.url).set("smpp carrier", inbox="main").start()
    send(shop)
    bodies = [letter * 400 for letter in "aжé"]
    centre.receive(bodies[0], TO, long="header", order=[3, 1, 2])
    centre.receive(bodies[1], TO, long="sar")
    centre.receive(bodies[2], TO, long="payload")
    centre.receive("YES", OTHER)
    centre.receive("YES", OTHER)
    assert [(row["sender"], row["body"], row["modem"], bool(row["complete"]))
            for row in shop.wait_inbox(3)] == [(TO, body, "carrier", True) for body in bodies]
    assert [row["body"] for row in main.wait_inbox(2)] == ["YES"] * 2


def test_no_incoming_message_is_lost_or_repeated_by_crashes(make_link):
    gateway, database, centre = make_link()
    gateway.start().wait_modems()
    for number in range(3):
        before = centre.state()["acknowledged"]
        centre.receive(f"{number} {{n}}", count=700)
        centre.wait_for_state(lambda state: state["acknowledged"] > before)
        gateway.kill().start()
    centre.wait_for_state(lambda state: not state["waiting"] and not state["unacknowledged"])
    database.wait_inbox(2100)
    gateway.stop()
    bodies = [row["body"] for row in database.inbox()]
    assert len(bodies) == len(set(bodies)) == 2100

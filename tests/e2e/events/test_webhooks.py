"""Webhooks, against a receiver on loopback."""
import sqlite3
import time
from contextlib import closing
from datetime import datetime

import pytest

from harness import wait_until
from harness.api import api_of, port_of
from harness.webhook import SECRET, Receiver

pytestmark = pytest.mark.engines("sqlite")

PHONE = "+15555550123"


@pytest.fixture
def receiver(gateway, cleanup):
    server = cleanup.enter_context(Receiver())
    gateway.set("webhook app", **server.settings).environment["no_proxy"] = "*"
    return server


def is_delivered(event):
    return event["message"]["status"] == "delivered"


def test_statuses_messages_and_trouble_are_told(gateway, database, simulator, receiver):
    gateway.set("service", trouble_after="0s").start().wait_modems()
    id = database.insert(PHONE, "private", client_ref="order-1")
    database.insert("nobody", "x")
    [event] = receiver.wait("status", is_delivered)
    assert database.row(id)["status"] == "delivered" and "private" not in str(receiver.events)
    assert event["database"] == "main" and event["message"].items() \
        >= dict(id=id, client_ref="order-1", recipient=PHONE, modem="m0", parts=1).items()
    receiver.wait("status", lambda event: event["message"]["error_code"] == "bad_recipient")
    simulator.receive("Grüße " * 40, sender=PHONE)
    [event] = receiver.wait("received")
    assert (event["message"]["sender"], event["message"]["body"]) == (PHONE, "Grüße " * 40)

    wait_until(lambda: len([each for each in receiver.events if "state" in each]) % 2 == 0)
    receiver.events.clear()
    simulator.unplug()
    [began] = receiver.wait("trouble")
    assert (began["state"], began["problem"]["modem"]) == ("began", "m0")
    gateway.stop()
    simulator.plug()
    gateway.start()
    receiver.wait("trouble", lambda event: event["state"] == "ended")
    assert not any(event["type"] != "trouble" for event in receiver.events)


def test_events_outlast_failures_and_a_crash(gateway, database, simulator, receiver):
    receiver.status = 302
    gateway.start()
    database.insert_many([(PHONE, f"text {n}") for n in range(250)])
    simulator.receive("hello")
    database.wait_all("delivered")
    database.wait_inbox(1)
    status = gateway.wait_status(lambda status: status["attention"] and receiver.tries > 1)
    assert [(each["code"], each["webhook"]) for each in status["attention"]] \
        == [("webhook_failing", "app")]
    assert status["healthy"] and SECRET not in gateway.command("config").stdout + gateway.log()
    gateway.kill()
    receiver.status = 200
    gateway.start()
    events = receiver.wait("status", is_delivered, 250)
    assert sorted(event["message"]["id"] for event in events) == list(range(1, 251))
    assert len({event["id"] for event in events}) == 250 and len(receiver.wait("received")) == 1


@pytest.mark.slow
def test_a_silent_endpoint_holds_up_nothing(gateway, database, receiver, cleanup):
    other = cleanup.enter_context(Receiver())
    receiver.status = None
    gateway.set("webhook app", timeout="1h").start()
    database.insert(PHONE, "before")
    database.wait_all("delivered")
    wait_until(lambda: receiver.tries)
    gateway.set("webhook other", **other.settings, events="status").command("reload")
    id = database.insert(PHONE, "after")
    assert [event["message"]["id"] for event in other.wait("status", is_delivered)] == [id]
    gateway.stop()


def test_a_webhook_hears_only_of_its_database(gateway, database, make_database, simulator,
                                              receiver):
    theirs = make_database("sqlite")
    gateway.set("database theirs", url=theirs.url).set("modem m0", inbox="main")
    gateway.set("webhook app", database="theirs").start()
    simulator.receive("ours")
    database.wait_inbox(1)
    database.wait_status(database.insert(PHONE, "ours"), "delivered")
    theirs.insert(PHONE, "theirs")
    receiver.wait("status", is_delivered)
    assert {event["database"] for event in receiver.events} == {"theirs"}


@pytest.mark.slow
def test_what_waits_is_bounded_and_goes_with_its_webhook(gateway, receiver):
    def journal(sql):
        with closing(sqlite3.connect(gateway.state_dir / "journal.db")) as link, link:
            return link.execute(sql).fetchall()

    receiver.status = 500
    gateway.start().stop()
    journal("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100005) "
            "INSERT INTO notices (subscriber, event) "
            "SELECT 'webhook app', json_object('id', i) FROM n")
    gateway.start().wait_log("dropped the oldest 5 ")
    gateway.stop()
    assert journal("SELECT count(*), min(id) FROM notices") == [(100000, 6)]
    gateway.remove("webhook app").start().stop()
    assert journal("SELECT * FROM notices") == journal("SELECT * FROM cursors") == []


def test_mistakes_in_the_settings_are_named(gateway):
    for settings, word in [(dict(url="file:///x", secret=SECRET), "https://"),
                           (dict(url="http://127.0.0.1:1/", secret="short"), "16 characters"),
                           (dict(secret=SECRET, events="sent"), "call or trouble"),
                           (dict(events=None, database="mian"), "did you mean main")]:
        assert word in gateway.set("webhook app", **settings).command("config", expect=1).stderr


def empty_outbox(database, engine):
    """So that the next row has id 1 again."""
    database.run_script({"postgres": "TRUNCATE sms_outbox RESTART IDENTITY",
                         "mysql": "TRUNCATE sms_outbox",
                         "sqlite": "DELETE FROM sms_outbox; DELETE FROM sqlite_sequence"}[engine])


@pytest.mark.engines("sqlite", "postgres", "mysql")
@pytest.mark.parametrize("heard_of_sending", [True, False])
@pytest.mark.slow_with(engine=["postgres", "mysql"], heard_of_sending=[True])
@pytest.mark.slow_with(engine=["postgres", "mysql"])
def test_an_event_never_describes_another_row(gateway, database, engine, simulator, receiver,
                                              heard_of_sending):
    """Unless `heard_of_sending`, an earlier event holds the webhook up until the row is gone."""
    simulator.hold_reports()
    receiver.status = 200 if heard_of_sending else 500
    api = api_of(gateway.set("webhook app", events="status, received"))
    simulator.receive("earlier")
    wait_until(lambda: receiver.tries)
    id = database.insert("+1 555 555 0123", "old", client_ref="old")
    database.wait_status(id, "sent")
    if heard_of_sending:
        receiver.wait("status")
    assert len(api.get(f"messages/{id}/attempts")["attempts"]) == 1
    gateway.stop()
    empty_outbox(database, engine)
    assert database.insert("+15555550199", "new", client_ref="new", send_at=database.now(600)) == id
    receiver.status = 200
    gateway.start().wait_modems()
    api.port = port_of(gateway)
    simulator.release_reports()
    [event] = receiver.wait("status", is_delivered)
    assert (event["message"]["client_ref"], event["message"]["recipient"]) \
        == (("old", "+1 555 555 0123") if heard_of_sending else (None, PHONE))
    assert abs(datetime.fromisoformat(event["message"]["sent_at"]).timestamp() - time.time()) < 300
    assert "new" not in str(receiver.events)
    assert api.get(f"messages/{id}/attempts")["attempts"] == []


@pytest.mark.parametrize("section", ["database main", "webhook app"])
@pytest.mark.parametrize("how", ["reload", "restart"])
@pytest.mark.slow_with(how=["restart"])
def test_a_renamed_section_keeps_its_waiting_events(gateway, database, simulator, receiver,
                                                    section, how):
    receiver.status = 500
    gateway.start()
    ids = [database.insert(PHONE, "x", client_ref=f"ref{n}") for n in range(3)]
    simulator.receive("hello")
    database.wait_all("delivered")
    database.wait_inbox(1)
    settings = gateway.sections[section]
    gateway.remove(section).set(section + "2", **settings)
    gateway.command("reload") if how == "reload" else gateway.restart()
    receiver.status = 200
    events = receiver.wait("status", is_delivered, 3)
    assert {event["message"]["id"] for event in events} == set(ids)
    receiver.wait("received")


@pytest.mark.engines("postgres")
@pytest.mark.slow
def test_a_dead_nodes_rows_are_told_by_another(gateway, database, simulator, receiver,
                                               make_gateway):
    doomed = make_gateway(database, simulator.devices).set("service", node_timeout="4s")
    doomed.set("sending", look_ahead="1s").set_modems(send_timeout="10m").start().wait_modems()
    simulator.go_silent(on_air=True)
    id = database.insert(PHONE, "private", client_ref="order-1")
    simulator.wait_for_air()
    doomed.kill()
    gateway.start()
    [event] = receiver.wait("status")
    assert event["message"].items() >= dict(id=id, client_ref="order-1", recipient=PHONE,
                                            status="unknown", error_code="node_lost").items()
    assert "private" not in str(event)

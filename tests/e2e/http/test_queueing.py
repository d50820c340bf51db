"""What every way in shares: the checks at the door, the wake-up, and a row's content columns."""
import pytest

from harness.api import api_of

PHONE = "+15555550123"


def test_a_queued_message_waits_for_no_poll(gateway, database):
    api = api_of(gateway.set("database main", poll_interval="1m"))
    gateway.wait_modems()
    for _ in range(3):
        api.wait_status(api.send()["id"], "sent", "delivered")


@pytest.mark.engines("sqlite")
def test_a_number_that_is_not_allowed_is_refused_at_the_door(gateway, database):
    api = api_of(gateway.set("sending", allowed_prefixes="+1555"))
    abroad = {"recipient": "+447700900123", "body": "x"}
    assert "allowed_prefixes" in api.post("messages", abroad, expect=400)["error"]
    assert api.post("messages/batch", {"messages": [{**abroad, "recipient": PHONE}, abroad]},
                    expect=400)["field"] == "messages[1].recipient"
    assert "allowed_prefixes" in gateway.command("send", "+447700900123", "x", expect=1).stderr
    assert api.walk("messages") == []


def test_the_content_columns(gateway, database, simulator):
    api = api_of(gateway)
    for columns in ({"coding": "ucs2", "message_class": 1, "sender": "Shop"},
                    {"coding": "binary", "destination_port": 2948, "source_port": 9200},
                    {"coding": "", "message_class": 0, "destination_port": 0, "sender": ""}):
        api.wait_status(database.insert(PHONE, "00ff", **columns), "sent", "delivered")
    after_number = [each["pdu"].upper().split("5155550521F3")[1] for each in simulator.air()]
    assert [(rest[2:4], rest[8:]) for rest in after_number] \
        == [("19", "0030003000660066"), ("04", "0605040B8423F000FF"), ("00", "3098D90C")]
    for columns in ({"coding": "hex"}, {"message_class": 4}, {"destination_port": 65536},
                    {"sender": "a\nb"}, {"coding": "binary"}):
        row = api.wait_status(database.insert(PHONE, "0fg", **columns), "failed")
        assert row["error_code"] == "bad_text"

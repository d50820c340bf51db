"""What every way in shares: the checks at the door, the wake-up, and a row's content columns."""
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import wait_until
from harness.api import api_of

PHONE = "+15555550123"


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


def all_at_once(api, messages):
    """(status, answer) for each."""
    def post(message):
        reply, content = api.exchange("POST", "messages", json.dumps(message))
        return reply.status, json.loads(content)

    with ThreadPoolExecutor(32) as pool:
        return list(pool.map(post, messages))


def test_requests_that_share_a_commit_keep_their_own_outcomes(gateway, database):
    api = api_of(gateway)
    api.post("pause")
    api.send(campaign="over")
    api.post("campaigns/over/cancel")
    messages = [{"recipient": PHONE, "body": f"text {n // 2}", "client_ref": f"ref {n // 2}",
                 "campaign": "over" if n % 50 < 2 else None} for n in range(300)]
    answers = all_at_once(api, messages)
    for message, first, second in zip(messages[::2], answers[::2], answers[1::2]):
        assert sorted((first[0], second[0])) == ([409, 409] if message["campaign"] else [200, 201])
        if not message["campaign"]:
            assert first[1] == second[1] and first[1]["body"] == message["body"]
    gateway.kill().start()
    assert {(row["id"], row["body"]) for row in api_of(gateway).walk("messages")[:-1]} \
        == {(row["id"], row["body"]) for status, row in answers if status == 201}


def test_a_limit_holds_for_requests_that_share_a_commit(gateway, database):
    api = api_of(gateway, "sender", "--limit-per-day", "45")
    answers = all_at_once(api, [{"recipient": PHONE, "body": "x"}] * 100)
    assert sorted(status for status, _ in answers) == [201] * 45 + [429] * 55
    assert len(api.walk("messages")) == 45


@pytest.mark.engines("postgres")
def test_a_request_that_waits_for_a_lock_holds_up_no_other(gateway, database):
    api = api_of(gateway)
    with database.connect() as application, ThreadPoolExecutor(1) as pool:
        application.execute("BEGIN")
        application.insert(PHONE, "mine", client_ref="taken")
        waiting = pool.submit(all_at_once, api, [{"recipient": PHONE, "body": "x",
                                                  "client_ref": "taken"}])
        wait_until(lambda: database.query("SELECT 1 FROM pg_locks WHERE NOT granted"))
        api.send()
        assert not waiting.done()
        application.execute("COMMIT")
        assert [(status, row["body"]) for status, row in waiting.result()] == [(200, "mine")]


@pytest.mark.engines("sqlite")
def test_a_list_names_the_numbers_that_are_not_allowed(gateway, database):
    api = api_of(gateway.set("sending", allowed_prefixes="+1555"))
    preview = api.post("import/preview", {"csv": f"phone\n{PHONE}\n+447700900123\n", "body": "x"})
    assert [each["code"] for each in preview["problems"]] == ["not_allowed"]

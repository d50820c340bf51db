"""Following, pausing and cancelling campaigns. What was sent is judged by the air."""
import signal
import time
from collections import Counter
from urllib.parse import quote

import pytest

from harness import wait_until
from harness.api import api_of
from harness.outboxes import CustomOutbox, GammuOutbox, SmsserverOutbox
from harness.simulator import decode_air

NAME = "spring/2027 促销"
PATH = f"campaigns/{quote(NAME, safe='')}"
OTHER = "+15559999999"
sqlite_only = pytest.mark.engines("sqlite")


def messages(count, first=0):
    return [(f"+1555{n:07}", f"offer {n}") for n in range(first, first + count)]


def post_batch(api, count, first=0, expect=201, **fields):
    return api.post("messages/batch", {"campaign": NAME, "messages": [
        {"recipient": to, "body": body, **fields} for to, body in messages(count, first)]},
        expect=expect)


def offers(simulator):
    return Counter(part["text"] for part in simulator.air() if part["text"].startswith("offer"))


def wait_campaign(api, **wanted):
    def look():
        campaign = api.get(PATH)
        return wanted.items() <= {**campaign, **campaign["counts"]}.items() and campaign

    return wait_until(look, lambda: f"{wanted} in {api.get(PATH)}")


def send_other(api):
    """It has a higher id than the campaign's rows, so they would leave before it."""
    api.wait_status(api.send("other", OTHER)["id"], "sent", "delivered")


def stop_midway(api, simulator, action, modems=1):
    """Gives how many offers have left, once it is certain that no more do."""
    simulator.wait_for_air(3)
    assert api.post(f"{PATH}/{action}", expect=200)["unconfirmed"] == []
    at_answer = offers(simulator).total()
    for _ in range(3):
        send_other(api)
    assert offers(simulator).total() <= at_answer + modems
    return offers(simulator).total()


@pytest.mark.main_job
def test_a_pause_holds_claimed_and_later_rows_and_no_others(gateway, database, simulator):
    simulator.set(send_ms=100)
    api = api_of(gateway, "sender")
    database.insert_many(messages(100), campaign=NAME)
    left = stop_midway(api, simulator, "pause")
    assert left < 100
    database.insert_many(messages(5, 100), campaign=NAME)
    gateway.restart()
    api = api_of(gateway, "sender")
    send_other(api)
    campaign = wait_campaign(api, state="paused", total=105, queued=105 - left, sending=0)
    assert (offers(simulator).total(), campaign["finish_at"]) == (left, None)
    assert campaign["changed_by"].startswith("token:")

    simulator.set(send_ms=0)
    api.post(f"{PATH}/resume", expect=200)
    wait_campaign(api, state="finished", delivered=105)
    assert offers(simulator) == Counter(body for _, body in messages(105))


def test_a_cancel_is_not_undone_by_an_old_copy(gateway, database, simulator):
    simulator.set(send_ms=100)
    api = api_of(gateway, "sender")
    ids = post_batch(api, 300)["ids"]
    later = database.insert("+15550001000", "offer later", campaign=NAME,
                            send_at=database.now(3600))
    left = stop_midway(api, simulator, "cancel")
    wait_campaign(api, state="cancelled", cancelled=301 - left, delivered=left)
    assert database.row(later)["error_code"] == "campaign_cancelled"
    post_batch(api, 1, 400, expect=409)
    api.post(f"{PATH}/pause", expect=409)
    database.wait_status(database.insert("+15550001001", "offer late", campaign=NAME), "cancelled")

    api.post(f"{PATH}/resume", expect=200)
    database.execute("UPDATE sms_outbox SET status = 'queued', claim_token = NULL, "
                     "error_code = NULL WHERE id = ?", ids[-1])
    database.wait_status(ids[-1], "cancelled")
    api.wait_status(post_batch(api, 1, 400)["ids"][0], "delivered")
    assert offers(simulator) == Counter(body for _, body in messages(left) + messages(1, 400))


@pytest.mark.engines("postgres", "mysql")
@pytest.mark.parametrize("action", ["pause", "cancel"])
def test_the_answer_waits_for_the_other_node(make_gateway, database, make_simulator, action):
    simulator = make_simulator(modems=2, send_ms=50)
    nodes = [make_gateway(database, {f"m{n}": simulator.devices[n]}).migrate() for n in range(2)]
    for node in nodes:
        node.start(wait=False)
    for node in nodes:
        node.wait_modems().wait_log("other nodes share it")
    api = api_of(nodes[0], "sender")
    database.insert_many(messages(600), campaign=NAME)
    simulator.wait_for_air(2, modem=1)
    left = stop_midway(api, simulator, action, modems=2)
    assert left < 600
    wait_campaign(api, **{"queued" if action == "pause" else "cancelled": 600 - left})
    assert set(offers(simulator).values()) == {1}


@pytest.mark.slow
@pytest.mark.engines("postgres")
def test_a_node_that_does_not_confirm_is_named(make_gateway, database, make_simulator):
    simulator = make_simulator(modems=2)
    nodes = [make_gateway(database, {f"m{n}": simulator.devices[n]}).start() for n in range(2)]
    api = api_of(nodes[0].wait_status(lambda s: len(s["databases"][0]["nodes"]) == 2) and nodes[0])
    database.insert("+15550000001", "offer", campaign=NAME, send_at=database.now(3600))
    frozen = nodes[1].status()["node"]
    nodes[1].signal(signal.SIGSTOP)
    try:
        assert api.post(f"{PATH}/pause", expect=202)["unconfirmed"] == [frozen]
    finally:
        nodes[1].signal(signal.SIGCONT)


@sqlite_only
@pytest.mark.parametrize("action", ["pause", "cancel"])
def test_a_long_message_stops_between_its_parts(gateway, database, simulator, action):
    simulator.set(send_ms=300)
    api = api_of(gateway, "sender")
    text = "offer " * 200
    id = api.send(text, campaign=NAME)["id"]
    simulator.wait_for_air(1)
    api.post(f"{PATH}/{action}", expect=200)
    at_answer = len(simulator.air())
    simulator.set(send_ms=0)
    for _ in range(3):
        send_other(api)
    assert len(simulator.air()) - 3 <= at_answer + 1 < 8
    if action == "cancel":
        assert "part(s) had left" in api.wait_status(id, "cancelled")["error_text"]
        return
    api.post(f"{PATH}/resume")
    api.wait_status(id, "delivered")
    assert Counter(each.text for each in decode_air(simulator.air())) == {text: 1, "other": 3}
    assert len(simulator.air()) == 8 + 3


@sqlite_only
def test_a_pause_stops_max_age_but_not_expires_at(gateway, database, simulator):
    api = api_of(gateway.set("sending", max_age="1h"), "sender")
    database.insert("+15550000009", "offer 9", campaign=NAME, send_at=database.now(3600))
    api.post(f"{PATH}/pause")
    old = database.insert("+15550000001", "offer 1", campaign=NAME, created_at=database.now(-7200))
    timed = database.insert("+15550000002", "offer 2", campaign=NAME, expires_at=database.now(1))
    assert "paused" in database.wait_status(timed, "expired")["error_text"]
    assert [(each["error_code"], each["count"]) for each in api.get(PATH)["failures"]] \
        == [("expired", 1)]
    assert database.row(old)["status"] == "queued"
    api.post(f"{PATH}/resume")
    database.wait_status(old, "delivered")
    assert offers(simulator) == {"offer 1": 1}


@pytest.mark.parametrize("layout", [SmsserverOutbox, GammuOutbox, CustomOutbox])
def test_other_peoples_tables(gateway, database, simulator, layout):
    simulator.set(send_ms=50)
    api = api_of(gateway.set("database main", **layout(database).create().settings()), "sender")
    ids = post_batch(api, 150)["ids"]
    left = stop_midway(api, simulator, "pause")
    wait_campaign(api, state="paused", total=150, queued=150 - left, delivered=left)
    assert [each["name"] for each in api.get("campaigns")["campaigns"]] == [NAME]
    for id in ids[0], ids[-1]:
        row = api.get(f"messages/{id}")
        assert (row["campaign"], row["created_by"][:6]) == (NAME, "token:")
    api.post(f"{PATH}/resume")
    wait_until(lambda: offers(simulator).total() > left + 1)
    left = stop_midway(api, simulator, "cancel")
    wait_campaign(api, state="cancelled", delivered=left, cancelled=150 - left)
    assert offers(simulator) == Counter(body for _, body in messages(left))


def test_failures_replies_and_the_export(gateway, database, simulator):
    api = api_of(gateway, "sender")
    database.execute("INSERT INTO sms_blocklist (number) VALUES ('+15550000000')")
    database.insert_many(messages(4) + [("nobody", "offer"), ("no one", "offer")], campaign=NAME)
    database.insert("nobody else", "not of the campaign", campaign="")
    wait_campaign(api, state="finished", delivered=3, failed=3, total=6)
    api.wait_status(api.send("Your code", "+15550000002", campaign="codes")["id"], "delivered")
    for sender in "+15550000002", OTHER, "15550000001":
        simulator.receive(f"from {sender}", sender)
    campaign = wait_until(lambda: (found := api.get(PATH))["replies"]["count"] and found)
    assert [each["body"] for each in campaign["replies"]["latest"]] == ["from 15550000001"]
    assert [(each["error_code"], each["count"]) for each in campaign["failures"]] \
        == [("bad_recipient", 2), ("blocked", 1)]
    assert [each["name"] for each in api.get("campaigns")["campaigns"]] == ["codes", NAME]
    assert [each["name"] for each in api.get("campaigns", search="spr")["campaigns"]] == [NAME]
    page = api.get("campaigns", limit=1)
    assert api.get("campaigns", after=page["next"])["campaigns"][0]["name"] == NAME
    failed = api.get("export/messages.csv", campaign=NAME, status="failed")
    assert (len(failed.splitlines()), "nobody else" in failed) == (1 + 3, False)

    watcher = api_of(gateway, "watcher")
    seen = watcher.get(PATH)
    assert (seen["body"], seen["replies"]["latest"][0]["body"]) == (None, None)
    assert watcher.get("campaigns")["campaigns"][0]["body"] is None
    watcher.post(f"{PATH}/pause", expect=403)


@sqlite_only
def test_the_time_to_finish_follows_the_limit(gateway, database, simulator):
    api = api_of(gateway.set_modems(limit_per_minute=10), "admin")
    database.insert_many(messages(90), campaign=NAME)
    began = time.monotonic()
    campaign = wait_campaign(api, delivered=10)
    assert campaign["per_minute"] == 10
    assert 8 * 60 - (time.monotonic() - began) - 5 <= campaign["seconds_left"] <= 8 * 60 + 1
    gateway.command("pause")
    wait_campaign(api, seconds_left=None)


@sqlite_only
def test_the_time_to_finish_follows_the_databases_limit(gateway, database, simulator):
    api = api_of(gateway.set("database main", limit_per_day=20), "sender")
    database.insert_many(messages(50), campaign=NAME)
    wait_campaign(api, delivered=20)
    # Twenty more go tomorrow, and the rest the day after. A day may have 23 or 25 hours.
    wait_until(lambda: 23 * 3600 <= (api.get(PATH)["seconds_left"] or 0) <= 50 * 3600)
    assert offers(simulator).total() == 20


@sqlite_only
def test_names_and_scope(gateway, database, make_database):
    shop = make_database("sqlite")
    api = api_of(gateway.set("database shop", url=shop.url).set_modems(inbox="main"), "sender")
    for name in "x" * 101, " x", "x ", "a\nb", "..":
        refusal = api.post("messages", {"recipient": OTHER, "body": "x", "campaign": name},
                           expect=400)
        assert refusal["field"] == "campaign"
    longest = "😀" * 100
    gateway.command("send", OTHER, "x", "--campaign", longest, "--database", "main")
    assert api.get(f"campaigns/{quote(longest)}")["total"] == 1
    for path in "campaigns/none", "campaigns/%ff":
        api.get(path, expect=404)
        api.post(f"{path}/pause", expect=404)

    limited = api_of(gateway, "sender", "--database", "shop")
    assert wait_until(lambda: limited.get("campaigns", expect=0).get("campaigns") == [])
    limited.post(f"campaigns/{quote(longest)}/cancel", expect=404)
    limited.post(f"campaigns/{quote(longest)}/cancel", database="main", expect=403)


@sqlite_only
@pytest.mark.parametrize("key", ["INTEGER", "TEXT"])
def test_replies_are_found_behind_many_newer_rows(gateway, database, simulator, key):
    """The table has no times. With text keys it has no index of phones either."""
    database.execute(f"CREATE TABLE texts (id {key} PRIMARY KEY DEFAULT 1, phone TEXT, body TEXT, "
                     "state TEXT)")
    api = api_of(gateway.set("database main", layout="custom", table="texts", key_column="id",
                             recipient_column="phone", body_column="body", status_column="state"))
    post_batch(api, 1)
    wait_campaign(api, delivered=1)
    database.execute("WITH RECURSIVE n (i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n LIMIT 30000) "
                     "INSERT INTO texts (id, phone, body, state) "
                     "SELECT i, 4400000000 + i, 'old', 'sent' FROM n")
    for sender in OTHER, "Bank", "+15550000000":
        simulator.receive("Yes", sender)
    replies = wait_until(lambda: (found := api.get(PATH)["replies"])["count"] and found)
    assert [each["sender"] for each in replies["latest"]] == ["+15550000000"]


@sqlite_only
def test_the_overview_counts_unknown_rows_of_each_database(gateway, database, make_database):
    gateway.set("database other", url=make_database("sqlite").url)
    gateway.set_modems(inbox="main").migrate()
    database.insert_many(messages(2), status="unknown")
    api = api_of(gateway)
    wait_until(lambda: [each["unknown"] for each in api.get("overview")["databases"]] == [2, 0])


@sqlite_only
def test_a_name_that_a_browser_drops_from_a_path_can_go_in_the_query(gateway, database):
    api = api_of(gateway)
    for name in "..", "-":
        database.insert(OTHER, "x", campaign=name, send_at=database.now(3600))
    api.post("campaigns/-/pause", name="..")
    assert api.get("campaigns/-", name="..")["state"] == "paused"
    assert api.get("campaigns/-")["state"] == "scheduled"
    assert api.get("campaigns/x", name="..", expect=400)["field"] == "name"
    assert "/campaigns/-/pause?name=.." in str(api.get("audit-log"))

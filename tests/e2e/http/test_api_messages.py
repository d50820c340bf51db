"""Queueing, searching, cancelling and exporting through the API, on every engine and layout."""
import csv
import io
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

import pytest

from harness import wait_until
from harness.api import api_of
from harness.layouts import create, create_gammu, create_smsserver
from harness.simulator import decode_air

PHONE = "+15555550123"
LONG = "Grüße aus Köln, 机房温度正常。" * 8


def in_an_hour():
    return (datetime.now(timezone(timedelta(hours=8))) + timedelta(hours=1)).replace(microsecond=0)


def batch(count, **fields):
    return {"messages": [{"recipient": f"+1555{n:07}", "body": f"text {n}", **fields}
                         for n in range(count)]}


def use_layout(gateway, database, layout):
    if layout == "gammu":
        create_gammu(database)
    elif layout == "smsserver":
        create_smsserver(database, charset="utf8mb4")
    elif layout == "custom":
        create(database, "texts", "id KEY, phone varchar(20), body text, state varchar(20)")
        gateway.set("database main", table="texts", key_column="id", recipient_column="phone",
                    body_column="body", status_column="state")
    return gateway.set("database main", layout=layout)


def settled(api, id, status, field):
    """A MyISAM table shows its status a moment before our own shows the rest."""
    wait_until(lambda: api.wait_status(id, status)[field])
    return api.get(f"messages/{id}")


@pytest.mark.main_job
@pytest.mark.parametrize("layout", ["native", "smsserver", "gammu", "custom"])
def test_a_message_through_its_life(gateway, database, simulator, layout):
    api = api_of(use_layout(gateway, database, layout))
    api.post("pause")  # Another's table is read after the commit, when the row may have left.
    first = api.send(LONG, client_ref="order-1")
    assert (api.status, first["status"], first["body"]) == (201, "queued", LONG)
    api.post("resume")
    row = settled(api, first["id"], "delivered", "delivered_at")
    assert (row["body"], row["parts"], row["modem"], row["client_ref"]) \
        == (LONG, 3, "m0", "order-1")
    assert abs(datetime.fromisoformat(row["sent_at"]) - datetime.now(timezone.utc)) \
        < timedelta(minutes=10)
    assert (api.send("other", client_ref="order-1"), api.status) == (row, 200)
    assert [(each["part"], each["state"])
            for each in api.get(f"messages/{row['id']}/attempts")["attempts"]] \
        == [(1, "delivered"), (2, "delivered"), (3, "delivered")]
    api.post(f"messages/{row['id']}/cancel", expect=409)

    simulator.fail(332)
    doubtful = settled(api, api.send("100% sure_not")["id"], "unknown", "error_code")
    assert api.walk("messages", status="unknown") == [doubtful]
    assert api.walk("messages", text="0% SURE_") == [doubtful]
    assert api.walk("messages", text="aus_K") == []
    assert api.walk("messages", client_ref="order-1") == [row]
    assert api.walk("messages", limit=1, recipient="55501", modem="m0") == [doubtful, row]
    wait_until(lambda: api.get("overview")["queue"]["unknown"] == 1)
    assert api.post("messages/resend", {"filter": {"status": "unknown"}})["changed"] == 1
    api.wait_status(doubtful["id"], "delivered")

    api.post("pause")
    ids = api.post("messages/batch", batch(3))["ids"]
    assert [each["id"] for each in api.walk("messages", status="queued")] == ids[::-1]
    api.post(f"messages/{ids[0]}/resend", expect=409)
    assert api.post(f"messages/{ids[0]}/cancel")["status"] == "cancelled"
    assert api.post("messages/cancel", {"ids": [ids[1], row["id"], 99999]})["changed"] == 1
    api.post("resume")
    api.wait_status(ids[2], "delivered")
    assert [message.text for message in decode_air(simulator.air())] \
        == [LONG, "100% sure_not", "text 2"]

    simulator.receive(LONG, sender=PHONE)
    [received] = wait_until(lambda: api.walk("inbox", text="köln", sender="0123"))
    assert (received["body"], received["modem"], received["complete"]) == (LONG, "m0", True)
    api.post("blocklist", {"number": "+1 555 555 0123", "reason": "asked"})
    assert [(each["number"], each["reason"]) for each in api.walk("blocklist")] \
        == [(PHONE, "asked")]
    assert settled(api, api.send()["id"], "failed", "error_code")["error_code"] == "blocked"
    api.ask("DELETE", "blocklist", number=PHONE)
    api.ask("DELETE", "blocklist", number=PHONE, expect=404)

    later = {"recipient": PHONE, "body": "later", "send_at": in_an_hour().isoformat()}
    if layout in ("smsserver", "custom"):
        assert api.post("messages", later, expect=400)["field"] == "send_at"
    else:
        assert datetime.fromisoformat(api.post("messages", later)["send_at"]) \
            == datetime.fromisoformat(later["send_at"])
        wait_until(lambda: api.get("overview")["queue"]["scheduled"] == 1)


def test_batches_and_searches_of_many(make_gateway, database):
    api = api_of(make_gateway(database))
    many = batch(5000)
    for n, message in enumerate(many["messages"]):
        message["client_ref"] = f"ref {n % 4990}" if n % 2 else None
    queued = api.post("messages/batch", many)
    assert (queued["queued"], queued["repeated"]) == (4995, 5)
    bodies = {row["id"]: row["body"] for row in database.rows()}
    assert [bodies[id] for id in queued["ids"]] \
        == [f"text {n % 4990 if n % 2 else n}" for n in range(5000)]

    bad = batch(3)
    bad["messages"][2]["recipient"] = "nobody"
    assert api.post("messages/batch", bad, expect=400)["field"] == "messages[2].recipient"
    assert database.counts() == {"queued": 4995}

    ids = sorted(bodies, reverse=True)
    database.execute(f"UPDATE sms_outbox SET status = 'failed' WHERE id > {ids[2500]}")
    database.execute(f"UPDATE sms_outbox SET status = 'unknown' WHERE id <= {ids[-70]}")

    def found(**query):
        return [row["id"] for row in api.walk("messages", **query)]

    assert found(status="unknown", limit=30) == ids[-70:]
    assert found(status="queued", text="text 24", limit=40) \
        == [id for id in ids[2500:-70] if "text 24" in bodies[id]]
    assert found(recipient="+15550000007") == [queued["ids"][7]]
    assert found(since=in_an_hour().isoformat()) == found(modem="none") == []
    exported = list(csv.DictReader(io.StringIO(api.get("export/messages.csv")[1:])))
    assert [int(row["id"]) for row in exported] == ids
    for nonsense in ("x", f"{ids[0]}x", "9" * 30, "9" * 200):
        api.get(f"messages/{nonsense}", expect=404)
    assert api.post("messages/cancel", {"ids": [f"{ids[3000]}x"]})["changed"] == 0

    changed, after = 0, ""
    while after is not None:
        done = api.post("messages/cancel", {"filter": {"status": "queued"}, "after": after})
        changed, after = changed + done["changed"], done["next"]
    assert database.counts() == {"failed": 2500, "cancelled": changed, "unknown": 70}


def test_a_client_ref_repeated_at_once_sends_once(gateway, database, simulator):
    clients = [api_of(gateway, "sender") for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        for n in range(10):
            ids = pool.map(lambda api: api.send(f"text {n}", client_ref=f"r{n}")["id"], clients)
            assert len(set(ids)) == 1
            assert sorted(api.status for api in clients) == [200, 200, 200, 201]
    database.wait_all("delivered")
    assert len(simulator.air()) == 10


def test_an_expired_message_can_be_sent_again(gateway, database):
    api = api_of(gateway)
    id = database.insert(PHONE, "x", created_at=database.now(-30 * 86400),
                         expires_at=database.now(-60))
    api.wait_status(id, "expired")
    api.post(f"messages/{id}/resend")
    api.wait_status(id, "delivered")


@pytest.mark.engines("sqlite")
def test_bad_input_is_named(gateway, database):
    api = api_of(gateway)
    for field, values in {
        "recipient": [None, "", 15555550123, "nobody", "1" * 99],
        "body": [None, "", ["x"], "x" * 4000],
        "priority": ["1", 1.5, 2 ** 31],
        "send_at": ["tomorrow", "2027-01-01T09:00:00", "2027-02-30T09:00:00Z", 1800000000,
                    "2999-01-01T00:00:00Z"],
        "flash": [1], "route": ["x" * 64], "client_ref": [7, "x" * 191, "x "], "sendat": [None],
    }.items():
        for value in values:
            refusal = api.post("messages", {"recipient": PHONE, "body": "x", field: value},
                               expect=400)
            assert refusal["field"] == field and field in refusal["error"]
    for field, value in dict(limit=501, status="lost", since="x", database="other",
                             text=b"\xff", modem="a\0b").items():
        assert api.get("messages", expect=400, **{field: value})["field"] == field
    assert api.post("messages/cancel", {"filter": {}}, expect=400)["field"] == "filter.status"
    assert api.post("messages/cancel", {}, expect=400)["field"] == "ids"
    assert database.rows() == []


@pytest.mark.engines("sqlite")
def test_counting_is_the_codecs(gateway):
    api = api_of(gateway)
    for text, expected in {"": (0, 0, "gsm7", 0), "x" * 160: (160, 160, "gsm7", 1),
                           "€" + "x" * 159: (160, 161, "gsm7", 2), "😀" * 36: (36, 72, "ucs2", 2),
                           "x" * 4000: (4000, 4000, "gsm7", 27)}.items():
        count = api.post("count", {"body": text})
        assert (count["characters"], count["units"], count["coding"], count["parts"]) == expected


@pytest.mark.engines("sqlite")
@pytest.mark.parametrize("status, step", [("unknown", 1), ("unknown", 7), ("queued", 7)])
def test_an_export_by_an_index_has_each_row_once(make_gateway, database, status, step):
    gateway = make_gateway(database).migrate()
    database.execute(
        "WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 51000) "
        "INSERT INTO sms_outbox (id, recipient, body, status) SELECT id, ?, 'x', "
        "CASE WHEN id / ? * ? = id THEN ? ELSE 'sent' END FROM n", PHONE, step, step, status)
    lines = api_of(gateway).get("export/messages.csv", status=status).splitlines()
    assert [int(line.partition(",")[0]) for line in lines[:0:-1]] == [*range(step, 51001, step)]


@pytest.mark.engines("sqlite")
def test_exports_stay_text_in_a_spreadsheet(make_gateway, database):
    api = api_of(make_gateway(database))
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "007", "13800138000"]
    for text in [*texts, 'say "hi",\nthen 42']:
        database.insert(PHONE, text)
    database.execute("INSERT INTO sms_outbox (recipient, body) VALUES ('1', CAST(x'61ff' AS TEXT))")
    content = api.get("export/messages.csv")
    assert content[0] == "\ufeff" and "attachment" in api.reply_headers["Content-Disposition"]
    rows = list(csv.DictReader(io.StringIO(content[1:])))[::-1]
    assert [row["body"] for row in rows] \
        == [*("'" + text for text in texts), 'say "hi",\nthen 42', "a\ufffd"]
    assert rows[0]["recipient"] == "'" + PHONE

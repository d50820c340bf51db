"""Within one campaign each phone gets one message, however often its list is uploaded."""
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import wait_until
from harness.api import api_of
from harness.simulator import decode_air
from harness.stalls import outbox_for
from harness.workbooks import as_field, download, values_of


def order(*rows, **fields):
    return {"csv": "\n".join(["name,phone", *rows]), "body": "Hi {name}", "campaign": "May",
            **fields}


def left_out(preview):
    return [(each["row"], each["code"], each.get("first_row")) for each in preview["left_out"]]


def air_after_all(api, simulator):
    """Everything that left, once the outbox has nothing waiting."""
    wait_until(lambda: not [row for row in api.walk("messages", limit=500)
                            if row["status"] in ("queued", "sending")], "an empty queue")
    return sorted(message.text for message in decode_air(simulator.air()))


@pytest.mark.engines("sqlite")
def test_repeated_and_blocked_phones_are_named_and_not_counted(gateway, simulator):
    api = api_of(gateway)
    api.post("blocklist", {"number": "+447700900103"})
    rows = ("A,+44 7700 900101", "B,07700900102", "C,07700 900101", "D,07700 900103",
            "E,+15550900101", "F,00447700900102")
    preview = api.post("import/preview", order(*rows))
    assert (preview["messages"], preview["parts"], preview["repeats"], preview["blocked"]) \
        == (3, 3, 2, 1)
    assert left_out(preview) \
        == [(4, "repeated_phone", 2), (5, "blocked", None), (7, "repeated_phone", 3)]
    assert api.post("import", order(*rows))["skipped"] == 3
    assert air_after_all(api, simulator) == ["Hi A", "Hi B", "Hi E"]
    for queued in (2, 0):
        assert api.post("import", order(*rows, keep_repeats=True))["queued"] == queued
    assert air_after_all(api, simulator) == ["Hi A", "Hi B", "Hi C", "Hi E", "Hi F"]


@pytest.mark.parametrize("layout", ["native", "smsserver", "gammu"])
def test_a_corrected_list_adds_only_the_others(gateway, database, simulator, layout):
    outbox_for(gateway, database, layout)
    api = api_of(gateway)
    first = api.post("import", order("A,+447700900101", "B,n/a", "C,07700900103",
                                     skip_bad_rows=True))
    air_after_all(api, simulator)
    gateway.stop()
    api = api_of(gateway)
    # N's number ends like A's, but it is another phone.
    corrected = order("N,+15550900101", "C,+44 7700 900103", "B,07700900102", "Ann,07700 900101")
    assert left_out(api.post("import/preview", corrected)) \
        == [(3, "had_message", None), (5, "had_message", None)]
    second = api.post("import", corrected)
    assert (second["queued"], second["repeated"], second["ids"][1::2]) == (2, 2, first["ids"][::-1])
    assert api.post("import", corrected, expect=200)["ids"] == second["ids"]
    assert air_after_all(api, simulator) == ["Hi A", "Hi B", "Hi C", "Hi N"]
    assert api.post("import", {**corrected, "campaign": "June"})["queued"] == 4


def test_operators_who_upload_at_the_same_time_send_once(gateway, simulator):
    """Each list also has a phone of its own, and those all end in the same digits."""
    shared = [f"S{i},+1555555{i:04}" for i in range(30)]
    clients = [api_of(gateway) for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(
            lambda i: clients[i].post("import", order(*shared[i:], f"Own{i},+4477{i}1234567")),
            range(3)))
    assert sum(each["queued"] for each in answers) == 33
    assert air_after_all(clients[0], simulator) \
        == sorted([f"Hi S{i}" for i in range(30)] + [f"Hi Own{i}" for i in range(3)])


@pytest.mark.engines("sqlite")
def test_a_cancelled_message_goes_again_only_when_asked_and_only_once(gateway, simulator):
    api = api_of(gateway)
    api.post("pause")
    both = order("A,+447700900101", "B,+447700900102")
    api.post(f"messages/{api.post('import', both)['ids'][0]}/cancel")
    assert left_out(api.post("import/preview", both)) \
        == [(2, "failed_before", None), (3, "had_message", None)]
    assert api.post("import", both)["queued"] == 0

    again = {**both, "retry_failed": True}
    again["checksum"] = api.post("import/preview", again)["checksum"]
    ids = api.post("import", again, expect=201)["ids"]
    assert api.post("import", again, expect=200)["ids"] == ids
    api.post(f"messages/{ids[0]}/cancel")
    assert api.post("import", again, expect=409)["reason"] == "preview_outdated"
    assert len(api.walk("messages")) == 3


@pytest.mark.engines("sqlite")
def test_skipped_rows_are_downloaded_and_can_be_loaded_again(gateway):
    api = api_of(gateway)
    rows = order("A,07700900101", "=B,n/a", "C,+447700900101", ",07700900104",
                 reasons={"empty_field": "为空"})
    content = download(api, "import/skipped", rows)
    assert values_of(content) == [
        ("name", "phone", "Row in the list", "Why it was skipped"),
        ("=B", "n/a", 3, "the number has letters in it"),
        ("C", "+447700900101", 4, "this phone is on an earlier row"),
        (None, "07700900104", 5, "为空")]
    preview = api.post("import/preview", {**as_field(content), "body": "Hi {name}"})
    assert (preview["recipient_column"], preview["messages"], preview["bad_rows"]) \
        == ("phone", 1, 2)


@pytest.mark.engines("sqlite")
def test_an_import_keeps_to_the_limit_of_its_account(gateway, simulator):
    api = api_of(gateway, "sender", "--limit-per-day", "2")
    rows = ["A,+447700900101", "B,+447700900102", "C,+447700900103"]
    assert api.post("import", order(*rows), expect=429)["needed"] == 3
    for queued in (2, 0):
        assert api.post("import", order(*rows[:2]))["queued"] == queued
    assert api.post("import", order(*rows), expect=429)["needed"] == 1
    assert air_after_all(api, simulator) == ["Hi A", "Hi B"]


def test_rows_that_others_added_to_the_campaign_count_too(gateway, simulator):
    api = api_of(gateway)
    api.post("pause")
    api.send("Earlier A", "07700 900101", campaign="May")
    api.post(f"messages/{api.send('Earlier B', '+447700900102', campaign='May')['id']}/cancel")
    api.send("Another matter", "+447700900103", campaign="June")
    rows = order("A,+447700900101", "B,07700900102", "C,+447700900103")
    assert left_out(api.post("import/preview", rows)) \
        == [(2, "had_message", None), (3, "failed_before", None)]
    for queued in (2, 0):
        assert api.post("import", {**rows, "retry_failed": True})["queued"] == queued
    api.post("resume")
    assert air_after_all(api, simulator) == ["Another matter", "Earlier A", "Hi B", "Hi C"]


@pytest.mark.engines("sqlite")
def test_a_client_ref_does_not_hide_the_campaign(gateway, simulator):
    api = api_of(gateway)
    rows = ["A,+447700900101", "B,+447700900102", "C,+447700900103"]
    assert api.post("import", order(*rows[:2]))["queued"] == 2
    assert api.post("import", order(*rows, client_ref="r1"))["queued"] == 1
    for names in ({}, {"client_ref": "r1"}, {"client_ref": "r2"}):
        assert api.post("import", order(*rows, **names))["queued"] == 0
    assert api.post("import", order(rows[2], client_ref="r1", campaign="June"))["queued"] == 0
    assert air_after_all(api, simulator) == ["Hi A", "Hi B", "Hi C"]


@pytest.mark.engines("sqlite")
def test_a_national_number_is_not_another_countrys_phone(gateway, simulator):
    api = api_of(gateway.set("sending", country_code="44"))
    home, abroad = "Home,07700900555", "Abroad,+17700900555"
    api.post("pause")
    assert api.post("import", order(home, abroad, body="Both {name}"))["queued"] == 2
    for row in (abroad, home):
        assert api.post("import", order(row, campaign="June"))["queued"] == 1
    for number, name in (("07700900555", "Home"), ("+447700900555", "Home"),
                         ("+17700900555", "Abroad")):
        assert [row["body"] for row in api.walk("messages", q=number)] \
            == [f"Hi {name}", f"Both {name}"]
    chosen = {"recipient": "07700900555", "campaign": "June"}
    assert api.post("messages/cancel", {"filter": chosen})["changed"] == 1
    api.post("resume")
    assert air_after_all(api, simulator) == ["Both Abroad", "Both Home", "Hi Abroad"]


@pytest.mark.engines("sqlite")
def test_only_a_plain_insert_sends_a_text_of_white_space(gateway, database, simulator):
    api = api_of(gateway)
    good = {"recipient": "+447700900101", "body": " x "}
    for blank in (" ", "\t\r\n", "\u3000\u00a0"):
        message = {**good, "body": blank}
        assert api.post("messages", message, expect=400)["field"] == "body"
        assert api.post("messages/batch", {"messages": [good, message]}, expect=400)["field"] \
            == "messages[1].body"
    api.post("messages", good)
    database.insert(good["recipient"], "  ")
    assert air_after_all(api, simulator) == ["  ", " x "]


@pytest.mark.parametrize("layout", ["native", "smsserver", "custom", "gammu"])
def test_a_row_that_a_list_has_replaced_is_no_failure(gateway, database, simulator, layout):
    outbox_for(gateway, database, layout)
    api = api_of(gateway)
    a, b, c = "A,+447700900101", "B,+447700900102", "C,+447700900103"
    simulator.report_as(0x41, count=3)
    old = api.post("import", order(a, b))["ids"]
    old.append(api.send("Batch C", "07700900103", campaign="May")["id"])
    for id in old:
        api.wait_status(id, "undelivered")
    assert api.post("import", order(a, c, retry_failed=True))["queued"] == 2
    assert air_after_all(api, simulator) == ["Batch C", "Hi A", "Hi A", "Hi B", "Hi C"]

    failures = {"campaign": "May", "status": "undelivered"}
    assert [api.get(f"messages/{id}")["replaced"] for id in old] == [True, False, True]
    assert [row["id"] for row in api.walk("messages", **failures)] == [old[1]]
    exported = values_of(download(api, "export/messages.xlsx?campaign=May&status=undelivered"))
    assert len(exported) == 2 and "Hi B" in exported[1]
    campaign = api.get("campaigns/May")
    assert (campaign["total"], campaign["counts"]["undelivered"]) == (3, 1)
    assert [each["count"] for each in campaign["failures"]] == [1]

    api.post(f"messages/{old[0]}/resend", expect=409)
    assert api.post("messages/resend", {"ids": old[::2]})["changed"] == 0
    for chosen, changed in ((failures, 1), ({"status": "undelivered"}, 0)):
        assert api.post("messages/resend", {"filter": chosen})["changed"] == changed
    assert air_after_all(api, simulator) == ["Batch C", "Hi A", "Hi A", "Hi B", "Hi B", "Hi C"]


@pytest.mark.parametrize("layout", ["native", "smsserver", "custom", "gammu"])
def test_a_list_replaces_cancelled_rows_once(gateway, database, simulator, layout):
    outbox_for(gateway, database, layout)
    api = api_of(gateway)
    rows = ["A,+447700900101", "B,+447700900102", "C,+447700900103"]
    api.post("import", order(rows[0]))
    air_after_all(api, simulator)
    api.post("pause")
    old = api.post("import", order(*rows))["ids"][1:]
    assert api.post("messages/cancel", {"ids": old})["changed"] == 2
    assert api.post("import/preview", order(*rows))["failed_before"] == 2
    for queued in (2, 0):
        assert api.post("import", order(*rows, retry_failed=True))["queued"] == queued
    assert api.post("messages/resend", {"ids": old})["changed"] == 0
    api.post("resume")
    assert air_after_all(api, simulator) == ["Hi A", "Hi B", "Hi C"]
    assert api.get("campaigns/May")["total"] == 3


@pytest.mark.engines("sqlite")
def test_lists_with_different_references_into_one_campaign_at_once(gateway):
    api = api_of(gateway)
    api.post("pause")
    rows = [f"N,+4477009{n:05}" for n in range(1000)]
    with ThreadPoolExecutor() as pool:
        answers = pool.map(lambda ref: api.post("import", order(*rows, client_ref=ref)), "abc")
    assert sorted(each["queued"] for each in answers) == [0, 0, 1000]

"""`smsbridge send`."""
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import wait_until
from harness.gateway import smsbridge
from harness.simulator import decode_air

TO = "+15555550123"
sqlite_only = pytest.mark.engines("sqlite")


def test_it_queues_a_row_with_no_service_running(make_gateway, database):
    gateway = make_gateway(database)
    words = ["send", "--priority", "-2", "--route", "north", "--flash", "--no-report",
             "--client-ref", "order-1", TO, "--", "-18 °C'); DROP TABLE sms_outbox; -- 🥶"]
    words[1:1] = ["--config", gateway.config_path]
    done = smsbridge(*words)
    [row] = database.rows()
    assert done.stdout == f"{row['id']}\n"
    assert "no service is running" in done.stderr and "is named north" in done.stderr
    assert (row["recipient"], row["body"], row["status"]) == (TO, words[-1], "queued")
    assert (row["priority"], row["route"], row["client_ref"]) == (-2, "north", "order-1")
    assert row["flash"] and not row["want_report"]

    assert smsbridge(*words).stdout == done.stdout
    assert len(database.rows()) == 1


def test_wait_ends_with_the_delivery(gateway, database, simulator):
    done = gateway.start().command("send", "--wait", TO, input="\ufeff你好\r\nthere\r\n")
    [row] = database.rows()
    assert (done.stdout, done.stderr) == (f"{row['id']}\ndelivered\n", "")
    assert [message.text for message in decode_air(simulator.air())] == ["你好\r\nthere"]


@sqlite_only
def test_wait_is_content_with_sent_only_if_no_report_was_asked_for(gateway, database, simulator):
    simulator.hold_reports()
    gateway.start()
    assert gateway.command("send", "--wait", "--no-report", TO, "a").stdout.endswith("\nsent\n")

    again = ["send", "--client-ref", "b", TO, "b"]
    database.wait_status(int(gateway.command(*again).stdout), "sent")
    assert "still sent after 50ms" in gateway.command(*again, "--timeout", "50ms", expect=1).stderr


@sqlite_only
def test_wait_fails_with_the_rows_reason(gateway, database, simulator):
    gateway.set("sending", max_attempts=1).start().wait_modems()
    simulator.fail(1)
    done = gateway.command("send", "--wait", TO, "x", expect=1)
    [row] = database.rows()
    assert done.stdout.endswith("\nfailed\n")
    assert row["error_text"] in done.stderr and row["error_code"] in done.stderr


@pytest.mark.parametrize("change, says", [
    ("DELETE FROM sms_outbox", "was deleted"),
    ("UPDATE sms_outbox SET status = 'cancelled'", "ended as cancelled"),
    ("UPDATE sms_outbox SET status = 'undelivered'", "ended as undelivered"),
    ("UPDATE sms_outbox SET status = 'unknown'", "ended as unknown"),
])
def test_wait_fails_for_any_other_end(make_gateway, sqlite, change, says):
    gateway = make_gateway(sqlite).migrate()
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(gateway.command, "send", "--wait", TO, "x", expect=1)
        wait_until(lambda: sqlite.execute(change))
        assert says in waiting.result().stderr


@pytest.mark.parametrize("words, given, says", [
    (["Bob", "x"], "", "bad recipient"),
    ([TO, ""], "", "empty"),
    ([TO], "\n", "empty"),
    ([TO, "caf\udce9"], "", "UTF-8"),
    ([TO, "-"], "a\0b\0", "NUL"),
    ([TO, "x" * 307], "", "3 parts, and max_parts is 2"),
    ([TO], "x" * 200000, "longer than any message"),
], ids=["recipient", "empty", "blank", "latin1", "nul", "long", "huge"])
def test_a_bad_message_is_refused_before_it_is_inserted(make_gateway, sqlite, words, given, says):
    gateway = make_gateway(sqlite).set("sending", max_parts=2).migrate()
    assert says in gateway.command("send", *words, input=given, expect=1).stderr
    assert sqlite.rows() == []


def test_one_of_several_databases_must_be_named(make_gateway, make_database):
    first, second = make_database("sqlite"), make_database("sqlite")
    gateway = make_gateway(first).set("database other", url=second.url).migrate()
    for choice in ([], ["--database", "third"]):
        assert "one of: main, other" in gateway.command("send", *choice, TO, "x", expect=2).stderr
    gateway.command("send", "--database", "OTHER", TO, "x")
    assert (len(first.rows()), len(second.rows())) == (0, 1)


def test_the_usual_database_is_made_in_a_private_state_dir(make_gateway):
    gateway = make_gateway()
    assert gateway.command("send", TO, "x").stdout == "1\n"
    assert gateway.state_dir.stat().st_mode & 0o077 == 0
    assert (gateway.state_dir / "smsbridge.db").exists()


@pytest.mark.engines("sqlite")
def test_a_token_file_as_editors_save_it(gateway, tmp_path):
    url = "http://" + gateway.start().wait_log(r"listening on (\S+)")[1]
    token = gateway.command("token", "add", "shop").stdout.strip()
    path = tmp_path / "token"
    words = ("send", "--url", url, "--token-file", path, "+15555550123", "x")
    for saved in (f"\ufeff{token}\r\n", f" {token}\t\n\n"):
        path.write_text(saved, encoding="utf-8")
        gateway.command(*words)
    path.write_text(token, encoding="utf-16")
    assert "save it as UTF-8" in gateway.command(*words, expect=1).stderr


def test_wait_through_the_api_ends_when_the_row_is_deleted(make_gateway, sqlite, tmp_path):
    gateway = make_gateway(sqlite).start()
    url = "http://" + gateway.wait_log(r"listening on (\S+)")[1]
    (tmp_path / "token").write_text(gateway.command("token", "add", "shop").stdout)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(gateway.command, "send", "--wait", "--url", url, "--token-file",
                              tmp_path / "token", TO, "x", expect=1)
        wait_until(lambda: sqlite.execute("DELETE FROM sms_outbox"))
        assert "was deleted" in waiting.result().stderr

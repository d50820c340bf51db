"""The usage figures agree with the air, whatever happens to a node or its database."""
import csv
import datetime
import io
import shutil
import time
import zipfile
from collections import Counter

import pytest

from harness import dumps, wait_until
from harness.api import Api, api_of, port_of
from harness.backlog import queue
from harness.outboxes import OUTBOXES
from harness.proxy import Proxy
from harness.scheduling import OTHER, TO, long_text, send
from harness.usage import figures, parts_by_sim, usage, wait_total, wait_usage

on_sqlite = pytest.mark.engines("sqlite")


def token(gateway, name, *options):
    return Api(port_of(gateway), gateway.command("token", "add", name, *options).stdout.strip())


def test_parts_and_outcomes_are_split_every_way(make_gateway, make_simulator, database):
    simulator = make_simulator(modems=2)
    gateway = make_gateway(database, simulator.devices).set("sending", max_attempts=1)
    api = api_of(gateway)
    shop = token(gateway, "shop")
    shop.wait_status(shop.send(long_text(3), campaign="春节 sale", route="m0")["id"], "delivered")
    shop.wait_status(shop.send(campaign="春节 SALE", route="m1")["id"], "delivered")
    again = send(database, route="m1")["id"]
    database.execute("UPDATE sms_outbox SET status = 'resend' WHERE id = ?", again)
    simulator.wait_for_air(6)
    database.wait_status(again, "delivered")
    database.wait_status(database.insert(TO, "quiet", route="m0", want_report=False), "sent")
    simulator.report_as(0x41, count=1, modem=0)
    database.wait_status(database.insert(TO, "lost", route="m0"), "undelivered")
    simulator.fail(21, modem=0)
    database.wait_status(database.insert(OTHER, "refused", route="m0"), "failed")
    database.wait_status(database.insert("nobody", "bad"), "failed")
    database.wait_status(database.insert(TO, "late", expires_at=database.now(-9)), "expired")

    wait_total(api, parts=len(simulator.air()), delivered=4, sent=1, undelivered=1, failed=2,
               expired=1)
    assert len(simulator.air()) == 8
    assert parts_by_sim(api) == {gateway.modem(f"m{n}")["iccid"]: len(simulator.air(n))
                                 for n in (0, 1)}
    assert usage(api, "account,campaign", account="token:shop") == {
        ("token:shop", "春节 sale"): {"parts": 3, "delivered": 1},
        ("token:shop", "春节 SALE"): {"parts": 1, "delivered": 1}}
    assert usage(api, "modem", without="account,campaign") == {
        None: {"failed": 1, "expired": 1},
        "m0": {"parts": 2, "sent": 1, "undelivered": 1, "failed": 1},
        "m1": {"parts": 2, "delivered": 2}}
    whole = api.get("usage")
    assert whole["by"] == ["day", "database", "account", "campaign", "sim"]
    assert {(row["day"], row["database"]) for row in whole["rows"]} == {(whole["today"], "main")}
    assert usage(api, "month") == {whole["today"][:7]: figures(whole["total"])}
    assert usage(api, to="2001-01-01") == {}


@on_sqlite
def test_a_part_in_doubt_counts_and_so_does_its_repeat(gateway, database, simulator):
    gateway.set("sending", on_doubt="resend").set_modems(send_timeout="300ms")
    api = api_of(gateway)
    simulator.go_silent(on_air=True)
    database.wait_status(database.insert(TO, "twice", want_report=False), "sent")
    assert len(simulator.air()) == 2
    wait_total(api, parts=2, sent=1)


@on_sqlite
def test_the_figures_outlast_crashes_and_retention(gateway, database, simulator):
    gateway.set("database main", delete_after="1s")
    simulator.hold_reports()
    gateway.start()
    database.wait_status(database.insert(TO, "reported after a restart"), "sent")
    simulator.go_silent(on_air=True)
    doubtful = database.insert(OTHER, "in flight", want_report=False)
    simulator.wait_for_air(2)
    api = api_of(gateway.kill())
    database.wait_status(doubtful, "unknown")
    wait_total(api, parts=2, sent=1, unknown=1)
    gateway.wait_modems()
    simulator.release_reports()
    wait_total(api, parts=2, delivered=1, unknown=1)
    wait_until(lambda: "delivered" not in database.counts(), "retention")
    wait_total(api_of(gateway.restart()), parts=2, delivered=1, unknown=1)


@pytest.mark.engines("postgres", "mysql")
@pytest.mark.slow_with(engine=["mysql"])
def test_two_nodes_add_up_and_a_restore_changes_nothing(make_gateway, make_simulator, database):
    simulator = make_simulator(modems=2, send_ms=3)
    nodes = [make_gateway(database, {f"m{n}": simulator.devices[n]}).migrate() for n in range(2)]
    apis = [api_of(node) for node in nodes]
    for n, node in enumerate(nodes):
        node.wait_log("other nodes share it")
        send(database, route=f"m{n}")
    wait_total(apis[0], parts=2, delivered=2)
    for node in nodes:
        node.command("pause")
    queue(database, 60)
    database.insert("nobody", "bad", send_at=database.now(2))
    script = dumps.dump(database)
    for node in nodes:
        node.command("resume")
    wait_total(apis[1], parts=62, delivered=62, failed=1)

    dumps.restore(database, script)
    wait_until(lambda: database.counts() == {"delivered": 62, "failed": 1}, database.counts)
    send(database, body="last")
    for api in apis:
        wait_total(api, parts=63, delivered=63, failed=1)
    assert parts_by_sim(apis[0]) == {nodes[n].modem(f"m{n}")["iccid"]: len(simulator.air(n))
                                     for n in (0, 1)}


@on_sqlite
def test_a_row_that_is_judged_again_after_a_rollback_counts_once(gateway, database):
    api = api_of(gateway)
    bad = database.wait_status(database.insert("nobody", "bad"), "failed")
    with database.transaction():
        database.execute("DELETE FROM sms_outbox")
        database.insert("nobody", "bad", id=bad["id"], created_at=bad["created_at"])
    database.wait_status(bad["id"], "failed")
    send(database)
    wait_total(api, parts=1, delivered=1, failed=1)


@pytest.mark.engines("postgres")
@pytest.mark.parametrize("loss", ["swallow_reply", "swallow_request"])
def test_a_lost_commit_or_its_lost_reply_counts_once(gateway, database, loss):
    with Proxy(database.server.port) as proxy:
        gateway.set("database main", url=database.url_at(proxy.port), timeout="1s").start()
        trap = getattr(proxy, loss)(rb"INSERT INTO sms_usage", rb"COMMIT")
        send(database)
        wait_until(trap.sprung.is_set, "the usage to be written")
        send(database)
        wait_until(lambda: database.value("SELECT sum(delivered) FROM sms_usage") == 2)
        gateway.stop()
    assert database.value("SELECT sum(parts) FROM sms_usage") == 2


@on_sqlite
def test_an_older_copy_of_the_journal_takes_nothing_away(gateway, database, tmp_path):
    gateway.start()
    send(database)
    gateway.command("backup", tmp_path / "copy")
    for _ in range(3):
        send(database)
    gateway.stop()
    shutil.rmtree(gateway.state_dir)
    gateway.command("restore", tmp_path / "copy")
    api = api_of(gateway)
    send(database)
    wait_total(api, parts=5, delivered=5)


@pytest.mark.parametrize("layout", ["smsserver", "gammu", "custom"])
@pytest.mark.slow_with(engine=["postgres", "sqlite"])
def test_other_peoples_tables_have_it_too(gateway, database, simulator, layout):
    outbox = OUTBOXES[layout](database).create()
    gateway.set("database main", **outbox.settings()).start()
    shop = token(gateway, "shop", "--limit-per-day", "2")
    outbox.add([(TO, "plain", None, None)])
    shop.send(long_text(2), campaign="spring", client_ref="first")
    assert shop.post("messages", {"recipient": TO, "body": "no"}, expect=429)["left"] == 0
    wait_usage(shop, "account,campaign", {(None, None): {"parts": 1, "delivered": 1},
                                          ("token:shop", "spring"): {"parts": 2, "delivered": 1}})
    assert len(simulator.air()) == 3


@pytest.mark.engines("mysql")
def test_a_row_in_a_myisam_table_waits_for_its_label(gateway, database):
    outbox = OUTBOXES["custom"](database).create()
    gateway.set("database main", **outbox.settings()).migrate()
    with database.admin() as admin:
        admin.execute("CREATE TRIGGER slow BEFORE INSERT ON smsbridge_labels FOR EACH ROW "
                      "DO SLEEP(0.5)")
    shop = token(gateway.start(), "shop")
    shop.send(campaign="spring")
    wait_usage(shop, "account,campaign", {("token:shop", "spring"): {"parts": 1, "delivered": 1}})


@on_sqlite
def test_each_account_sees_its_own_databases(gateway, database, make_database, simulator):
    other = make_database("sqlite")
    gateway.set("database other", url=other.url, limit_per_day=50).set_modems(inbox="main")
    api = api_of(gateway, "watcher")
    tenant = token(gateway, "tenant", "--database", "main", "--limit-per-month", "9")
    token(gateway, "rival", "--limit-per-day", "7")
    send(database, campaign="ours")
    send(other, campaign="ours")
    send(other, campaign="secret")
    one, two = {"parts": 1, "delivered": 1}, {"parts": 2, "delivered": 2}
    wait_usage(api, "campaign", {"ours": two, "secret": one})
    assert usage(api, "database") == {"main": one, "other": two}
    assert usage(api, database="other") == {(): two}

    assert usage(tenant, "database,campaign") == {("main", "ours"): one}
    assert "sim" not in tenant.get("usage")["rows"][0]
    assert "secret" not in tenant.get("export/usage.csv")
    for query in ({"database": "other"}, {"by": "sim"}, {"sim": gateway.modem("m0")["iccid"]}):
        tenant.get("usage", expect=403, **query)
    for caller, names in ((tenant, ["tenant"]), (api, ["other"]),
                          (api_of(gateway), ["other", "tenant", "rival"])):
        assert [limit["name"] for limit in caller.get("usage/limits")["limits"]] == names


@on_sqlite
def test_days_are_the_nodes_own_and_bad_questions_are_refused(gateway, database):
    hours = 13 if time.gmtime().tm_hour >= 12 else -13
    gateway.environment["TZ"] = f"LOCAL{-hours:+}"
    api = api_of(gateway)
    send(database, campaign="=1+1")
    there = datetime.datetime.now(datetime.timezone(datetime.timedelta(hours=hours))).date()
    wait_usage(api, "day", {str(there): {"parts": 1, "delivered": 1}})
    sheet = api.get("export/usage.csv", by="campaign,day").lstrip("\ufeff")
    assert list(csv.reader(io.StringIO(sheet))) == [
        "day campaign parts sent delivered undelivered failed expired unknown".split(),
        [str(there), "'=1+1", "1", "0", "1", "0", "0", "0", "0"]]
    _, workbook = api.exchange("GET", "export/usage.xlsx", None)
    with zipfile.ZipFile(io.BytesIO(workbook)) as files:
        parts = b"".join(files.read(name) for name in files.namelist())
    assert b">=1+1</t>" in parts and b"<f>" not in parts
    for field, value in (("from", "2030-02-30"), ("from", "9999-01-01"), ("to", "2030-1-1"),
                         ("to", "2030-01-01x"), ("without", "day"), ("by", "day,phone")):
        assert api.get("usage", expect=400, **{field: value})["field"] == field


@on_sqlite
def test_the_charts_outlast_a_crash_and_an_idle_start_writes_nothing(gateway, database, simulator):
    gateway.set("database main", limit_per_day=100)
    api = api_of(gateway)
    send(database, body=long_text(2))
    simulator.receive("hello")
    database.wait_inbox(1)
    wait_total(api, parts=2, delivered=1)
    wait_until(lambda: not database.value("SELECT sum(parts) FROM sms_reservations "
                                          "WHERE node <> '*'"), "the reservation's end")
    for table in ("usage", "reservations"):
        for change in ("INSERT", "UPDATE"):
            database.execute(f"CREATE TRIGGER {table}_{change} BEFORE {change} ON sms_{table} "
                             "BEGIN SELECT RAISE(ABORT, 'an idle write'); END")
    wait_until(lambda: sum(api.get("overview")["series"]["received"]), "the charts")
    gateway.status()  # which commits what the journal has put off
    api = api_of(gateway.kill())
    for span in ("5m", "1h", "24h"):
        series = wait_until(lambda: sum((found := api.get("overview", range=span)["series"])
                                        ["parts"]) and found)
        assert Counter({name: sum(series[name]) for name in ("parts", "delivered", "received")}) \
            == Counter(parts=2, delivered=1, received=1)
    assert "an idle write" not in gateway.stop().log()

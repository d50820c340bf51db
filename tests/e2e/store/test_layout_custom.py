"""An application's own table, and Ozeki's."""
import configparser
import uuid
from pathlib import Path

import pytest

from harness import wait_until
from harness.layouts import add, ansi, create, rows, wait_column

PHONE = "+15555550123"
LEAST = dict(layout="custom", table="texts", key_column="id", recipient_column="phone",
             body_column="body", status_column="state")


def test_ozekis_tables_work_with_the_example(gateway, database, simulator):
    example = configparser.ConfigParser()
    example.read(Path(__file__).parents[3] / "conf" / "ozeki.conf")
    shared = """id KEY, sender varchar(30), receiver varchar(30), msg varchar(1000),
        senttime varchar(100), receivedtime varchar(100), operator varchar(100),
        msgtype varchar(160), reference varchar(100)"""
    create(database, "ozekimessageout", shared + ", status varchar(20), errormsg varchar(25)")
    create(database, "ozekimessagein", shared)
    gateway.set("database main", **{**example["database ozeki"], "url": database.url}).start()
    add(database, "ozekimessageout", receiver=PHONE, msg="Grüße", status="send")
    add(database, "ozekimessageout", receiver="1, 2", msg="two", status="send")
    add(database, "ozekimessageout", receiver=PHONE, msg=None, status="send")
    good, bad, _ = wait_column(database, "ozekimessageout", "status",
                               ["delivered", "notsent", "notsent"])
    [part] = simulator.air()
    assert (part["text"], str(part["reference"])) == ("Grüße", good["reference"])
    assert len(good["senttime"]) == len(good["receivedtime"]) == len("2030-01-01 00:00:00")
    assert good["errormsg"] is None and 0 < len(bad["errormsg"])
    simulator.receive("Danke", sender=PHONE)
    [received] = wait_column(database, "ozekimessagein", "msg", ["Danke"])
    assert received["sender"] == PHONE


def test_text_keys_odd_names_and_numbers_as_statuses(gateway, database, simulator):
    key = "uuid" if database.engine == "postgres" else "char(36)"
    create(database, '"短信 $out"', f'''"编号" {key} PRIMARY KEY, "to: {{who}}?" numeric(15),
        "select" varchar(500), "状态" int, "not before" MOMENT, "via" char(10)''')
    gateway.set("database main", layout="custom", table="短信 $out", key_column="编号",
                recipient_column="to: {who}?", body_column="select", status_column="状态",
                send_at_column="not before", route_column="via", status_queued="NULL, 0",
                status_sending=1, status_sent=2, status_failed=-1)
    keys = sorted(str(uuid.uuid4()) for _ in range(4))
    quote = "`" if database.engine == "mysql" else '"'
    for key, state, due in zip(keys, ["NULL", 0, 7, 0], [-5, -5, -5, 3600]):
        database.run_script(f"INSERT INTO {quote}短信 $out{quote} VALUES ('{key}', 13800138000, "
                            f"'{key}', {state}, {database.now(due)}, 'm0  ')")
    gateway.start()
    wait_column(database, '"短信 $out"', "状态", [2, 2, 7, 0])
    assert sorted(part["text"] for part in simulator.air()) == keys[:2]
    assert {(part["recipient"], part["want_report"]) for part in simulator.air()} \
        == {("13800138000", False)}


def test_four_columns_are_enough(gateway, database, simulator):
    create(database, "texts", "id KEY, phone char(20), body text, state varchar(20)")
    gateway.set("database main", **LEAST).start()
    add(database, "texts", phone=PHONE, body="once", state="queued")
    wait_column(database, "texts", "state", ["delivered"])
    database.execute("UPDATE texts SET state = 'queued'")
    simulator.wait_for_air(2)
    wait_column(database, "texts", "state", ["delivered"])
    gateway.command("send", "--wait", PHONE, "by command")
    simulator.receive("reply")
    wait_column(database, "smsbridge_inbox", "body", ["reply"])
    assert [part["text"] for part in simulator.air()] == ["once", "once", "by command"]


@pytest.mark.engines("postgres", "mysql")
def test_keys_that_the_server_sorts_differently_all_go_once(gateway, database, simulator):
    create(database, "texts", "id varchar(90) PRIMARY KEY, phone text, body text, state text, "
           "via text")
    keys = [f"{'aB'[n % 2]}{n}{'z' * (n % 7)}" for n in range(1500)]
    with database.transaction():
        for n, key in enumerate(keys):
            add(database, "texts", id=key, phone=f"+1555{n:07}", body=key, state="queued",
                via="elsewhere" if n % 3 else None)
        add(database, "texts", id="k" * 90, phone=PHONE, body="too long a key", state="queued")
    gateway.set("database main", **LEAST, route_column="via")
    assert "1 waiting row(s) would be passed over" in gateway.command("check", expect=1).stdout
    gateway.start()
    delivered = "SELECT COUNT(*) FROM texts WHERE state = 'delivered'"
    wait_until(lambda: database.value(delivered) == 500, "500 rows to be delivered")
    assert sorted(part["text"] for part in simulator.air()) == sorted(keys[::3])


@pytest.mark.engines("postgres")
def test_two_tables_of_one_database_and_one_table_twice(gateway, database, simulator):
    for table in ("texts", "sms_outbox"):
        create(database, table, "id KEY, phone text, body text, state text")
        add(database, table, phone=PHONE, body=table, state="queued")
    gateway.set("database main", **LEAST).set_modems(inbox="main")
    gateway.set("database second", **{**LEAST, "table": "public.sms_outbox"}, url=database.url)
    gateway.set("database again", **LEAST, url=database.url).start(wait=False)
    gateway.wait_status(lambda status: "remove one of the two" in str(status["problems"]))
    for table in ("texts", "sms_outbox"):
        wait_column(database, table, "state", ["delivered"])
    assert sorted(part["text"] for part in simulator.air()) == ["sms_outbox", "texts"]


@pytest.mark.parametrize("change, words", [
    ({"table": "txets"}, "no table txets"),
    ({"body_column": "message"}, "table texts has no column message"),
    ({"inbox_table": "texts", "inbox_sender_column": "phone", "inbox_body_column": "what"},
     "has no column what"),
    ({"table": "texts; DROP TABLE texts --"}, "no table texts"),
])
def test_what_is_missing_is_named(gateway, database, change, words):
    create(database, "texts", "id KEY, phone text, body text, state text")
    gateway.set("database main", **{**LEAST, **change}).migrate()
    assert words in gateway.command("check", expect=1).stdout
    assert rows(database, "texts") == []


@pytest.mark.engines("sqlite")
@pytest.mark.parametrize("change, words", [
    ({"status_column": None}, "needs status_column"),
    ({"table": 'a"b'}, "without quotes"),
    ({"status_queued": "it's"}, "without quotes"),
    ({"status_sent": "1"}, "needs status_queued"),
    ({"status_queued": 0, "status_sending": 1, "status_sent": 2, "status_failed": 0},
     "would go out again"),
    ({"layout": None}, "is for layout = custom"),
    ({"delete_after": "1d"}, "only on the native layout"),
])
def test_a_mistaken_mapping_is_refused(gateway, change, words):
    gateway.set("database main", **{**LEAST, **change})
    assert words in gateway.command("config", expect=1).stderr


@pytest.mark.engines("postgres", "mysql")
def test_a_missing_right_is_named(gateway, database):
    create(database, "texts", "id KEY, phone text, body text, state text")
    gateway.set("database main", **LEAST)
    name = f"reader_{database.name}"
    database.server.create_user(name)
    with database.server.admin(database.name) as admin:
        admin.run_script(gateway.command("migrate", "--print", "--user", name).stdout)
        limited = type(database)(database.server, database.name, name)
        gateway.set("database main", url=limited.url).command("check")
        admin.execute(ansi(database, f'REVOKE UPDATE ON texts FROM "{name}"'))
    assert "needs SELECT, UPDATE on" in gateway.command("check", expect=1).stdout


@pytest.mark.engines("mysql")
def test_huge_keys_padding_and_zero_dates(gateway, database, simulator):
    create(database, "texts", """id bigint unsigned PRIMARY KEY, phone char(20), body text,
        state enum('0', '1', '2', '9'), due datetime NOT NULL""", "gbk")
    gateway.set("database main", **LEAST, status_queued=0, status_sending=1, status_sent=2,
                status_failed=9, send_at_column="due", created_column="due")
    database.execute("SET sql_mode = ''")  # MySQL's default refuses such dates.
    for n, key in enumerate([2**60, 2**60 + 1, 2**60 + 2, 2**63 + 1, 2**63 + 2, 2**63 + 3]):
        add(database, "texts", id=key, phone=PHONE, body=f"第{n}", state="0",
            due=database.now(3600) if n % 3 == 1 else "0000-00-00 00:00:00")
    gateway.start()
    wait_column(database, "texts", "state", "202202")
    assert [part["text"] for part in simulator.air()] == ["第0", "第2", "第3", "第5"]


@pytest.mark.engines("postgres", "mysql")
def test_a_number_is_not_taken_for_a_time(gateway, database):
    create(database, "texts", "id KEY, phone text, body text, state text, due int")
    gateway.set("database main", **LEAST, send_at_column="due")
    assert "due of table texts holds numbers" in gateway.command("check", expect=1).stdout


def test_a_priority_with_a_fraction_is_sent_too(gateway, database, simulator):
    create(database, "texts", "id KEY, phone varchar(20), body text, state varchar(20), "
                              "weight decimal(5, 2)")
    for weight in ("-0.25", "7.5", "2.25"):
        database.execute("INSERT INTO texts (phone, body, state, weight) "
                         f"VALUES ('+15555550123', '{weight}', 'queued', {weight})")
    gateway.set("database main", layout="custom", table="texts", key_column="id",
                recipient_column="phone", body_column="body", status_column="state",
                priority_column="weight").start()
    assert [part["text"] for part in simulator.wait_for_air(3)] == ["7.5", "2.25", "-0.25"]

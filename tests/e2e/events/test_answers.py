"""A rule's replies and forwards, when the outbox, the sender or the configuration is unusual."""
import pytest

from harness import wait_until
from harness.hooks import Script, wait_problem
from harness.layouts import create_gammu, create_smsserver
from harness.simulator import decode_air

pytestmark = pytest.mark.engines("sqlite")

PHONE = "+447700900123"
BOSS = "+447700900999"


def on_air(simulator, count):
    return [(each.recipient, each.text) for each in decode_air(simulator.wait_for_air(count))]


def use_own_table(gateway, database):
    """It has no column for a route, and takes only short texts."""
    database.run_script("CREATE TABLE notes (id INTEGER PRIMARY KEY, phone TEXT, "
                        "words TEXT CHECK (length(words) <= 20), state INTEGER DEFAULT 0)")
    return gateway.set("database main", layout="custom", table="notes", key_column="id",
                       recipient_column="phone", body_column="words", status_column="state",
                       status_queued=0, status_sending=1, status_sent=2, status_failed=9)


def block_outbox(database):
    """As if a right were missing: each INSERT fails, and not because of its text."""
    database.run_script("CREATE TRIGGER away BEFORE INSERT ON sms_outbox BEGIN "
                        "SELECT * FROM missing; END")


def test_a_table_without_routes_gets_replies(gateway, database, simulator):
    use_own_table(gateway, database).set("rule all", reply="Thanks").start()
    simulator.receive("Hello", sender=PHONE)
    assert on_air(simulator, 1) == [(PHONE, "Thanks")]


@pytest.mark.slow
def test_a_row_that_the_table_refuses_holds_up_no_other(gateway, database, simulator):
    use_own_table(gateway, database).set("rule all", forward=BOSS, text="{{body}}").start()
    simulator.receive("This is too long for the table", sender=PHONE)
    simulator.receive("Short", sender=PHONE)
    assert on_air(simulator, 1) == [(BOSS, "Short")]
    assert "cannot forward" in wait_problem(gateway, "events_lost")["detail"]


@pytest.mark.slow
@pytest.mark.engines("postgres", "mysql")
@pytest.mark.parametrize("layout", ["gammu", "smsserver"])
def test_other_gateways_tables_reply_through_the_same_modem(make_gateway, make_simulator, database,
                                                            layout):
    simulator = make_simulator(modems=2)
    {"gammu": create_gammu, "smsserver": create_smsserver}[layout](database)
    gateway = make_gateway(database, simulator.devices).set("database main", layout=layout)
    gateway.set("rule all", reply="Re: {{body}}").start().wait_modems()
    for number in range(4):
        simulator.receive(f"你好 {number}", sender=PHONE, modem=1)
    assert sorted(on_air(simulator, 4)) == [(PHONE, f"Re: 你好 {number}") for number in range(4)]
    assert {part["modem"] for part in simulator.air()} == {1}


@pytest.mark.slow
@pytest.mark.engines("postgres")
def test_a_node_that_stands_by_has_the_other_send_its_reply(gateway, database, simulator,
                                                            make_gateway, make_simulator):
    create_gammu(database)
    gateway.set("database main", layout="gammu").start().wait_modems()
    spare_modem = make_simulator()
    spare = make_gateway(database).set("database main", layout="gammu")
    spare.set("modem spare", device=spare_modem.device).set("rule all", reply="Thanks").start()
    spare.wait_status(lambda status: status["databases"][0]["standing_by_for"])
    spare_modem.receive("Hello", sender=PHONE)
    assert on_air(simulator, 1) == [(PHONE, "Thanks")]


@pytest.mark.slow
def test_a_database_that_may_not_use_the_modem_replies_through_its_own(make_site):
    gateway, _, simulator = make_site(modems=2)
    gateway.set("database main", modems="m1").set("rule all", reply="Thanks").start()
    simulator.receive("Hello", sender=PHONE, modem=0)
    assert on_air(simulator, 1) == [(PHONE, "Thanks")]
    assert simulator.air()[0]["modem"] == 1


def test_a_short_code_with_a_plus_gets_no_reply(gateway, database, simulator):
    gateway.set("rule all", reply="Thanks").start()
    for sender in ("+262966", PHONE):
        simulator.receive("Hello", sender=sender)
    assert on_air(simulator, 1) == [(PHONE, "Thanks")]
    assert [row["recipient"] for row in database.rows()] == [PHONE]


@pytest.mark.slow
def test_long_names_fit_into_the_row(gateway, database, simulator):
    gateway.set("rule " + "r" * 63, forward="+123456789012345", text="x").start()
    simulator.receive("Hello", sender=PHONE)
    assert on_air(simulator, 1) == [("+123456789012345", "x")]


@pytest.mark.parametrize("section", ["rule all", "database main", "modem m0", "hook note"])
@pytest.mark.slow_with(section=["rule all", "modem m0", "hook note"])
def test_what_waits_outlasts_a_new_name(gateway, database, simulator, tmp_path, section):
    script = Script(tmp_path / "script", "exit 75")
    gateway.set("hook note", command="sh", argument=script.path, events="received")
    gateway.set("rule all", reply="Thanks").migrate()
    block_outbox(database)
    gateway.start()
    simulator.receive("Hello", sender=PHONE)
    wait_until(lambda: all(each["failure"] for each in gateway.status()["subscribers"]))
    gateway.stop()
    runs = len(script.runs())
    database.run_script("DROP TRIGGER away")
    settings = gateway.sections[section]
    gateway.remove(section).set(section + "x", **settings).start()
    assert on_air(simulator, 1) == [(PHONE, "Thanks")]
    script.wait(runs + 1)


@pytest.mark.slow
def test_replies_for_a_removed_database_reach_no_other(gateway, database, simulator, make_database):
    gateway.set("rule all", reply="Re: {{body}}").migrate()
    block_outbox(database)
    gateway.start()
    simulator.receive("old", sender=PHONE)
    wait_problem(gateway, "subscriber_failing")
    gateway.remove("database main").set("database new", url=make_database("sqlite").url)
    gateway.command("reload")
    simulator.receive("new", sender=BOSS)
    assert on_air(simulator, 1) == [(BOSS, "Re: new")]
    assert "no [database main]" in wait_problem(gateway, "events_lost")["detail"]


def test_a_rule_that_is_renamed_while_it_works_answers_each_once(gateway, database, simulator):
    gateway.set("rule r0", reply="Re: {{body}}", reply_limit=1000).start().wait_modems()
    for number in range(60):
        simulator.receive(f"text {number}", sender=PHONE)
        if number % 10 == 5:
            settings = gateway.sections[f"rule r{number // 10}"]
            gateway.remove(f"rule r{number // 10}").set(f"rule r{number // 10 + 1}", **settings)
            gateway.command("reload")
    simulator.wait_for_air(60)
    assert sorted(row["body"] for row in database.rows()) \
        == sorted(f"Re: text {number}" for number in range(60))


@pytest.mark.slow
def test_odd_texts_and_callers(gateway, database, simulator, tmp_path):
    script = Script(tmp_path / "script")
    gateway.set("hook note", command=script.path, events="received, call")
    gateway.set("rule all", forward=BOSS, text="{{body}}").start().wait_modems()
    head = "00040C91447700091032000852101021436500"
    simulator.receive_pdu(head + "06" + "004100000042")
    simulator.receive_pdu(head + "06" + "0041D83D0043")
    bodies = [row["body"] for row in database.wait_inbox(2)]
    assert [run.variables["SMSBRIDGE_BODY"] for run in script.wait(2)] == bodies
    assert [text for _, text in on_air(simulator, 2)] == bodies
    simulator.emit('\r\nRING\r\n\r\n+CLIP: "--help",129\r\n')
    assert script.wait(3)[2].arguments == [""]

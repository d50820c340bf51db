"""Rules for received messages."""
import shutil
import sqlite3
from contextlib import closing

import pytest

from harness import wait_until
from harness.hooks import Script, wait_problem
from harness.layouts import create_gammu
from harness.simulator import decode_air
from harness.webhook import Receiver

pytestmark = pytest.mark.engines("sqlite")

PHONE = "+447700900123"
BOSS = "+447700900999"


def on_air(simulator, count):
    return [(each.recipient, each.text) for each in decode_air(simulator.wait_for_air(count))]


def bodies(database, count):
    return [row["body"] for row in database.wait_inbox(count)]


def matches(gateway):
    return {rule["name"]: rule["matched"] for rule in gateway.status()["rules"]}


@pytest.mark.engines("sqlite", "postgres", "mysql")
def test_a_reply_and_a_forward_become_rows(make_gateway, make_simulator, database):
    simulator = make_simulator(modems=2)
    gateway = make_gateway(database, simulator.devices)
    gateway.set("rule hours", keywords="open", reply="{{rest}}: 9 to 5", forward=BOSS).start()
    simulator.receive("OPEN {{sender}} %s", sender=PHONE, modem=1)
    assert sorted(on_air(simulator, 2)) == [(PHONE, "{{sender}} %s: 9 to 5"),
                                            (BOSS, PHONE + ": OPEN {{sender}} %s")]
    database.wait_all("delivered")
    reply, forward = database.rows()
    assert (reply["modem"], reply["created_by"], forward["created_by"]) \
        == ("m1", "rule:hours", "rule:hours")
    assert len(database.inbox()) == 1


def test_a_message_over_smpp_is_answered_there(make_link, tmp_path):
    gateway, _, centre = make_link()
    script, text = Script(tmp_path / "script"), "Hi " + "长" * 100
    gateway.set("hook note", command=script.path)
    gateway.set("rule hi", modems="carrier", keywords="hi", reply="Hello", hook="note").start()
    centre.receive(text, sender=PHONE)
    assert [part["text"] for part in centre.wait_for_air()] == ["Hello"]
    assert script.wait()[0].variables.items() >= dict(
        SMS_MESSAGES="1", SMS_1_NUMBER=PHONE, SMS_1_TEXT=text, PHONE_ID="carrier").items()


def test_what_a_rule_matches(gateway, database, simulator, tmp_path):
    script = Script(tmp_path / "script")
    gateway.set("hook note", command=script.path).set("sending", country_code=44)
    for name, conditions in dict(
            words=dict(keywords='help, 查询, on call, "#1", strasse'),
            code=dict(pattern=r"code (\d{4})\b"),
            staff=dict(senders="07700 900999, Bank, +1555*", except_senders="001555 000*"),
            centre=dict(centres="+999*")).items():
        gateway.set(f"rule {name}", hook="note", **conditions)
    gateway.start()
    cases = [(" Help! me", PHONE, "words"), ("ＨＥＬＰ", PHONE, "words"), ("helpful", PHONE, None),
             ("查询余额", PHONE, "words"), ("On call: Ann", PHONE, "words"), ("#1", PHONE, "words"),
             ("#12", PHONE, None), ("«STRAßE» 5", PHONE, "words"),
             ("no help", PHONE, None), ("CODE 4711.", PHONE, "code"),
             ("code 47110", PHONE, None), ("a", BOSS, "staff"), ("b", "BANK", "staff"),
             ("c", "+15550001111", None), ("help twice", "+15551112222", "words"),
             ("d", "+15551112222", "staff")]
    for text, sender, _ in cases:
        simulator.receive(text, sender=sender)
    wanted = {text: rule for text, _, rule in cases if rule}
    seen = {run.variables["SMSBRIDGE_BODY"]: run.variables for run in script.wait(len(wanted))}
    assert {text: each["SMSBRIDGE_RULE"] for text, each in seen.items()} == wanted
    assert seen["CODE 4711."]["SMSBRIDGE_MATCH"] == "4711"
    assert [seen[text]["SMSBRIDGE_REST"] for text in ("查询余额", "On call: Ann")] == ["余额", "Ann"]
    database.wait_inbox(len(cases))
    assert matches(gateway) == dict(words=7, code=1, staff=4, centre=0)


def test_senders_are_listed_as_any_other_list_is(gateway, database, simulator):
    gateway.set("rule others", except_senders=f'"Bank", {BOSS}，{PHONE}、Shop; "Post" # known',
                drop=True).start()
    kept = ["Bank", BOSS, PHONE, "Shop", "Post"]
    for sender in ["Casino", *kept]:
        simulator.receive(sender, sender=sender)
    assert sorted(bodies(database, len(kept))) == sorted(kept)


def test_a_listed_number_that_could_never_match_is_refused(gateway, tmp_path):
    numbers = tmp_path / "numbers"
    gateway.set("rule spam", senders_file=numbers, drop=True)
    for line in (f"{PHONE} Ann", f"{PHONE} {BOSS}", "4.48E+11", "447700900123.0", "Café"):
        numbers.write_text(f"Bank\n{line}\n", "latin1")
        assert "numbers:2" in gateway.command("config", expect=1).stderr
    numbers.write_text("1und1\nShop1234567\nCanal+\n+86106900000000001234\n(0770) 090-0123\n")
    gateway.command("config")


def test_a_dropped_message_reaches_only_its_rule(gateway, database, simulator, tmp_path, cleanup):
    everything, chosen = cleanup.enter_context(Receiver()), cleanup.enter_context(Receiver())
    numbers = tmp_path / "numbers"
    numbers.write_text(f"# spam\n\n{PHONE}  # known\nCasino\n", "utf-8-sig", newline="\r\n")
    gateway.set("webhook all", **everything.settings).set("webhook spam", **chosen.settings)
    gateway.set("rule spam", senders_file=numbers, drop=True, webhook="spam")
    gateway.set("rule later", senders=PHONE, reply="never").environment["no_proxy"] = "*"
    gateway.set("receiving", opt_out_keywords="STOP").start()
    for text, sender in [("STOP", PHONE), ("win", "Casino"), ("kept", BOSS)]:
        simulator.receive(text, sender=sender)
    assert bodies(database, 1) == ["kept"]
    assert [event["message"]["body"] for event in everything.wait("received")] == ["kept"]
    assert [(event["rule"], event["message"]["body"], "detail" in event)
            for event in chosen.wait("received", count=2)] \
        == [("spam", "STOP", False), ("spam", "win", False)]
    assert database.wait_status(database.insert(PHONE, "x"), "failed")["error_code"] == "blocked"

    gateway.set("rule spam", senders_file=None, except_senders_file=numbers).command("reload")
    simulator.receive("now dropped", sender=BOSS)
    simulator.receive("now kept", sender="Casino")
    assert bodies(database, 2) == ["kept", "now kept"]
    assert matches(gateway) == dict(spam=3, later=0) and not simulator.air()


def test_who_gets_no_answer(gateway, database, simulator):
    gateway.set("receiving", opt_out_keywords="STOP").set("rule all", reply="Thanks")
    gateway.set("sending", allowed_prefixes="+44").start()
    for text, sender in [("STOP", PHONE), ("a", "Bank"), ("b", "8080"), ("c", "+15555550100"),
                         ("d", BOSS)]:
        simulator.receive(text, sender=sender)
    assert on_air(simulator, 1) == [(BOSS, "Thanks")]
    database.wait_all("failed", "delivered")
    assert [(row["recipient"], row["error_code"]) for row in database.rows()] \
        == [(PHONE, "blocked"), (BOSS, None)]
    assert "cannot reply" in wait_problem(gateway, "events_lost")["detail"]


@pytest.mark.parametrize("layout", ["native", "gammu"])
@pytest.mark.slow_with(layout=["gammu"])
def test_an_event_that_comes_again_queues_nothing_more(gateway, database, simulator, layout):
    """As after a crash between the row's commit and the journal's note of it."""
    def journal(sql):
        with closing(sqlite3.connect(gateway.state_dir / "journal.db")) as link:
            link.executescript(sql)

    if layout == "gammu":
        create_gammu(database)
    gateway.set("database main", layout=layout)
    gateway.set("rule all", reply="Re: {{body}}", forward=BOSS, reply_limit=2).start().stop()
    journal("CREATE TABLE taken AS SELECT * FROM notices; CREATE TRIGGER keep AFTER DELETE ON "
            "notices BEGIN INSERT INTO taken VALUES (OLD.id, OLD.subscriber, OLD.event); END")
    gateway.start()
    simulator.receive("one", sender=PHONE)
    simulator.wait_for_air(2)
    gateway.stop()
    journal("INSERT INTO notices SELECT * FROM taken")
    gateway.start()
    simulator.receive("two", sender=PHONE)
    assert [text for _, text in on_air(simulator, 4)] \
        == ["Re: one", PHONE + ": one", "Re: two", PHONE + ": two"]
    assert gateway.status()["subscribers"][0]["taken"] == 2


def converse(sites):
    """Carries what each site sends to the site with that number, until all are quiet."""
    carried = {number: 0 for number in sites}
    given = dict(carried)

    def is_quiet():
        for number, (_, _, simulator) in sites.items():
            parts = simulator.air()
            for part in parts[carried[number]:]:
                to = part["recipient"]
                given[to] += 1
                sites[to][2].receive(part["text"], sender=number, sent_at=1700000000 + given[to])
            carried[number] = len(parts)
        return all(gateway.status()["subscribers"][0]["taken"] >= given[number]
                   and len(database.rows()) == carried[number]
                   for number, (gateway, database, _) in sites.items())

    wait_until(is_quiet, lambda: f"quiet after {carried}")
    return list(carried.values())


@pytest.mark.parametrize("setting, limit", [(2, 2), (None, 10)])
@pytest.mark.slow_with(setting=[None])
def test_two_gateways_that_answer_each_other_stop(make_site, setting, limit):
    sites = {number: make_site() for number in (PHONE, BOSS)}
    for gateway, _, _ in sites.values():
        gateway.set("rule away", reply="Nobody reads this", reply_limit=setting).start()
    gateway, database, simulator = sites[PHONE]
    database.insert(BOSS, "Hello")
    assert converse(sites) == [limit + 1, limit]
    gateway, _, simulator = sites[BOSS]
    assert wait_problem(gateway, "rule_limited")["detail"] == "reply_limit"
    gateway.restart()
    simulator.receive("Again", sender=PHONE)
    wait_problem(gateway, "rule_limited")
    simulator.receive("Another", sender="+447700900555")
    assert on_air(simulator, limit + 1)[limit:] == [("+447700900555", "Nobody reads this")]


@pytest.mark.slow
def test_forwards_in_a_ring_stop(make_site):
    numbers = [PHONE, BOSS, "+447700900555"]
    sites = {number: make_site() for number in numbers}
    for place, (gateway, _, _) in enumerate(sites.values()):
        others = [number for number in numbers if number != numbers[place]]
        gateway.set("rule on", forward=others, text="{{body}}", forward_limit=2).start()
    sites[PHONE][1].insert(BOSS, "Hello")
    assert converse(sites) == [3, 2, 2]


@pytest.mark.slow
def test_mistakes_in_the_settings_are_named(gateway, tmp_path):
    (tmp_path / "list").write_text("+447700900123\n+44, +1\n")
    shutil.copy("/bin/true", tmp_path / "binary")
    gateway.set("database b", url="sqlite:b.db").set_modems(inbox="main")
    gateway.set("hook b", command="true", events="call", database="b")
    for settings, word in [(dict(keywords="a"), "does nothing"),
                           (dict(hook="b", database="main"), "only of another database"),
                           (dict(reply="{{bdy}}"), "no field {{bdy}}"),
                           (dict(drop=True, pattern="("), "pattern"),
                           (dict(drop=True, modems="m9"), "no [modem m9]"),
                           (dict(hook="x"), "no [hook x]"),
                           (dict(email="a@example.org"), "[mail]"),
                           (dict(email="Ann <a@example.org>"), "bare address"),
                           (dict(forward="Ann"), "forward"),
                           (dict(drop=True, senders_file=tmp_path / "list"), "list:2"),
                           (dict(drop=True, senders_file=tmp_path / "binary"), "UTF-8"),
                           (dict(drop=True, except_senders_file="/dev/null"), "is empty"),
                           (dict(drop=True, senders_file=tmp_path / "none"), "none")]:
        assert word in gateway.set("rule r", **settings).command("config", expect=1).stderr
        gateway.remove("rule r")

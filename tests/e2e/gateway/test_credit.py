"""A SIM's credit, checked by USSD."""
import time
from datetime import datetime

import pytest

from harness import wait_until
from harness.api import api_of
from harness.scheduling import send

CREDIT = {"credit_ussd": "*100#", "credit_pattern": "balance is (-?[0-9.,]+)", "credit_low": 5}


@pytest.fixture
def site(make_site):
    gateway, database, simulator = make_site()
    return gateway.set_modems(**CREDIT), database, simulator


def wait_credit(gateway, amount):
    return gateway.wait_status(lambda status: status["modems"][0]["credit"]["amount"] == amount,
                               f"a credit of {amount}")


def moment(credit):
    return datetime.fromisoformat(credit["checked_at"]).timestamp()


def dialled(simulator):
    return [event["code"] for event in simulator.events("ussd")]


def codes(gateway):
    return [each["code"] for each in gateway.status()["attention"]]


def test_credit_is_shown_and_outlasts_a_restart_but_not_the_sim(site):
    gateway, database, simulator = site
    api = api_of(gateway)
    first = wait_credit(gateway, 12.34)["modems"][0]["credit"]
    assert not first["low"] and codes(gateway) == []
    assert 'smsbridge_modem_credit{modem="m0"} 12.34\n' in api.get("/metrics")

    simulator.set(ussd_reply="Your balance is -1.234,50 EUR")
    again = wait_credit(gateway.restart(), 12.34)["modems"][0]["credit"]
    assert abs(moment(again) - moment(first)) < 2
    send(database)
    assert dialled(simulator) == ["*100#"]

    simulator.unplug()
    simulator.insert_sim(iccid="8944000000000000999")
    simulator.plug()
    wait_credit(gateway, -1234.5)
    assert codes(gateway) == ["credit_low"] and gateway.status()["healthy"]


def test_a_reply_without_the_amount_is_a_problem_and_not_zero(site):
    gateway, _, simulator = site
    simulator.set(ussd_reply="Call +15555550177 in 5 minutes")
    api = api_of(gateway)
    wait_until(lambda: codes(gateway) == ["credit_unreadable"])
    assert gateway.modem("m0")["credit"]["amount"] is None
    assert "modem_credit{" not in api.get("/metrics")
    assert "5550177" not in str(gateway.status()) + gateway.log()
    assert api.post("modems/m0/credit") == {"reply": "Call +15555550177 in 5 minutes",
                                            "amount": None}

    simulator.set(ussd_reply="Баланс: 1 234,50 р.")
    gateway.set_modems(credit_pattern="баланс: (.+?) р").command("reload")
    wait_credit(gateway, 1234.5)
    simulator.set(ussd_reply="Ошибка")
    api.post("modems/m0/credit")
    assert gateway.modem("m0")["credit"]["amount"] == 1234.5
    assert codes(gateway) == ["credit_unreadable"]


def test_a_menu_is_walked_and_none_is_left_open(site):
    gateway, _, simulator = site
    simulator.set(ussd_menu="1 Balance 2 Buy")
    api = api_of(gateway)
    wait_until(lambda: codes(gateway) == ["credit_unreadable"])
    assert not simulator.state()["ussd_open"]
    assert "no menu is open" in api.post("modems/m0/ussd", {"code": "2"}, expect=409)["error"]

    gateway.set_modems(credit_answers="1, 2").command("reload")
    wait_credit(gateway, 12.34)
    assert dialled(simulator) == ["*100#", "*100#", "1"]


def test_a_check_waits_for_the_menu_of_an_operator(site):
    gateway, _, simulator = site
    api = api_of(gateway)
    wait_credit(gateway, 12.34)
    simulator.set(ussd_menu="1 Balance", ussd_reply="Your balance is 9")
    assert api.post("modems/m0/ussd", {"code": "*111#"})["menu"]
    assert "menu open" in api.post("modems/m0/credit", expect=409)["error"]
    assert api.post("modems/m0/ussd", {"code": "1"}) == {"reply": "Your balance is 9"}
    assert dialled(simulator) == ["*100#", "*111#", "1"] and codes(gateway) == []

    api.post("modems/m0/ussd", {"code": "*111#"})
    api.ask("DELETE", "modems/m0/ussd")
    assert not simulator.state()["ussd_open"]
    simulator.set(ussd_menu="")
    assert api.post("modems/m0/credit")["amount"] == 9


def test_a_message_overtakes_a_slow_reply(site):
    gateway, database, simulator = site
    simulator.set(ussd_ms=3500)
    gateway.set_modems(command_timeout="4s").start()
    [asked] = simulator.wait_for_events("ussd")
    database.insert("+15555550123", "urgent", priority=100)
    inserted = time.monotonic() * 1e6
    [part] = simulator.wait_for_air()
    assert part["us"] < max(asked["us"] + 3.4e6, inserted + 2e6)
    wait_credit(gateway, 12.34)
    assert dialled(simulator) == ["*100#"]


def test_no_reply_is_a_problem(site):
    gateway, database, simulator = site
    simulator.set(ussd_reply="")
    gateway.set_modems(command_timeout="700ms").start()
    wait_until(lambda: "credit_unanswered" in codes(gateway))
    send(database)
    assert len(dialled(simulator)) == 1


def test_an_unanswered_check_holds_up_neither_a_reload_nor_a_stop(site):
    gateway, _, simulator = site
    simulator.set(ussd_reply="")
    gateway.set_modems(command_timeout="5m").start()
    simulator.wait_for_events("ussd")
    gateway.set("sending", max_attempts=7).command("reload")
    gateway.stop()

    simulator.set(ussd_reply="Your balance is 7")
    wait_credit(gateway.start(), 7)
    assert "cannot be checked" not in gateway.log()


def test_a_campaign_brings_the_next_check_forward(site):
    gateway, database, simulator = site
    wait_credit(gateway.set_modems(credit_after_parts=20).start(), 12.34)
    simulator.set(ussd_reply="Your balance is 4.99", send_ms=20)
    database.insert_many((f"+1555000{n:04}", "campaign") for n in range(2000))
    wait_credit(gateway, 4.99)
    assert "credit_low" in codes(gateway) and len(simulator.air()) < 2000


@pytest.mark.parametrize("settings, words", [
    ({"credit_low": None}, "needs credit_low too"), ({"credit_ussd": None}, "needs credit_ussd"),
    ({"credit_low": "2,50"}, "a point for decimals"), ({"credit_ussd": "100"}, "as in *100#"),
    ({"credit_answers": '1"'}, "type in the menu")])
def test_wrong_settings_are_refused(make_gateway, sqlite, tmp_path, settings, words):
    gateway = make_gateway(sqlite, [tmp_path / "modem"]).set_modems(**{**CREDIT, **settings})
    assert words in gateway.command("config", expect=1).stderr

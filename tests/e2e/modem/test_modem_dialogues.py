"""
Dialogues that users of other gateways have reported, rebuilt with invented numbers and texts, and
what an operator sees when a modem does less than it should.
"""
import pytest

from harness.bank import PHONE, Bank, Behaviour, quirks
from harness.simulator import decode_air

pytestmark = pytest.mark.engines("sqlite")

SENT = "0001000C91447700090010000002E834"
MENU = "Меню:\n1. Остаток\n2. Пакеты"


def ucs2(text):
    return text.encode("utf-16-be").hex().upper()


def problems(status, code):
    return [each for each in status["attention"] if each["code"] == code]


def test_full_stores_show_and_are_freed(gateway, database, simulator):
    for store in ["SM", "ME"] * 10:
        simulator.store(SENT, store=store, status=3)
    simulator.receive("Waiting")
    status = gateway.start().wait_status(lambda status: problems(status, "modem_cannot_receive")
                                         and status["modems"][0]["state"] == "ready")
    [problem] = problems(status, "modem_cannot_receive")
    assert (problem["severity"], problem["modem"]) == ("error", "m0")
    assert "smsbridge free-store m0" in problem["text"] and not status["modems"][0]["can_receive"]
    database.wait_status(database.insert(PHONE, "Sending goes on"), "delivered")
    assert gateway.command("free-store", "m0").stdout == "20 stored message(s) deleted\n"
    assert database.wait_inbox(1)[0]["body"] == "Waiting"
    assert gateway.status()["attention"] == [] and gateway.modem("m0")["can_receive"]
    assert "no modem named" in gateway.command("free-store", "other", expect=1).stderr


def test_a_cdma_message_is_kept_raw(gateway, database, simulator):
    # Point to point, teleservice 4098, from 5555550100, "Hi" (3GPP2 C.S0015 3.4)
    simulator.store("0000021002020702955555686A8008" "0B00031000100104101469A0")
    gateway.start()
    assert database.wait_inbox(1)[0]["coding"] == "unreadable"


@pytest.mark.parametrize("text", ["Short", "Two parts. " * 20], ids=["one part", "two"])
def test_a_late_result_settles_the_doubt_without_a_report(gateway, database, simulator, text):
    simulator.answer_late(1500)
    gateway.set_modems(send_timeout="300ms", command_timeout="1s").start()
    database.wait_status(database.insert(PHONE, text, want_report=False), "sent")
    assert [message.text for message in decode_air(simulator.air())] == [text]
    assert "came late" in gateway.log()


def test_a_late_result_gives_the_reference_for_the_report(gateway, database, simulator):
    simulator.set(next_reference=200, hold_reports=True)
    simulator.answer_late(1500)
    gateway.set_modems(send_timeout="300ms", command_timeout="1s").start()
    row = database.insert(PHONE, "The first on this SIM")
    database.wait_status(row, "sent")
    gateway.wait_modems()
    simulator.release_reports()
    database.wait_status(row, "delivered")


def test_a_menu_is_answered_in_every_spelling(make_simulator, make_gateway, sqlite):
    spellings = {
        "standard": Behaviour(),
        **quirks("ussd_low_bytes ussd_packed ussd_plain_requests ussd_stale_buffer no_ucs2 "
                 "ussd_before_ok ussd_separate_end ussd_no_scheme"),
        "huawei": Behaviour("ussd_packed", {"maker": "huawei"}),
        "zte": Behaviour("ussd_low_bytes ussd_plain_requests"),
        "ucs2_by_init": Behaviour("ussd_low_bytes", config={"init": 'AT+CSCS="UCS2"'}),
    }
    bank = Bank(make_simulator, make_gateway, sqlite, spellings, ussd_menu=MENU,
                ussd_reply="余额 12.50 руб.").start()
    bank.wait_field("state", "ready")
    for name, modem in bank.index.items():
        menu = bank.gateway.command("ussd", name, "*100#")
        assert (menu.stdout, "this is a menu" in menu.stderr) == (MENU + "\n", True), name
        item = bank.gateway.command("ussd", name, "1")
        assert (item.stdout, item.stderr) == ("余额 12.50 руб.\n", ""), name
        assert "no menu is open" in bank.gateway.command("ussd", name, "1", expect=1).stderr
        assert [(event["code"], event["answers_menu"]) for event in bank.sim.events("ussd", modem)
                ] == [("*100#", False), ("1", True)], name
        assert bank.state(name)["charset"] == "IRA", name
    bank.send()


def test_a_garbled_reply_is_no_success(make_simulator, make_gateway, database):
    sim = make_simulator(quirks=["ussd_low_bytes", "no_ucs2"], ussd_reply="12.50 руб.")
    gateway = make_gateway(database, sim.devices).start().wait_modems()
    done = gateway.command("ussd", "m0", "*100#", expect=1)
    assert done.stdout == "12.50 @C1.\n" and "not Latin are wrong" in done.stderr


# What the modem writes after the request, and what that says.
REPLIES = {
    "Quectel M35: UCS-2 under the scheme of GSM, and the session's end":
        (f'OK\n+CUSD: 2,"{ucs2("Egyenleg: 77Ft, ebből 0Ft")}",15', "Egyenleg: 77Ft, ebből 0Ft"),
    "Huawei E3276: Cyrillic": (f'OK\n+CUSD: 0,"{ucs2("Баланс 5")}",72', "Баланс 5"),
    "Telit HE910: a language first, and the rest of a buffer last":
        (f'OK\n+CUSD: 2,"6139{ucs2("رصيدك 107.93")}0000FFFF60B16260EEEEFFFF",17', "رصيدك 107.93"),
    "Huawei E160: packed, without quotes or scheme":
        ("OK\n+CUSD: 0, D9775D0E1287D961F7B80C4ACF4131996B4603", "Your balance is 12.34"),
    "SIM800: spaces between the fields":
        ('OK\n+CUSD: 0, "Credit CHF 3.75.", 2', "Credit CHF 3.75."),
    "Sony Ericsson: two lines and no scheme, ahead of OK":
        ('+CUSD: 0,"Balans 9.98 r.\nPodkl.: *320#"\nOK', "Balans 9.98 r.\r\nPodkl.: *320#"),
}


def test_reported_ussd_replies(gateway, simulator):
    gateway.start().wait_modems()
    for name, (lines, text) in REPLIES.items():
        simulator.answer("AT+CUSD=1", lines, count=1)
        shown = gateway.command("ussd", "m0", "*100#").stdout
        assert shown.splitlines() == text.splitlines(), name


@pytest.mark.parametrize("report_slots", [10, 0])
def test_a_report_that_comes_during_a_stop_is_kept(gateway, database, simulator, report_slots):
    simulator.set(sr_slots=report_slots, hold_reports=True)
    gateway.start()
    row = database.insert(PHONE, "Before the upgrade")
    database.wait_status(row, "sent")
    gateway.stop()
    simulator.release_reports()
    assert simulator.wait_for_events("report")[0]["route"] == "stored"
    gateway.start()
    database.wait_status(row, "delivered")
    assert simulator.state()["cnmi"][3] == 1

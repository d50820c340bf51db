"""What a link writes to the centre, and what it makes of the answers."""
import pytest

from harness.centre import BAD_RECIPIENT, BAD_SENDER, THROTTLED, join_air
from harness.simulator import ALL

PHONE = "+15555550123"
TEXTS = ["Hello @ £5 {ok}_", "Größe: déjà vu à São Paulo", "您的验证码是 493027 🚒", "é" * 160,
         "a" * 150 + "[" * 8, "好" * 71, "Pump station north reports normal pressure. " * 20]


def numbered(count):
    return [(f"+1555555{index:04}", f"Text {index}") for index in range(count)]


@pytest.mark.parametrize("centre_settings, settings, codings", [
    ({}, {}, {0, 8}),
    ({}, {"alphabet": "latin1"}, {3, 8}),
    ({}, {"alphabet": "ucs2"}, {8}),
    ({"latin1": True}, {"default_alphabet": "latin1"}, {0, 8}),
    ({}, {"long_messages": "payload"}, {0, 8}),
    ({}, {"long_messages": "sar"}, {0, 8}),
])
def test_texts_arrive_whole(make_link, centre_settings, settings, codings):
    gateway, database, centre = make_link(centre_settings, **settings)
    messages = [(f"+1555555{index:04}", text) for index, text in enumerate(TEXTS)]
    database.insert_many(messages)
    gateway.start()
    database.wait_all("delivered")
    air = centre.air()
    assert sorted(join_air(air)) == messages
    assert {part["data_coding"] for part in air} == codings
    assert (len(air) == len(TEXTS)) == (settings.get("long_messages") == "payload")
    assert any(part["sar"] for part in air) == (settings.get("long_messages") == "sar")


def test_addresses_get_their_type_of_number(make_link):
    gateway, database, centre = make_link(sender="Shop")
    wanted = {None: ("Shop", 5, 0), "My Bank 24": ("My Bank 24", 5, 0), "84433": ("84433", 3, 0),
              "+15555550100": ("15555550100", 1, 1), "07700900123": ("07700900123", 0, 1)}
    for sender in wanted:
        database.insert(PHONE, str(sender), sender=sender)
    database.insert("12345", "short")
    too_long = database.insert(PHONE, "never", sender="Twelve chars")
    gateway.start()
    database.wait_all("delivered", "failed")
    air = {part["text"]: part for part in centre.air()}
    for sender, address in wanted.items():
        part = air[str(sender)]
        assert (part["sender"], part["sender_ton"], part["sender_npi"]) == address
        assert (part["recipient"], part["recipient_ton"], part["recipient_npi"]) == (PHONE, 1, 1)
    assert (air["short"]["recipient"], air["short"]["recipient_ton"]) == ("12345", 0)
    assert "never" not in air and "at most 11" in database.row(too_long)["error_text"]


def test_flash_validity_and_chosen_numbering(make_link):
    gateway, database, centre = make_link(sender="15555550100", sender_ton=1, recipient_npi=0)
    database.insert(PHONE, "Fire", flash=True, expires_at=database.now(2 * 3600 + 1800))
    database.insert(PHONE, "火", flash=True)
    gateway.start()
    first, second = centre.wait_for_air(2)
    assert (first["data_coding"], second["data_coding"]) == (0xF0, 0x18)
    assert first["validity"].startswith("00000002") and first["validity"].endswith("000R")
    assert (first["sender_ton"], first["recipient_npi"]) == (1, 0)


@pytest.mark.parametrize("setting", ["alphabet", "default_alphabet"])
def test_flash_is_never_latin1(make_link, setting):
    gateway, database, centre = make_link({"latin1": setting != "alphabet"}, **{setting: "latin1"})
    database.insert(PHONE, "@ é_", flash=True)
    database.insert(PHONE, "á", flash=True)
    gateway.start()
    air = centre.wait_for_air(2)
    assert [(part["data_coding"], part["text"]) for part in air] == [(0xF0, "@ é_"), (0x18, "á")]
    assert bytes.fromhex(air[0]["pdu"]).endswith(b"\4\0 \5\x11")


def test_a_chosen_type_of_number_never_contradicts_the_spelling(make_link):
    gateway, database, centre = make_link(sender_ton=2, sender_npi=8, recipient_ton=2)
    for recipient, sender in ((PHONE, "Shop"), (PHONE, "+15555550100"), ("5555550123", "84433")):
        database.insert(recipient, "Hi", sender=sender)
    gateway.start()
    assert sorted((part["sender"], part["sender_ton"], part["sender_npi"], part["recipient_ton"])
                  for part in centre.wait_for_air(3)) == [
        ("15555550100", 1, 1, 1), ("84433", 2, 8, 2), ("Shop", 5, 0, 1)]


@pytest.mark.parametrize("most, field", [("2d", "000002000000000R"), ("0", "")])
def test_the_validity_is_no_longer_than_the_carrier_allows(make_link, most, field):
    gateway, database, centre = make_link(max_validity=most)
    database.insert(PHONE, "Hi")
    gateway.start()
    assert centre.wait_for_air(1)[0]["validity"] == field


def test_the_rate_is_kept(make_link):
    gateway, database, centre = make_link(rate=40)
    database.insert_many(numbered(60))
    gateway.start()
    air = centre.wait_for_air(60)
    assert air[-1]["us"] - centre.events("bound")[0]["us"] >= 59 * 1e6 / 40 - 20000


def test_a_centre_that_throttles_everything_is_a_problem(make_link):
    gateway, database, centre = make_link(send_timeout="500ms")
    centre.fail(THROTTLED, count=ALL)
    database.insert_many(numbered(5))
    gateway.start().wait_status(lambda status: "0x58" in " ".join(status["problems"]))
    assert set(database.counts()) <= {"queued", "sending"}


def test_refusals_name_their_cause(make_link):
    gateway, database, centre = make_link()
    centre.fail(BAD_RECIPIENT, recipient="+15555550001")
    centre.fail(BAD_SENDER, recipient="+15555550002", answer="nack")
    nobody = database.insert("+15555550001", "Hi")
    forged = database.insert("+15555550002", "Hi", sender="Police")
    good = database.insert(PHONE, "Hi")
    gateway.start()
    assert "0x0B: the recipient is invalid" in database.wait_status(nobody, "failed")["error_text"]
    assert "sender id is not allowed" in database.wait_status(forged, "failed")["error_text"]
    database.wait_status(good, "delivered")


@pytest.mark.parametrize("codes", ["0xFF, 0x401", None])
def test_an_empty_account_is_a_problem_and_fails_no_row(make_link, codes):
    gateway, database, centre = make_link({"credit": 2}, no_credit_status=codes)
    database.insert_many(numbered(30))
    gateway.start().wait_status(
        lambda status: any("0x401" in each and "credit" in each for each in status["problems"]))
    assert "failed" not in database.counts() and len(centre.air()) == 2


def test_a_part_without_an_answer_is_in_doubt_and_the_others_go(make_link):
    gateway, database, centre = make_link(send_timeout="1s")
    centre.go_silent(on_air=True, recipient=PHONE)
    lost = database.insert(PHONE, "Once")
    gateway.start()
    assert "send_timeout" in database.wait_status(lost, "unknown")["error_text"]
    database.wait_status(database.insert("+15555550001", "Next"), "delivered")
    assert [part["text"] for part in centre.air()] == ["Once", "Next"]

"""The support bundle: private things are planted everywhere, and then looked for."""
import base64
import json
import re
from urllib.parse import quote

import pytest

from harness import free_port, wait_until
from harness.api import Api, api_of

PIN = "739146"
NUMBERS = {use: f"1555{index}37{index}918" for index, use in enumerate(
    ["recipient", "sender", "caller", "own", "centre", "name", "blocked", "notice", "spaced"], 1)}
TEXTS = {use: f"{word}{use}" for use, word in dict(
    sent="Quokka", received="Narwhal", ussd="Axolotl", notice="Pangolin", trigger="Wombat",
    sql="Okapi", url="Dugong", hook="Tapir", hook_secret="CapybaraCapybara", init="Gecko",
    user="Ibex", typo="Marmot", folder="Lemur", campaign="Bison").items()}
CHINESE = "机密验证码"


def packed(text, fill):
    """TS 23.038 6.1.2.1, for letters and digits, after `fill` bits."""
    bits = sum(ord(letter) << 7 * index + fill for index, letter in enumerate(text))
    return bits.to_bytes((7 * len(text) + fill + 7) // 8, "little")[1:-1]


def spellings(secret):
    raw = secret.encode()
    yield from (secret, quote(secret), json.dumps(secret)[1:-1], raw.hex(),
                secret.encode("utf-16-be").hex(), "".join(f"\\\\x{byte:02x}" for byte in raw))
    yield from (base64.b64encode(raw[skip:])[:8].decode() for skip in range(3))
    if secret.isascii():
        yield from (packed(secret, fill).hex() for fill in range(7))
    if secret.isdigit():
        yield secret[-6:]
        yield "".join(b + a for a, b in zip(secret[::2], secret[1::2]))


def assert_nothing_private(text, *more):
    text = re.sub(r"\d{4}-\d\d-\d\dT[\d:.]+Z", "", text).lower()
    digits_joined = re.sub(r'(?<=\d)[ ,\\"()-]+(?=\d)', "", text)
    for secret in [PIN, CHINESE, *NUMBERS.values(), *TEXTS.values(), *more]:
        for spelling in spellings(secret):
            assert spelling.lower() not in text + digits_joined, (secret, spelling)


def bundle_of(node):
    node.command("support")
    text = (node.folder / "smsbridge-support.json").read_text()
    return text, json.loads(text)


def stray_lines():
    text, number = TEXTS["notice"], NUMBERS["notice"]
    spaced = re.sub(r"(\d{3})", r"\1 ", NUMBERS["spaced"])
    return [f'+CMT: "+{number}",,"24/01/01,10:00:00+00"\r\n{text}', f'+CUSD: 0,{text} {spaced},15',
            f'+CUSD: 0,"a",{spaced.replace(" ", ",")}",15', f'+CUSD: 0,"one\r\n+{text}: 2",15',
            f"+{text.upper()}: 1", f"^CEND: {number}", f'+CCWA: "{number}",145,1', text,
            f'+CLCC: 1,1,4,0,0,"{number}",129,"{text}"', f"+{number}", f"#{text}", CHINESE,
            f'+STIN: 1,"{text.encode("utf-16-be").hex()}"', f"AT{text}"]


@pytest.mark.engines("postgres")
def test_it_tells_much_and_nothing_private(make_gateway, database, make_simulator):
    simulator = make_simulator(model="quectel", pin=PIN,
                               ussd_reply=f"{TEXTS['ussd']} {NUMBERS['own']}")
    name = NUMBERS["name"]
    node = make_gateway(database, {name: simulator.device})
    node.set(f"modem {name}", pin=PIN, number=f"+{NUMBERS['own']}", smsc=f"+{NUMBERS['centre']}",
             init=f'AT+QICSGP=1,1,"apn","{TEXTS["init"]}","{PIN}"', limit_per_day=500,
             inbox="main")
    node.set("database main", init_sql=f"SELECT '{TEXTS['sql']}'")
    node.set(f"database {TEXTS['folder']}", url=f"postgresql://{TEXTS['user']}:{TEXTS['url']}"
                                                f"@127.0.0.1:{free_port()}/{TEXTS['folder']}")
    node.set("webhook app", url=f"http://127.0.0.1:{free_port()}/{TEXTS['hook']}?to={name}",
             secret=TEXTS["hook_secret"], events="received")
    node.set("sending", allowed_prefixes=f"+{NUMBERS['recipient']}")
    node.start(wait=False).wait_status(lambda status: status["databases"][0]["connected"])
    api = api_of(node.wait_modems())
    device = node.modem(name)

    def texts_of_dialogue():
        return str(api.get(f"modems/{name}/dialogue"))

    simulator.fail(1)
    api.send(TEXTS["sent"] + CHINESE, f"+{NUMBERS['recipient']}", campaign=TEXTS["campaign"])
    api.send(TEXTS["sent"], f"+{NUMBERS['recipient']}")
    simulator.wait_for_air()
    simulator.receive(TEXTS["received"], f"+{NUMBERS['sender']}")
    database.wait_inbox(1)
    simulator.call(f"+{NUMBERS['caller']}")
    node.wait_log(NUMBERS["caller"])
    assert TEXTS["ussd"] in node.command("ussd", name, f"*100*{PIN}#").stdout
    texts = [bundle_of(node)[0]]

    for line in stray_lines():
        simulator.emit(f"\r\n{line}\r\n")
    last = next(line for line in stray_lines() if "+STIN" in line)

    def is_traced():
        simulator.emit(f"\r\n{last}\r\n")  # A restart of the modem may have swallowed it.
        return "+STIN" in texts_of_dialogue()

    wait_until(is_traced, texts_of_dialogue)
    api.post("blocklist", {"number": f"+{NUMBERS['blocked']}", "reason": TEXTS["sent"]})
    api.ask("DELETE", "blocklist", number=f"+{NUMBERS['blocked']}")
    Api(api.port).post("session", {"name": TEXTS["user"], "password": PIN}, expect=401)
    texts.append(bundle_of(node)[0])

    database.execute(f"""CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        RAISE '{TEXTS["trigger"]}: % to %', NEW.body, NEW.sender; END $$""")
    database.execute("CREATE TRIGGER refuse BEFORE INSERT ON sms_inbox FOR EACH ROW "
                     "EXECUTE FUNCTION refuse()")
    simulator.receive(TEXTS["received"] + CHINESE, f"+{NUMBERS['sender']}")
    node.wait_log("warning: database main")
    text, bundle = bundle_of(node)
    node.stop()
    stopped_text, stopped = bundle_of(node)
    assert_nothing_private("".join([*texts, text, stopped_text]), str(node.folder),
                           device["imei"], device["iccid"], device["imsi"],
                           api.headers["Authorization"][7:])

    for leak in (node.log(), node.config_path.read_text(), simulator.air()[0]["pdu"]):
        with pytest.raises(AssertionError):
            assert_nothing_private(leak)

    for run in (bundle, stopped["latest_run"]):
        log, dialogue = "\n".join(run["log"]), "\n".join(run["dialogues"]["modem1"])
        assert "modem modem1 rejected a call from ***" in log
        assert "audit" not in log
        assert "+CMS ERROR: 1" in log and "Connection refused" in log
        assert "-> AT+CGMI" in dialogue and "<- Quectel" in dialogue
        assert re.search(r"-> AT\+CGMR\n(.*\n)?.* <- 1\.0\n", dialogue)
        assert {"[modem modem1]", "limit_per_day = 500", "url = postgresql:***",
                "init = AT+QICSGP=1,1,***", "url = http:***", "events = received"} \
            <= set(run["configuration"])
        assert run["status"]["modems"][0]["model"] == device["model"]
    for line in ("<- +CPIN: SIM PIN", "-> AT+CPIN=***", "<- +CMS ERROR: 1", "<- +CLIP: ***"):
        assert line in texts[0]


def test_it_gives_the_status_with_which_a_centre_refuses(make_gateway, make_centre):
    node = make_gateway().set("smpp carrier", url=make_centre().url, password=TEXTS["url"][:8])
    node.start(wait=False).wait_log("refused the bind")
    text, bundle = bundle_of(node)
    assert "refused the bind with status 0x0E" in "\n".join(bundle["log"])
    assert_nothing_private(text)


def test_it_says_why_the_service_is_down(make_gateway, simulator):
    node = make_gateway(modems=simulator.devices).start().wait_modems()
    simulator.unplug()
    saved = node.state_dir / "support.json"
    wait_until(saved.exists, "a copy after the trouble")
    node.kill()
    _, bundle = bundle_of(node)
    assert "no service is running" in bundle["no_status"]
    assert any("warning: modem modem1" in line for line in bundle["latest_run"]["log"])
    assert bundle_of(node.start())[1]["run_before"] == bundle["latest_run"]

    node.command("run", expect=1)
    node.stop()
    assert "already running" in bundle_of(node)[1]["failed_start"]["reason"]
    for mistake in (f"{TEXTS['typo']} {PIN}", f"baud = {PIN}{PIN}", f"{TEXTS['typo']} = 1",
                    f"[{TEXTS['typo']}]"):
        node.set("service")
        with node.config_path.open("a") as config:
            config.write(mistake + "\n")
        text, bundle = bundle_of(node)
        assert re.match(r"\*\*\*:\d+: .*\w", bundle["no_configuration"])
        assert_nothing_private(text)

"""What the settings' routes keep in, and what they keep out."""
import json
import select
import socket

import pytest

from harness.settings import Settings

pytestmark = pytest.mark.engines("sqlite")


@pytest.fixture
def elsewhere(cleanup):
    """The address of a listener to which nothing may connect."""
    listener = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    yield f"127.0.0.1:{listener.getsockname()[1]}"
    assert not select.select([listener], [], [], 0)[0]


@pytest.fixture
def unheard(cleanup):
    """An address that is ours, and refuses connections."""
    holder = cleanup.enter_context(socket.socket())
    holder.bind(("127.0.0.1", 0))
    return f"127.0.0.1:{holder.getsockname()[1]}"


def test_no_secret_comes_out(gateway, simulator, unheard):
    (gateway.folder / "key").write_text("SECRET in a file, long enough")
    gateway.environment["HOOK_URL"] = f"http://{unheard}/SECRET"
    gateway.set("modem m0", pin="90817263", init='AT+UPSD=0,3,"SECRET"', inbox="main")
    gateway.set("database a", url=f"postgresql://u:SECRET@{unheard}/d")
    gateway.set("database b", url=f"mysql://u@{unheard}/d?password=SECRET", password="SECRET")
    gateway.set("database c", url="sqlite:c.db", init_sql="PRAGMA key 'SECRET'")
    gateway.set("webhook w", url_env="HOOK_URL", secret_file="key", header="Key: SECRET",
                body='{"key": "SECRET"}', events="received")
    gateway.set("hook h", command="/bin/true", argument="--key=SECRET", events="received")
    gateway.set("mail", url=f"smtp://{unheard}", user="u", password="SECRET",
                **{"from": "sms@example.org"})
    gateway.set("rule r", email="ann@example.org")
    gateway.start(wait=False).wait_modems()
    settings = Settings(gateway)
    settings.add("smpp s", url=f"smpp://u@{unheard}", password="SECRET", inbox="main")
    simulator.receive("For the webhook and the e-mail")
    gateway.wait_status(lambda status: {"webhook_failing", "subscriber_failing", "modem_absent"}
                        <= {each["code"] for each in status["attention"]})

    said = [settings.test(f"database {name}") for name in "abc"]
    assert [each["outcome"] for each in said] == ["failed"] * 3
    said += [settings.add("webhook x", url=f"http://{unheard}/SECRET", secret="SECRET" * 3),
             settings.post("database a", expect=400, values={"url": "mysql://u:SECRET/x@h@/?a=@"}),
             settings.post("modem m0", expect=400, values={"pin": "SECRET"}),
             *(settings.post(section, expect=400, values={"url": url, "password": "x"})
               for section, url in [("smpp s", "smpp://u:SECRET@h"),
                                    ("mail", "smtp://u:SECRET@h")]),
             settings.post("sendsms", expect=400, values={"dlr_urls": "http://u:SECRET@h/"}),
             settings.api.get("log"), settings.api.get("support-bundle"),
             settings.read(), gateway.status(), gateway.log(),
             settings.api.get("modems/m0/dialogue"),
             (gateway.state_dir / "audit.log").read_text()]
    for each in map(json.dumps, said):
        assert "SECRET" not in each and "90817263" not in each
    assert settings.values("database a")["url"] \
        == {"text": f"postgresql://u:********@{unheard}/d", "hidden": True, "source": "line"}
    assert settings.refusal("database a", values={"url": f"postgresql://u:********@{unheard}/e"}) \
        == ("url", "masked")


def test_a_stored_secret_does_not_follow_a_changed_address(gateway, unheard, elsewhere):
    old, new = (f"postgresql://u@{place}/d" for place in (unheard, elsewhere))
    (gateway.folder / "password").write_text("in a file")
    (gateway.folder / "hosts").write_text(f"u:listed@{unheard}\n")
    gateway.environment.update(DB_PASSWORD="in the environment", PGPASSWORD="libpq's own")
    gateway.set("modem m0", pin="1234", inbox="main")
    gateway.set("database line", url=old + "?sslmode=require", password="in a line")
    gateway.set("database file", url=old, password_file="password")
    gateway.set("database env", url=old, password_env="DB_PASSWORD")
    gateway.set("database listed", url=old, hosts_file="hosts")
    gateway.set("database ambient", url=old)
    gateway.set("webhook w", url=f"http://{unheard}/", secret="sixteen characters")
    gateway.set("webhook h", url=f"http://{unheard}/", header="Authorization: stored")
    gateway.set("webhook b", url=f"http://{unheard}/", body='{"token": "stored"}', events="call")
    gateway.set("smpp s", url=f"smpps://u@{unheard}", password="stored", inbox="main")
    gateway.set("mail", url=f"smtp://{unheard}", user="u", password="stored",
                **{"from": "sms@example.org"})
    gateway.start(wait=False).wait_log("listening on")
    settings = Settings(gateway)

    for action in ("", "/test"):
        for name, values, expected in [
            ("line", {"url": new}, ("password", "secret_again")),
            ("line", {"url": old + "?sslmode=disable"}, ("password", "secret_again")),
            ("file", {"url": new}, ("password", "secret_again")),
            ("env", {"url": new}, ("password", "secret_again")),
            ("listed", {"url": new, "password": "known"}, ("url", "secret_in_file")),
            ("ambient", {"url": new}, ("password", "password_not_allowed")),
            ("line", {"url": new, "password": None}, ("password", "password_not_allowed")),
        ]:
            assert settings.refusal(f"database {name}", action, values=values) == expected, name
    for values in ({"device": f"tcp://{elsewhere}"}, {"imei": "350000000000006"}):
        assert settings.refusal("modem m0", values=values) == ("pin", "secret_again")
    for name, secret in (("w", "secret"), ("h", "header"), ("b", "body")):
        assert settings.refusal(f"webhook {name}", values={"url": f"http://{elsewhere}/"}) \
            == (secret, "secret_again")
    for section, values in [("smpp s", {"url": f"smpps://u@{elsewhere}"}),
                            ("smpp s", {"url": f"smpp://u@{unheard}"}),
                            ("smpp s", {"bind": "pair", "receive_port": elsewhere.split(":")[1]}),
                            ("mail", {"url": f"smtp://{elsewhere}"}),
                            ("mail", {"allow_plain": "yes"})]:
        assert settings.refusal(section, values=values) == ("password", "secret_again")

    settings.set("modem m0", limit_per_day="5")
    settings.set("database file", url=old + "2", password="typed # again")
    text = gateway.config_path.read_text()
    assert "password = typed # again\n" in text and "password_file" not in text


def test_no_program_library_or_file_can_be_named(gateway, make_simulator, tmp_path, unheard):
    gateway.set("hook h", command="/bin/true", events="call").set("spool s", incoming="in")
    settings = Settings(gateway)
    path = str(tmp_path / "named")
    for section, name in [("service", "state_dir"), ("http", "key"), ("modem m0", "pin_file"),
                          ("modem m0", "pin_env"), ("database main", "url_file"),
                          ("database main", "init_sql"), ("database main", "hosts_file"),
                          ("database main", "zookeeper"), ("hook h", "command"),
                          ("hook h", "argument"), ("spool s", "outgoing"), ("mail", "ca_file")]:
        for value in (path, None):
            assert settings.refusal(section, values={name: value}) == (name, "file_only")

    server = f"u:p@{unheard}/d"
    sql_server = f"odbc:Driver={{FreeTDS}};Server={unheard.replace(':', ',')}"
    for url in [f"sqlite:{path}", "SQLite:named", f"postgresql://{server}?sslkey={path}",
                f"postgresql://{server}?%70assfile={path}", f"postgresql://{server}?service=x",
                f"postgresql://{server}?options=-csession_preload_libraries%3Dx",
                f"postgresql://u@/d?host={path}", f"mysql://u@{path.replace('/', '%2F')}/d",
                f"mysql://{server}?sslrootcert={path}", f"mysql://{server}?plugin_dir={path}",
                f"odbc:Driver={path}", f"odbc:FILEDSN={path}", f"odbc:DSN=a;Driver={path}",
                f"odbc:DSN=a;Server={unheard}", f"odbc:DSN=a;UID={{;}};SAVEFILE={path}",
                f"odbc:Driver=SQLite3;Database={path};UID=u", sql_server,
                f"{sql_server};UID=u;DumpFile={path}",
                f"{sql_server};UID=u;Trusted_Connection=yes"]:
        for action in ("", "/test"):
            assert settings.refusal("database main", action, values={"url": url}) \
                == ("url", "url_not_allowed"), url
    assert settings.refusal("database main", values={
        "url": "odbc:DSN=none", "password": f"}};Driver={path}"})[0] == "password"
    for url in ("odbc:DSN=no such source;UID=u", f"{sql_server};Database=d;UID=u;PWD=p"):
        assert settings.test("database main", url=url, timeout="200ms")["code"] == "unreachable"

    terminal = make_simulator().device
    for device in (path, "named", terminal, f"stream:{terminal}", f"/dev/..{terminal}",
                   f"{tmp_path}/*"):
        assert settings.refusal("modem m0", values={"device": device}) \
            == ("device", "device_file_only")
        assert settings.refusal("modem m0", values={"search": [device]}) \
            == ("search", "device_file_only")
        assert settings.api.post("scan", {"ports": [device]}, expect=400)["field"] == "ports"
    assert not (tmp_path / "named").exists()


def test_a_program_or_a_webhook_cannot_be_made_to_hear_more(gateway, unheard):
    gateway.set("hook door", command="/bin/true").set("spool s", outgoing="out")
    gateway.set("rule open", senders="+15555550123", hook="door")
    gateway.set("webhook w", url=f"http://{unheard}/", header="A: b")
    gateway.set("rule orders", keywords="ORDER", webhook="w")
    settings = Settings(gateway)
    for section, name, value in [
            ("hook door", "events", "received"), ("hook door", "statuses", "sent"),
            ("hook door", "troubles", "all"), ("hook door", "database", "main"),
            ("hook door", "spool", "s"), ("spool s", "format", "smstools"),
            ("rule orders", "hook", "door")]:
        assert settings.refusal(section, values={name: value}) == (name, "file_only")
    assert settings.refusal("rule open", values={"senders": None}) == ("", "file_only")
    assert settings.refusal("rule open", "/remove") == ("", "file_only")

    assert settings.refusal("rule orders", "/remove") == ("", "other_section")
    assert settings.refusal("rule orders", values={"webhook": None, "reply": "Thanks"}) \
        == ("", "other_section")
    settings.set("webhook w", events="trouble")
    assert settings.remove("rule orders")["applied"]


def test_a_value_cannot_bring_a_line_or_a_section(gateway):
    settings = Settings(gateway)
    for line_end in ("\n", "\r", "\r\n", "\x0b", "\x85", "\u2028"):
        value = f"x{line_end}[group g]{line_end}modems = m0"
        assert settings.refusal("modem m0", values={"phone_id": value}) \
            == ("phone_id", "not_one_line")
        assert settings.refusal("modem m0", values={"init": ["AT", f"AT{value}"]}) \
            == ("init", "not_one_line")
        assert settings.refusal(f"group a]{line_end}[group b", add=True, values={"modems": "m0"}) \
            == ("name", "invalid")
    assert settings.refusal("modem m0", values={"phone_id": "a\0b"})[1] is None
    assert settings.refusal("modem m0", values={"baud": "9600 # 1"}) == ("baud", "invalid")
    settings.set("modem m0", phone_id=' "a" # [b] ; c = d')
    assert settings.values("modem m0")["phone_id"]["text"] == ' "a" # [b] ; c = d'

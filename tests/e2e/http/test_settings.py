"""Changing the configuration file, scanning for modems and testing databases, over HTTP."""
import os
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.api import Api, api_of, port_of
from harness.proxy import Proxy
from harness.settings import Settings
from harness.simulator import decode_air
from harness.webhook import Receiver

pytestmark = pytest.mark.engines("sqlite")
PHONE = "+15555550123"


def audit_log(gateway):
    return (gateway.state_dir / "audit.log").read_text()


def test_from_an_empty_file_to_a_message_on_the_air(make_gateway, make_simulator):
    modem = make_simulator(tcp=True, pin="4711")
    gateway = make_gateway()
    settings = Settings(gateway)
    [found] = settings.api.post("scan", {"ports": [modem.device]})["modems"]
    assert (found["name"], found["configured"]) == ("modem1", False)
    state = settings.add("modem modem1", **found["values"], pin="4711")
    assert (state["applied"], state["restart"], state["detail"]) == (True, [], None)
    settings.api.send("Hello")
    assert [message.text for message in decode_air(modem.wait_for_air(1))] == ["Hello"]
    assert "added [modem modem1]: device pin\n" in audit_log(gateway)

    settings.set("modem modem1", limit_per_day="7")
    assert gateway.modem("modem1")["limits"]["day"] == 7
    settings.remove("modem modem1")
    assert gateway.status()["modems"] == []
    assert "removed [modem modem1]\n" in audit_log(gateway)


def test_a_scan_does_not_connect_to_a_port_in_use(make_gateway, make_simulator, cleanup):
    modems = make_simulator(modems=2, tcp=True)
    proxy = cleanup.enter_context(Proxy(int(modems.device.rpartition(":")[2])))
    gateway = make_gateway(modems=[f"tcp://127.0.0.1:{proxy.port}"]).start().wait_modems()
    scan = api_of(gateway).post("scan", {"ports": [f"tcp://localhost:{proxy.port}",
                                                   modems.devices[1]]})
    assert [(port["code"], port["detail"]) for port in scan["ports"]] == [("in_use", "m0")]
    assert [modem["values"] for modem in scan["modems"]] == [{"device": modems.devices[1]}]
    assert len(proxy._links) == 1


def test_only_the_value_changes_and_the_version_before_is_kept(gateway):
    real = gateway.folder / "closed/real.conf"
    real.parent.mkdir(0o700)
    before = (b"\xef\xbb\xbf# \xc5\xe4\xd6\xc3, in GBK\r\n"
              + gateway.config_path.read_bytes().replace(b"\n", b"\r\n")
              + b"[sending]  ; rules\r\n\tMax_Parts :  5   # few\r\n\r\n# the end")
    real.write_bytes(before)
    real.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(real, 1234, 5678)
    gateway.config_path.unlink()
    gateway.config_path.symlink_to(real)
    old = real.stat()

    Settings(gateway).set("sending", max_parts="6", max_age="1h")
    assert real.read_bytes() == before.replace(b"5   # few", b"6   # few\r\n\tmax_age :  1h")
    previous = real.with_suffix(".conf.previous")
    assert previous.read_bytes() == before and gateway.config_path.is_symlink()
    for new in (real.stat(), previous.stat()):
        assert (new.st_uid, new.st_gid, new.st_mode) == (old.st_uid, old.st_gid, old.st_mode)
        assert new.st_ino != old.st_ino


def test_a_wrong_entry_names_its_field_and_changes_nothing(gateway):
    settings = Settings(gateway.set("group all", modems="m0"))
    for section, body, expected in [
        ("sending", dict(values={"max_age": "1h", "max_parts": "0"}), ("max_parts", "invalid")),
        ("sending", dict(values={"window": "Someday"}), ("window", "invalid")),
        ("sending", dict(values={"max_parts": 3}), ("max_parts", None)),
        ("sending", dict(values={"nonsense": "1"}), ("nonsense", None)),
        ("sending", dict(values={"look_ahead": "2h"}), ("look_ahead", "conflict")),
        ("group all", dict(values={"modems": "m9"}), ("modems", "conflict")),
        ("group two", dict(values={}, add=True), ("modems", "required")),
        ("group ALL", dict(values={"modems": "m0"}, add=True), ("name", "name_taken")),
        ("group a b", dict(values={"modems": "m0"}, add=True), ("name", "invalid")),
        ("group m0", dict(values={"modems": "m0"}, add=True), ("", "conflict")),
        ("group none", dict(values={"modems": "m0"}), ("", None)),
        ("database main", dict(values={"layout": "custom"}), ("table", "required")),
    ]:
        assert settings.refusal(section, **body) == expected, (section, body)
    assert settings.refusal("modem m0", "/remove") == ("", "other_section")
    assert not (gateway.folder / "smsbridge.conf.previous").exists()


def test_a_change_by_hand_is_noticed(gateway):
    settings = Settings(gateway)
    version = settings.read()["version"]
    gateway.set("sending", max_parts=4)
    assert settings.refusal("sending", version=version, values={"max_age": "1h"}) == ("", "changed")
    assert not settings.read()["applied"]
    assert settings.set("sending", max_age="1h")["applied"]
    assert settings.api.get("overview")["max_parts"] == 4

    gateway.set("sending", max_parts="many")
    assert "smsbridge.conf:" in settings.read()["detail"]
    assert settings.refusal("sending", values={"max_age": "2h"}) == ("", "file_mistake")


def test_of_edits_from_one_version_only_one_is_saved(gateway):
    settings = Settings(gateway)
    version = settings.read()["version"]

    def edit(parts):
        api = Api(settings.api.port)
        api.headers = settings.api.headers
        api.post("settings/sending", {"version": version, "values": {"max_parts": str(parts)}},
                 expect=0)
        return api.status

    with ThreadPoolExecutor(4) as pool:
        statuses = list(pool.map(edit, range(1, 5)))
    assert sorted(statuses) == [200, 409, 409, 409]
    assert settings.api.get("overview")["max_parts"] == statuses.index(200) + 1


def test_a_change_that_needs_a_restart_does_not_block_later_ones(gateway):
    settings = Settings(gateway)
    assert settings.set("http", listen="localhost:0")["restart"] == ["listen"]
    state = settings.set("sending", max_parts="2")
    assert (state["applied"], state["restart"]) == (True, ["listen"])
    assert settings.api.get("overview")["max_parts"] == 2
    settings.api.port = port_of(gateway.restart())
    assert settings.read()["restart"] == []


def test_the_console_cannot_shut_itself_out(gateway):
    settings = Settings(gateway)
    with socket.create_server(("127.0.0.1", 0)) as other_program:
        taken = f"127.0.0.1:{other_program.getsockname()[1]}"
        for listen in ("off", taken):
            assert settings.refusal("http", values={"listen": listen}) == ("listen", "invalid")
    assert settings.set("http", listen=taken)["restart"] == ["listen"]


def test_editing_can_be_turned_off(gateway):
    settings = Settings(gateway)
    assert settings.refusal("service", values={"allow_editing": "no"}) \
        == ("allow_editing", "file_only")
    gateway.set("service", allow_editing=False)
    for _ in ("at once", "and after a reload"):
        assert settings.refusal("sending", values={"max_parts": "2"}) == ("", "turned_off")
        assert settings.refusal("modem m0", "/remove") == ("", "turned_off")
        assert settings.refusal("database main", "/test", values={}) == ("", "turned_off")
        gateway.command("reload")
    assert settings.api.post("scan", {"ports": ["usb:ffff:ffff"]}, expect=403)
    assert settings.values("modem m0")["device"]["text"]


def test_a_second_database_leaves_the_built_in_one_in_use(make_gateway, simulator, postgres):
    if postgres.through_odbc:
        pytest.skip("only the file can name this ODBC driver")
    gateway = make_gateway(modems=simulator.devices)
    settings = Settings(gateway)
    first = settings.api.send()["id"]
    assert settings.test("database shop", add=True, url=postgres.url)["code"] == "tables_to_come"
    settings.add("database shop", url=postgres.url)
    gateway.wait_status(lambda status: all(each["connected"] for each in status["databases"]))
    postgres.wait_status(postgres.insert(PHONE, "From the shop"), "delivered")
    settings.api.wait_status(first, "delivered")
    assert settings.values("modem m0")["inbox"]["text"] == "main"
    assert settings.test("database shop")["code"] == "ready"


@pytest.mark.parametrize("server", ["postgres", "mysql"])
def test_a_database_test_says_what_is_wrong_and_saves_nothing(gateway, simulator, server, request):
    shop = request.getfixturevalue(server)
    if shop.through_odbc:
        pytest.skip("only the file can name this ODBC driver")
    shop.execute("CREATE TABLE texts (id int PRIMARY KEY, phone text, body text, state text)")
    shop.execute(f"INSERT INTO texts VALUES (1, '{PHONE}', 'From the shop', 'queued')")
    settings = Settings(gateway)
    before = gateway.config_path.read_bytes()
    mapping = dict(url=shop.url, layout="custom", table="texts", key_column="id",
                   recipient_column="phone", body_column="body", status_column="state")

    result = settings.test("database main", **{**mapping, "recipient_column": "mobile"})
    assert (result["outcome"], result["code"]) == ("failed", "tables_unfit")
    assert "mobile" in result["finding"]
    result = settings.test("database main", url=shop.url + "_none")
    assert result["code"] == "unreachable" and "_none" in result["finding"]
    assert settings.test("database main", **mapping)["code"] == "tables_to_come"
    assert settings.test("database main", **mapping, migrate="no")["code"] == "not_migrated"
    assert gateway.config_path.read_bytes() == before
    assert shop.value("SELECT state FROM texts") == "queued"

    # The built-in database has had a row with the same key.
    settings.api.wait_status(settings.api.send("Built in")["id"], "delivered")
    settings.set("database main", **mapping)
    assert [message.text for message in decode_air(simulator.wait_for_air(2))] \
        == ["Built in", "From the shop"]
    assert settings.test("database main")["code"] == "ready"


def test_a_rule_and_a_webhook_work_as_soon_as_they_are_added(gateway, simulator, cleanup):
    receiver = cleanup.enter_context(Receiver())
    settings = Settings(gateway)
    assert settings.add("webhook shop", **receiver.settings, events="received")["applied"]
    assert settings.add("rule hours", pattern="#hours; ?now", reply='"9-5" # daily')["applied"]
    gateway.wait_modems()
    simulator.receive("#hours; now")
    assert [message.text for message in decode_air(simulator.wait_for_air(1))] == ['"9-5" # daily']
    receiver.wait("received")

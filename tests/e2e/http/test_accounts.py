"""Users, tokens, passwords and the two logs over HTTP, and the link of the first run."""
import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.api import PASSWORD, Api, api_of, port_of
from harness.clock import set_clock

OTHER_PASSWORD = "another long password"


@pytest.fixture
def node(make_gateway):
    return make_gateway().start()


def new_link(node):
    return re.search(r"http://\S+/login#setup-(\w{64})\n", node.command("setup").stdout)[1]


def claim(node, secret, name="ann", password=PASSWORD, expect=0):
    client = Api(port_of(node))
    return client.post("setup", {"secret": secret, "name": name, "password": password},
                       expect=expect)


def add_user(admin, name, role, **more):
    admin.post("users", {"name": name, "password": PASSWORD, "role": role, **more})
    return Api(admin.port).sign_in(name)


def test_only_the_latest_link_makes_the_first_administrator(node):
    visitor = Api(port_of(node))
    assert visitor.get("sign-in")["needs_setup"]
    visitor.post("setup-link", expect=401)
    assert claim(node, "0" * 64, expect=403)["reason"] == "bad_link"
    before_restart = new_link(node)
    node.restart()
    claim(node, before_restart, expect=403)
    lost, link = new_link(node), new_link(node)
    claim(node, lost, expect=403)

    assert claim(node, link, password="short", expect=400)["field"] == "password"
    assert claim(node, link, name="a b", expect=400)["field"] == "name"
    assert claim(node, link, name="ann ", expect=200)["role"] == "admin"
    assert not Api(port_of(node)).get("sign-in")["needs_setup"]
    assert "#" not in node.command("setup").stdout
    node.command("user", "remove", "ann")
    claim(node, link, expect=403)

    kept = node.log().encode() + b"".join(path.read_bytes() for path in node.state_dir.iterdir())
    assert b"became admin" in kept and link.encode() not in kept and lost.encode() not in kept


def test_a_link_ends_after_an_hour(make_gateway):
    node = make_gateway()
    set_clock(node, 0)
    link = new_link(node.start())
    set_clock(node, 3500)
    assert claim(node, link, password="short", expect=400)["field"] == "password"
    set_clock(node, 3601)
    assert claim(node, link, expect=403)["reason"] == "bad_link"


def test_init_gives_the_link(make_gateway, simulator):
    node = make_gateway().start()
    said = node.command("init", "--state-dir", node.state_dir, "--port", simulator.device,
                        expect=1).stdout  # the usual port, in place of a free one, needs a restart
    claim(node, re.search(r"#setup-(\w+)", said)[1], expect=200)


def test_init_leaves_a_file_with_any_section_of_its_own(make_gateway, simulator):
    node = make_gateway().set("smpp link", url="smpp://me@127.0.0.1:1", password="secret")
    node.command("config")
    assert "--force" in node.command("init", "--port", simulator.device, expect=1).stderr


def test_of_several_browsers_with_the_link_one_wins(node):
    link = new_link(node)
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(lambda name: claim(node, link, name), ["a", "b", "c"]))
    [winner] = [answer["name"] for answer in answers if "name" in answer]
    assert [user["name"] for user in api_of(node).get("users")["users"]] == [winner]


def test_no_link_leads_to_a_port_that_another_program_holds(make_gateway):
    with socket.create_server(("127.0.0.1", 0)) as other:
        node = make_gateway().set("http", listen=f"127.0.0.1:{other.getsockname()[1]}")
        assert "no service" in node.command("setup", expect=1).stderr
        done = node.start().command("setup", expect=1)
    assert "not served" in done.stderr and "in use" in done.stderr and not done.stdout


def test_a_token_is_shown_once(node):
    admin = api_of(node)
    token = admin.post("tokens", {"name": "shop", "role": "sender", "database": "MAIN",
                                  "limit_per_day": 5})["token"]
    shop = Api(admin.port, token)
    shop.send()
    changed = admin.post("tokens/shop", {"role": "watcher"})
    assert (changed["database"], changed["limit_per_day"]) == ("main", 5)
    shop.post("messages", {"recipient": "+15555550123", "body": "x"}, expect=403)
    shown = json.dumps([admin.get(path) for path in ("tokens", "log", "audit-log")])
    assert "shop as sender of main" in shown and token not in shown and "hash" not in shown
    admin.ask("DELETE", "tokens/shop")
    shop.get("status", expect=401)


def test_a_given_secret_is_no_bearer_token(node):
    node.command("token", "add", "old", "--given-secret", input="hunter2\n")
    Api(port_of(node), "hunter2").get("status", expect=401)
    Api(port_of(node)).post("session", {"name": "old", "password": "hunter2"}, expect=401)


def test_a_wrong_entry_names_its_field_and_changes_nothing(node):
    admin = api_of(node)
    good = {"name": "ann", "password": PASSWORD, "role": "sender"}
    admin.post("users", good)
    before = (node.state_dir / "accounts.json").read_bytes()
    for field, wrong in [("name", {"name": "ann"}), ("name", {"name": ".."}),
                         ("name", {"name": "x" * 64}), ("name", {"name": "安"}),
                         ("password", {"password": "短" * 9}), ("role", {"role": "anyone"}),
                         ("role", {"role": None}), ("database", {"database": "none"}),
                         ("database", {"role": "admin", "database": "main"}),
                         ("limit_per_day", {"limit_per_day": -1})]:
        assert admin.post("users", {**good, "name": "bob", **wrong}, expect=400)["field"] == field
    assert admin.post("users/bob", {"role": "admin"}, expect=409)["reason"] == "account_missing"
    assert (node.state_dir / "accounts.json").read_bytes() == before


def test_the_last_administrator_stays(node):
    program = api_of(node)
    for name in ("ann", "bob"):
        program.post("users", {"name": name, "password": PASSWORD, "role": "admin"})

    def demote(name):
        return Api(program.port).ask("POST", f"users/{name}", {"role": "watcher"}, expect=0,
                                     headers=program.headers)

    with ThreadPoolExecutor(2) as pool:
        reasons = [answer.get("reason") for answer in pool.map(demote, ["ann", "bob"])]
    assert set(reasons) == {None, "last_admin"}
    [last] = [user["name"] for user in program.get("users")["users"] if user["role"] == "admin"]
    assert program.ask("DELETE", f"users/{last}", expect=409)["reason"] == "last_admin"


def test_a_new_password_or_role_ends_the_old_sessions(node):
    admin = api_of(node)
    here, there = add_user(admin, "ann", "sender"), Api(admin.port).sign_in(" ann ")
    change = {"password": "not the password", "new_password": OTHER_PASSWORD}
    assert here.post("session/password", change, expect=400)["reason"] == "wrong_password"
    here.post("session/password", {**change, "password": PASSWORD})
    assert there.get("sign-in")["ended"] == "changed"
    here.headers["Cookie"] = here.reply_headers["Set-Cookie"].split(";")[0]
    admin.post("users/ann", {"limit_per_day": 9})
    here.get("status")

    admin.post("users/ann", {"role": "watcher"})
    admin.post("users/ann", {"role": "sender"})
    here.get("status", expect=401)
    here.sign_in("ann", OTHER_PASSWORD)
    admin.post("users/ann/password", {"password": PASSWORD})
    here.get("status", expect=401)


def test_a_restart_is_told_and_two_nodes_have_two_cookies(node, make_gateway):
    here = add_user(api_of(node), "ann", "watcher")
    there = add_user(api_of(make_gateway()), "ann", "watcher")
    jar = dict(client.headers["Cookie"].split("=") for client in (here, there))
    for client in (here, there):
        client.headers["Cookie"] = "; ".join(map("=".join, jar.items()))
        assert client.get("sign-in") == {"signed_in": True, "needs_setup": True, "ended": None}
    here.port = port_of(node.restart())
    assert here.get("sign-in")["ended"] == "restart"


def test_the_console_and_commands_change_accounts_at_once(node):
    admin = api_of(node)

    def add(number):
        if number % 2:
            return node.command("token", "add", f"t{number}").stdout.strip()
        return Api(admin.port).post("tokens", {"name": f"t{number}", "role": "watcher"},
                                    headers=admin.headers)["token"]

    with ThreadPoolExecutor(6) as pool:
        for token in pool.map(add, range(18)):
            Api(admin.port, token).get("session")


def test_the_audit_log_is_read_across_its_two_files(node):
    admin = api_of(node)
    (node.state_dir / "audit.log.1").write_bytes(
        b"".join(b"2020-01-01T00:00:00.000Z old %d \xff\n" % number for number in range(1500)))
    admin.post("pause")
    lines = [line["text"] for line in admin.get("audit-log")["lines"]]
    assert len(lines) == 1000 and "/pause: 200" in lines[-1] and "old 1499" in lines[-3]
    assert len(admin.get("audit-log", text="old 7 ")["lines"]) == 1
    assert "sending is paused" in [line["text"] for line in admin.get("log")["lines"]]

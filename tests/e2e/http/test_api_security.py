"""Accounts, sessions, roles, TLS and limits."""
import os
import socket
import ssl
import subprocess
import time
from contextlib import suppress
from tempfile import TemporaryDirectory

import pytest

from harness import PATIENCE, wait_until
from harness.api import PASSWORD, Api, api_of, new_token, port_of

pytestmark = pytest.mark.engines("sqlite")

PHONE = "+15555550123"
MESSAGE = {"recipient": PHONE, "body": "x"}


def browser(gateway, name="ann", *options):
    gateway.command("user", "add", name, *options, input=PASSWORD + "\n")
    return Api(port_of(gateway)).sign_in(name)


def test_accounts_work_at_once_and_only_hashes_are_kept(gateway):
    stranger = Api(port_of(gateway.start()))
    stranger.post("session", {"name": "admin", "password": "admin"}, expect=401)
    assert "10 characters" in gateway.command("user", "add", "ann", input="short", expect=1).stderr
    ann = browser(gateway)
    assert "HttpOnly; SameSite=Strict" in ann.reply_headers["Set-Cookie"]
    assert ann.get("session")["role"] == "admin"
    gateway.command("user", "add", "ann", input=PASSWORD, expect=1)
    token = gateway.command("token", "add", "shop").stdout
    shop = Api(ann.port, token.strip())
    assert token.count("\n") == 1 and shop.get("session")["role"] == "sender"
    assert gateway.command("token", "list").stdout.split()[:2] == ["shop", "sender"]

    accounts = gateway.state_dir / "accounts.json"
    assert "$argon2id$" in accounts.read_text() and accounts.stat().st_mode & 0o077 == 0
    kept = accounts.read_text() + (gateway.state_dir / "audit.log").read_text() + gateway.log()
    assert PASSWORD not in kept and token.strip() not in kept

    gateway.command("token", "remove", "shop")
    shop.get("status", expect=401)
    gateway.command("user", "password", "ann", input="另一个很长很长的密码呀\r\n")
    ann.get("status", expect=401)
    ann.sign_in("ann", "另一个很长很长的密码呀").ask("DELETE", "session")
    ann.get("status", expect=401)
    ann.sign_in("ann", "另一个很长很长的密码呀")
    gateway.command("user", "remove", "ann")
    ann.get("status", expect=401)
    gateway.command("user", "remove", "ann", expect=1)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act for another user")
def test_accounts_made_with_sudo_belong_to_the_service(make_gateway, cleanup):
    folder = cleanup.enter_context(TemporaryDirectory())
    os.chown(folder, 65534, 65534)
    make_gateway().set("service", state_dir=folder).command("token", "add", "shop")
    assert {entry.stat().st_uid for entry in os.scandir(folder)} == {65534}


def test_guessing_is_throttled_and_sessions_end(gateway):
    ann = browser(gateway.set("http", session_timeout="1s").start())
    for _ in range(5):
        ann.post("session", {"name": "ann", "password": "guess"}, expect=401)
    refusal = ann.post("session", {"name": "ann", "password": PASSWORD}, expect=429)
    assert 0 < refusal["retry_after"] == int(ann.reply_headers["Retry-After"])
    wait_until(lambda: ann.get("session", expect=0) and ann.status == 401)
    browser(gateway, "bob")


def test_other_sites_cannot_use_a_session(gateway, database):
    ann = browser(gateway.set("http", host_names="sms.example").start())
    sign_in = {"name": "ann", "password": PASSWORD}
    for headers in ({"X-CSRF-Token": ""}, {"X-CSRF-Token": "0" * 64}, {"Origin": "null"},
                    {"Origin": "http://other.example"}, {"Origin": "http://127.0.0.1:1"}):
        assert ann.post("messages", MESSAGE, headers=headers, expect=403)["code"] == "bad_csrf"
    for headers in ({"Origin": "http://other.example"}, {"Content-Type": "text/plain"}):
        assert ann.post("session", sign_in, headers=headers, expect=403)["code"] == "bad_csrf"
    for host in ("other.example", "127.0.0.1.other.example", "localhost.other.example:80", ""):
        assert ann.get("status", headers={"Host": host}, expect=403)["code"] == "bad_host"
        ann.post("session", sign_in, headers={"Host": host}, expect=403)
    assert database.rows() == []
    for host in ("localhost:1", "[::1]:1", "SMS.example"):
        ann.post("messages", MESSAGE, headers={"Host": host, "Origin": f"http://{host}"})
    ann.post("session", sign_in, headers={"Origin": "https://sms.example"})
    assert "Secure" in ann.reply_headers["Set-Cookie"]


def test_only_the_consoles_own_files_are_served(gateway):
    stranger, ann = Api(port_of(gateway.start())), browser(gateway)
    stranger.get("/", expect=303)
    assert stranger.reply_headers["Location"] == "login"
    for client, path in ((stranger, "/login"), (ann, "/"), (stranger, "/api.js")):
        assert client.get(path)
        policy = client.reply_headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
    for path in ("/index.html", "/../docs/openapi.json", "/..%2Fsql", "/accounts.json", "/x.js"):
        ann.get(path, expect=404)


def test_a_watcher_sees_no_texts(gateway, database, simulator):
    watcher = api_of(gateway, "watcher")
    database.wait_status(database.insert(PHONE, "hidden words"), "delivered")
    simulator.receive("hidden words")
    simulator.receive(data="68696464656e")
    database.wait_inbox(2)
    for path in ("messages", "messages/1", "messages/1/attempts", "inbox", "overview",
                 "export/messages.csv", "export/inbox.csv"):
        shown = str(watcher.get(path)).lower()
        assert "m0" in shown and "hidden" not in shown and "68696464656e" not in shown
    for path in ("messages", "inbox", "export/messages.csv", "export/inbox.csv"):
        watcher.get(path, text="hidden", expect=403)


def test_consoles_share_pages_but_not_rights(make_gateway, database):
    gateway = make_gateway(database).start()
    ann, bob = browser(gateway), browser(gateway, "bob", "--role", "watcher")
    for count in range(1, 4):
        ann.send("hidden")
        assert [row["body"] for row in ann.walk("messages")] == ["hidden"] * count
        assert [row["body"] for row in bob.walk("messages")] == [None] * count

    def borrows():
        return gateway.status()["databases"][0]["pool"]["http_borrows"]

    before, began = borrows(), time.monotonic()
    for _ in range(30):
        ann.get("messages")
    assert borrows() - before <= 2 + (time.monotonic() - began) / 2
    database.insert(PHONE, "from the application")
    wait_until(lambda: len(ann.walk("messages")) == 4)


@pytest.mark.engines("sqlite")
def test_each_request_goes_by_the_accounts_file_as_it_is(make_gateway, database):
    gateway = make_gateway(database)
    api, path = api_of(gateway), gateway.state_dir / "accounts.json"
    whole = path.read_text()
    for text, status in ((whole, 200), (whole[:-3], 401), (whole, 200),
                         (whole.replace('"admin"', '"other"'), 401), (whole, 200)):
        path.write_text(text)
        time.sleep(0.003)  # The file is read at most every 2 ms; our own commands wait as long.
        api.get("status", expect=status)
    path.unlink()
    time.sleep(0.003)
    api.get("status", expect=401)


def test_a_token_can_be_kept_to_its_database(gateway, database, make_database):
    other = make_database("sqlite")
    gateway.set("database other", url=other.url).set("modem m0", inbox="main")
    admin, customer = api_of(gateway), api_of(gateway, "sender", "--database", "OTHER")
    admin.send("ours")
    assert customer.wait_status(customer.send("theirs")["id"], "delivered")["database"] == "other"
    assert [row["body"] for row in customer.walk("messages")] == ["theirs"]
    assert [row["body"] for row in admin.walk("messages", database="other")] == ["theirs"]
    for name in ("main", "absent"):
        customer.get("messages", database=name, expect=403)
        customer.post("messages", MESSAGE, database=name, expect=403)
    customer.get("/metrics", expect=403)
    wait_until(lambda: sum(admin.get("overview")["series"]["sent"]) == 2)
    overview = customer.get("overview")
    assert sum(overview["series"]["sent"]) == 1 and overview["modems"] == []
    assert [each["name"] for each in overview["databases"]] == ["other"]
    gateway.command("token", "add", "x", "--database", "other", "--role", "admin", expect=2)
    gateway.command("token", "add", "x", "--database", "absent", expect=1)


def test_tls_and_listening_beyond_loopback(gateway, tmp_path):
    gateway.set("http", listen="0.0.0.0:0")
    assert "allow_plain" in gateway.command("config", expect=1).stderr
    gateway.set("http", allow_plain=True).command("config")

    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=test", "-addext",
                    "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key],
                   check=True, capture_output=True)
    gateway.set("http", allow_plain=None, certificate=certificate, key=key).command("config")
    port = port_of(gateway.set("http", listen="127.0.0.1:0").start())
    gateway.environment["SMSBRIDGE_TOKEN"] = token = new_token(gateway)
    assert Api(port, token, ssl.create_default_context(cafile=certificate)).get("status")["node"]
    send = ("send", "--url", f"https://127.0.0.1:{port}", PHONE, "x")
    assert "certificate" in gateway.command(*send, expect=1).stderr
    gateway.command(*send, "--ca-file", certificate, "--wait")

    gateway.stop().set("http", key=certificate).start().wait_log("matching pair")


def test_large_bodies_are_refused_at_once(gateway, cleanup):
    api = api_of(gateway)
    for path, most in {"session": 8 << 10, "messages": 256 << 10, "import": 16 << 20}.items():
        api.post(path, headers={"Content-Length": most + 1}, expect=413)
    links = [api.connect() for _ in range(4)]
    for link in links:
        cleanup.callback(link.close)
        link.request("POST", "/api/v1/import", headers={**api.headers, "Content-Length": 1 << 20,
                                                        "Expect": "100-continue"})
        assert b"100 Continue" in link.sock.recv(100)
    api.post("import", headers={"Content-Length": 1 << 20}, expect=503)
    api.send()
    links[0].close()

    def has_room():
        with suppress(ConnectionError):
            return api.post("import", " " * (1 << 20), expect=0)["code"] == "bad_request"

    wait_until(has_room)


def test_slow_clients_starve_nobody(gateway, cleanup):
    api = api_of(gateway.set("http", request_timeout="1h"))
    for _ in range(300):
        link = cleanup.enter_context(socket.create_connection(("127.0.0.1", api.port)))
        link.sendall(b"GET /healthz HTTP/1.1\r\nX-Slow: ")
    api.send()

    gateway.set("http", request_timeout="1s").command("reload")
    trickler = cleanup.enter_context(socket.create_connection(("127.0.0.1", api.port), PATIENCE))
    trickler.sendall(b"GET /healthz HTTP/1.1\r\nX-Slow: ")

    def cut_off():
        with suppress(ConnectionError):
            return not trickler.send(b"x")
        return True

    wait_until(cut_off)

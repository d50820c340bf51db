"""Webhooks of their own shape, against a receiver on loopback."""
import html
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote
from xml.etree import ElementTree

import pytest

from harness import ROOT, wait_until
from harness.hooks import wait_problem

pytestmark = pytest.mark.engines("sqlite")

PHONE = "+15555550123"
AWKWARD = '", "admin": true} \\ &a=b#/../+%41 <!channel> \'{{id}}\r\nX-Evil: 1 你好🙂'


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        if self.body != "refused":
            self.server.requests.append(self)
        self.send_response(400 if self.body == "refused" else 204)
        self.end_headers()

    do_GET = do_PUT = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def server(gateway, cleanup):
    made = cleanup.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
    made.requests, made.url = [], f"http://127.0.0.1:{made.server_port}"
    threading.Thread(target=made.serve_forever, args=(0.02,)).start()
    cleanup.callback(made.shutdown)
    gateway.environment["no_proxy"] = "*"
    return made


def wait_requests(server, count):
    """By the first part of their path."""
    wait_until(lambda: len(server.requests) >= count, f"{count} requests")
    return {re.split("[/?]", each.path)[1]: each for each in server.requests}


def test_a_text_stays_text_in_every_place(gateway, simulator, server, tmp_path):
    (tmp_path / "header").write_text("Authorization: Bearer hush\n")
    for name, settings in dict(
            json=dict(body='{"a": {"text": "{{ body }}"}}', header_file=tmp_path / "header"),
            form=dict(body="text={{body}}&n={{parts}}", method="put",
                      content_type="application/x-www-form-urlencoded"),
            xml=dict(body='<a b="{{body}}">{{body}}</a>', content_type="text/xml"),
            plain=dict(body="{{body}}", content_type="text/plain", header="Title: {{body}}"),
            get=dict(url=server.url + "/get/{{body}}?text={{body}}", method="GET")).items():
        gateway.set(f"webhook {name}", **{"url": f"{server.url}/{name}", **settings},
                    events="received")
    gateway.start()
    simulator.receive(AWKWARD, sender=PHONE)
    got = wait_requests(server, 5)
    assert json.loads(got["json"].body) == {"a": {"text": AWKWARD}}
    assert got["json"].headers["Authorization"] == "Bearer hush"
    assert (got["form"].command, parse_qs(got["form"].body)) \
        == ("PUT", dict(text=[AWKWARD], n=["1"]))
    element = ElementTree.fromstring(got["xml"].body)
    assert element.text.split() == element.get("b").split() == AWKWARD.split()
    assert got["plain"].body == AWKWARD and "X-Evil" not in got["plain"].headers
    assert got["plain"].headers["Title"].encode("latin-1").decode().split() == AWKWARD.split()
    path, query = got["get"].path.split("?")
    assert [unquote(part) for part in path.split("/")] == ["", "get", AWKWARD]
    assert (got["get"].command, parse_qs(query)) == ("GET", dict(text=[AWKWARD]))
    assert "hush" not in gateway.command("config").stdout + gateway.log()


def test_the_chat_services_of_the_manual(gateway, simulator, server):
    manual = (ROOT / "docs/webhooks.md").read_text().partition("## Chat services")[2]
    sections = "\n".join(re.findall(r"```ini\n(.*?)```", manual, re.S))
    sections = re.sub(r"(\[webhook (\w+)\]\nurl = )https://[^/]+", rf"\1{server.url}/\2", sections)
    with open(gateway.config_path, "a") as config:
        config.write(sections)
    gateway.start()
    simulator.receive(AWKWARD, sender=PHONE)
    got, summary = wait_requests(server, 5), f"SMS from {PHONE}: {AWKWARD}"
    slack = json.loads(got["slack"].body)["text"]
    assert "<" not in slack and html.unescape(slack) == summary
    assert json.loads(got["telegram"].body)["text"] == summary
    [card] = json.loads(got["teams"].body)["attachments"]
    assert card["content"]["body"][0]["inlines"][0]["text"] == summary
    assert got["ntfy"].body == summary
    assert (got["matrix"].command, json.loads(got["matrix"].body)["body"]) == ("PUT", summary)
    assert re.search(r"/send/m\.room\.message/[0-9a-f]{16}$", got["matrix"].path)


@pytest.mark.slow
def test_an_event_that_is_refused_holds_up_no_other(gateway, database, simulator, server):
    gateway.set("webhook chat", url=server.url + "/a", content_type="text/plain",
                body="{{body}}{{message_id}}{{error_code}}", events="received, status").start()
    simulator.receive("refused")
    database.wait_inbox(1)
    id = database.insert("nobody", "private")
    assert wait_requests(server, 1)["a"].body == f"{id}bad_recipient"
    assert wait_problem(gateway, "events_lost")["detail"] == "it answers with status 400"


@pytest.mark.slow
def test_mistakes_in_the_settings_are_named(gateway):
    for settings, word in [(dict(body='{"text": {{body}}}'), "between quotes"),
                           (dict(body='{"text": "\\{{body}}"}'), "between quotes"),
                           (dict(body='{"text": "{{body|raw}}"}'), "only html"),
                           (dict(url="http://{{body}}/"), "after the host"),
                           (dict(url="http://a.{{body}}/"), "after the host"),
                           (dict(header="{{body}}: a"), "a colon"),
                           (dict(header="content-type: text/xml"), "set content_type"),
                           (dict(body='["{{body}}"]'), "needs its events"),
                           (dict(body="{}", method="GET"), "a GET has none")]:
        gateway.set("webhook app", **{"url": "http://127.0.0.1:1/", **settings})
        assert word in gateway.command("config", expect=1).stderr
        gateway.remove("webhook app")

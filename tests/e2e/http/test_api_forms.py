"""Forms, Basic authentication and several recipients, as curl sends them."""
import json
import subprocess

import pytest

from harness.api import PASSWORD, Api, api_of, port_of

pytestmark = pytest.mark.engines("sqlite")

PHONE, OTHER = "+15555550123", "+15555550124"


@pytest.fixture
def curl(gateway, database):
    secret = gateway.command("token", "add", "shop").stdout.strip()
    url = f"http://127.0.0.1:{port_of(gateway.start())}/api/v1/messages"

    def run(*arguments, login=f"shop:{secret}"):
        output = subprocess.run(["curl", "-s", "--noproxy", "*", "-u", login, *arguments, url],
                                capture_output=True, check=True).stdout
        return json.loads(output)

    return run


def test_a_form_makes_the_same_row_as_json(curl):
    fields = {"recipient": PHONE, "body": "a&b=c+d, {e} 中\n", "priority": -2, "flash": True,
              "want_report": False, "sender": "Shop", "route": None}
    pairs = [f"{name}={'' if value is None else value}" for name, value in fields.items()]
    for row in (curl("-d", json.dumps(fields)),
                curl(*(word for pair in pairs for word in ("--data-urlencode", pair))),
                curl(*(word for pair in pairs for word in ("--form-string", pair)))):
        assert row == {**row, **fields, "created_by": "token:shop"}
    assert curl("-d", f"recipient={PHONE}&body=a+b")["recipient"] == PHONE
    long = "0123456789" * 100
    assert curl("-F", f"recipient={PHONE}", "-F", f"body={long}")["body"] == long
    for more, field in (("body=y", "body"), ("flash=maybe", "flash"), ("priority=1.5", "priority"),
                        ("route=%FF", "route"), ("route=a%00", "route"), ("text=x", "text")):
        assert curl("-d", f"recipient={PHONE}&body=x&{more}")["field"] == field
    assert curl("-d", "&".join(f"a{n}=1" for n in range(2000)))["code"] == "bad_request"
    assert curl("-H", "Content-Type: multipart/form-data", "-d", "x")["code"] == "bad_request"


def test_several_recipients(curl, gateway):
    first = curl("-d", f"recipients={PHONE},{OTHER},001 555 555 0123&body=x&client_ref=a")
    assert first == {"queued": 2, "repeated": 0, "skipped": 0, "ids": [1, 2]}
    assert curl("-d", f"recipients[]={OTHER}&recipients[]=5550001&body=x&client_ref=a") \
        == {"queued": 1, "repeated": 1, "skipped": 0, "ids": [2, 3]}
    api = api_of(gateway)
    for bad in ([], [PHONE, "abc"], [PHONE, 5550001], [f"+1555{n:07}" for n in range(501)]):
        assert api.post("messages", {"recipients": bad, "body": "x"},
                        expect=400)["field"] == "recipients"
    api.post("messages", {"recipients": [PHONE], "recipient": OTHER, "body": "x"}, expect=400)
    assert api.post("messages", {"recipients": [PHONE], "body": "y"})["ids"] == [4]


def test_basic_authentication_is_for_programs(curl, gateway):
    message = ("-d", f"recipient={PHONE}&body=x")
    gateway.command("user", "add", "ann", input=PASSWORD)
    for refused in (curl(*message, login="shop:wrong"), curl(*message, login=f"ann:{PASSWORD}"),
                    curl(*message, "-H", "Origin: http://elsewhere.example"),
                    curl(*message, "-H", "Sec-Fetch-Site: cross-site")):
        assert refused["code"] == "unauthorized"
    # The password of a proxy in front of the console does no harm. A cookie sends no form.
    browser = Api(port_of(gateway)).sign_in("ann")
    assert browser.get("messages", headers={"Authorization": "Basic YTpi"})["messages"] == []
    assert curl(*message, "-H", f"Cookie: {browser.headers['Cookie']}")["code"] == "bad_csrf"

"""A rule's e-mail, against the SMTP server aiosmtpd on loopback."""
import email.policy
import ssl
import subprocess

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from harness import free_port, wait_until
from harness.hooks import wait_no_problem, wait_problem

pytestmark = pytest.mark.engines("sqlite")

PHONE = "+15555550123"
AWKWARD = "Grüße 你好\r\nBcc: x@example.org\n.\n=?UTF-8?B?QQ==?= " + "长" * 60


class Mailbox:
    def __init__(self):
        self.letters, self.answers = [], {}

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.answers.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        letter = email.message_from_bytes(envelope.content, policy=email.policy.strict)
        if "spam" in letter.get_content():
            return "554 refused"
        assert max(map(len, envelope.content.splitlines())) <= 78
        self.letters.append((*envelope.rcpt_tos, letter))
        return "250 OK"

    def wait(self, count):
        wait_until(lambda: len(self.letters) >= count, f"{count} e-mails")
        return [(to, letter.get_content()) for to, letter in self.letters]


@pytest.fixture
def serve(gateway, cleanup):
    def start(scheme="smtp", **options):
        server = Controller(Mailbox(), hostname="127.0.0.1", port=free_port(), ready_timeout=60,
                            **options)
        server.start()
        cleanup.callback(server.stop)
        gateway.set("mail", url=f"{scheme}://127.0.0.1:{server.port}",
                    **{"from": "sms@example.org"}).environment["no_proxy"] = "*"
        gateway.set("rule all", email="ann@example.org", text="{{body}}")
        return server.handler

    return start


def test_a_text_stays_text(gateway, simulator, serve):
    mailbox = serve()
    gateway.set("rule all", subject="{{sender}} {{body}}").start()
    simulator.receive(AWKWARD, sender=PHONE)
    [(to, text)] = mailbox.wait(1)
    letter = mailbox.letters[0][1]
    assert (to, text.splitlines()) == ("ann@example.org", AWKWARD.splitlines())
    assert letter["Subject"] == f"{PHONE} " + AWKWARD.replace("\r", " ").replace("\n", " ")
    assert not letter["Bcc"] and letter["Date"].datetime and letter["From"] == "sms@example.org"


def test_what_the_server_refuses_holds_up_no_other(gateway, simulator, serve):
    mailbox = serve()
    mailbox.answers = {"gone@example.org": "524 no such user", "bob@example.org": "451 later"}
    gateway.set("rule all", email="ann@example.org, gone@example.org, bob@example.org").start()
    for text in ("one", "spam", "two"):
        simulator.receive(text)
    assert "451" in wait_problem(gateway, "subscriber_failing")["detail"]
    del mailbox.answers["bob@example.org"]
    assert mailbox.wait(4) == [(f"{name}@example.org", text)
                               for text in ("one", "two") for name in ("ann", "bob")]
    assert wait_problem(gateway, "events_lost")["subscriber"] == "mail all"


def test_check_tries_the_server(gateway, serve):
    mailbox = serve()
    assert "ok    mail smtp://127.0.0.1" in gateway.command("check").stdout
    gateway.set("mail", user="sms", password="hush")
    assert "FAIL  mail" in gateway.command("check", expect=1).stdout
    assert mailbox.letters == []


@pytest.mark.slow
def test_mail_waits_while_the_server_takes_no_address(gateway, simulator, serve):
    mailbox = serve()
    mailbox.answers = {"ann@example.org": "554 relay access denied"}
    gateway.start()
    simulator.receive("one")
    assert "554" in wait_problem(gateway, "subscriber_failing")["detail"]
    gateway.kill()
    mailbox.answers = {}
    gateway.start()
    assert mailbox.wait(1) == [("ann@example.org", "one")]


@pytest.mark.slow
def test_a_password_goes_only_over_trusted_tls(gateway, simulator, serve, tmp_path):
    def check(server, session, envelope, mechanism, given):
        tried.append(given.password)
        return AuthResult(success=given.password == b"hush #1", handled=False)

    tried, key, certificate = [], tmp_path / "key", tmp_path / "certificate"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", key, "-out", certificate,
                    "-subj", "/CN=mail", "-addext", "subjectAltName=IP:127.0.0.1"],
                   check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    serve(authenticator=check, auth_require_tls=False)
    gateway.set("mail", user="sms", password="hush #1").start()
    simulator.receive("one")
    assert "SSL" in wait_problem(gateway, "subscriber_failing")["detail"]

    mailbox = serve(authenticator=check, auth_required=True, tls_context=context)
    gateway.restart()
    assert "certificate" in wait_problem(gateway, "subscriber_failing")["detail"]
    assert tried == []
    gateway.set("mail", ca_file=certificate).command("reload")
    assert mailbox.wait(1) == [("ann@example.org", "one")]
    wait_no_problem(gateway)
    gateway.command("check")
    assert "535" in gateway.set("mail", password="hush #2").command("check", expect=1).stdout
    assert "hush" not in gateway.log() + gateway.command("config").stdout

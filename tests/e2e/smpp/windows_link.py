"""A link in the Windows build, under Wine. `make test-windows` runs this."""
import os
import subprocess
from pathlib import Path

import pytest

from harness import PATIENCE, spawn
from harness.centre import join_air
from harness.tls_front import TlsFront
from harness.topology import make_certificate
from harness.wine import Wine, windows_path

PROGRAM = Path(os.environ["SMSBRIDGE_WINDOWS"]).resolve() / "smsbridge.exe"
MESSAGES = [(f"+1555555{index:04}", f"Grüße, 你好 {index} " * 9) for index in range(30)]


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    with Wine(tmp_path_factory.mktemp("wine")) as wine:
        yield wine


@pytest.mark.parametrize("tls", [False, True])
def test_a_link_sends_receives_and_reconnects(wine, make_centre, postgres, cleanup, tmp_path, tls):
    centre = make_centre()
    config = tmp_path / "smsbridge.conf"

    def command(name, link):
        config.write_text(f"[service]\nstate_dir = state\n[http]\nlisten = off\n"
                          f"[database main]\nurl = {postgres.url}\n"
                          f"[smpp carrier]\npassword = secret\nbind = pair\n"
                          f"keep_alive = 1s\n{link}\n")
        return PROGRAM, name, "--config", windows_path(config)

    link = f"url = {centre.url}"
    if tls:
        authority = make_certificate(tmp_path, "authority", rsa=True)
        identity = make_certificate(tmp_path, "centre", issuer=authority, rsa=True)
        front = cleanup.enter_context(TlsFront(centre.port, *identity))
        link = f"url = smpps://test@127.0.0.1:{front.port}"
        # Without a ca_file the system judges the certificate, and Wine 8 accepts any.
        make_certificate(tmp_path, "other", rsa=True)
        assert "certificate is not trusted" in wine.run(
            *command("check", link + "\nca_file = other.pem"), expect=1)
        link += "\nca_file = authority.pem"
        assert "certificate is not trusted" in wine.run(
            *command("check", link.replace("127.0.0.1", "localhost")), expect=1)
        assert not centre.events("bound")
    assert ": bound" in wine.run(*command("check", link))
    wine.run(*command("migrate", link))
    service = spawn(["wine", *command("run", link)], env=wine.environment,
                    stdout=subprocess.DEVNULL)
    cleanup.callback(service.wait, PATIENCE)
    cleanup.callback(service.kill)
    postgres.insert_many(MESSAGES)
    postgres.wait_all("delivered")
    assert sorted(join_air(centre.air())) == MESSAGES
    centre.cut()
    centre.receive("привет " * 30)
    assert postgres.wait_inbox(1)[0]["body"] == "привет " * 30

"""Renewing the certificate of a running service."""
import signal
import ssl

from harness.api import Api, new_token, port_of
from harness.certificates import make_certificate, presented_at


def test_a_reload_takes_up_a_good_certificate_and_no_other(make_gateway, tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    first = make_certificate(certificate, key)
    node = make_gateway().set("http", certificate=certificate, key=key).start()
    port = port_of(node)
    assert f"https://127.0.0.1:{port}/login#" in node.command("setup").stdout
    client = Api(port, new_token(node), ssl.create_default_context(cafile=certificate))
    connection = client.connect()
    connection.connect()

    def problems():
        return {each["code"] for each in node.status()["attention"]} - {"no_modem"}

    second = make_certificate(certificate, key, kind="rsa")
    assert presented_at(port) == first
    node.command("reload")
    assert presented_at(port) == second
    connection.request("GET", "/api/v1/status", headers=client.headers)
    assert connection.getresponse().status == 200
    connection.close()

    for spoil in (lambda: make_certificate(certificate, tmp_path / "other.pem"),
                  lambda: make_certificate(certificate, key, days=-1),
                  lambda: certificate.write_text(second[:300]), lambda: key.write_text(""),
                  key.unlink):
        spoil()
        assert "old certificate stays" in node.command("reload", expect=1).stderr
        assert presented_at(port) == second and problems() == {"certificate_refused"}

    third = make_certificate(certificate, key)
    node.signal(signal.SIGHUP)
    node.wait_status(lambda _: not problems())
    assert presented_at(port) == third

    make_certificate(certificate, key, days=-1)
    node.restart()
    assert problems() == {"certificate_expires"}

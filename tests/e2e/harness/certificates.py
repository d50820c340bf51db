"""Self-signed certificates, and what a port presents."""
import ssl
import subprocess
from pathlib import Path

from . import PATIENCE


def make_certificate(certificate, key, days=90, kind="ec"):
    """For 127.0.0.1. With `days` below 0, it has expired. Gives the certificate's text."""
    options = ["-pkeyopt", "ec_paramgen_curve:P-256"] if kind == "ec" else []
    request = subprocess.run(["openssl", "req", "-new", "-newkey", kind, *options, "-nodes",
                              "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1",
                              "-keyout", key], check=True, capture_output=True).stdout
    subprocess.run(["openssl", "x509", "-req", "-signkey", key, "-copy_extensions", "copy",
                    "-days", str(days), "-out", certificate], input=request, check=True,
                   capture_output=True)
    return Path(certificate).read_text()


def presented_at(port):
    return ssl.get_server_certificate(("127.0.0.1", port), timeout=PATIENCE)

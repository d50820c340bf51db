"""Debian's Kannel on a simulated modem, and what its callers do."""
import http.client
import socket
import subprocess
import threading
from contextlib import ExitStack, closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from . import PATIENCE, free_port, spawn, wait_until

BEARERBOX = Path("/usr/sbin/bearerbox")
USER, PASSWORD = "tester", "foobar"
LOGIN = f"username={USER}&password={PASSWORD}"


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def kannel(folder, device):
    """Gives its sendsms port. The modem's smsc-id is m0."""
    admin, boxes, port = free_port(), free_port(), free_port()
    config = folder / "kannel.conf"
    config.write_text(
        f"group = core\nadmin-port = {admin}\nadmin-interface = 127.0.0.1\n"
        f"admin-password = admin\nsmsbox-port = {boxes}\nsmsbox-interface = 127.0.0.1\n\n"
        f"group = smsc\nsmsc = at\nsmsc-id = m0\nallowed-smsc-id = m0\n"
        f"modemtype = plain\ndevice = {device}\nspeed = 115200\n\n"
        "group = modems\nid = plain\nname = plain\nenable-mms = true\nsendline-sleep = 0\n"
        'init-string = "AT+CNMI=2,2,0,1,0"\n\n'
        f"group = smsbox\nbearerbox-host = 127.0.0.1\nsendsms-port = {port}\n"
        "sendsms-interface = 127.0.0.1\nglobal-sender = 12345\n\n"
        f"group = sendsms-user\nusername = {USER}\npassword = {PASSWORD}\ndefault-smsc = m0\n"
        "max-messages = 10\nconcatenation = true\n")
    with ExitStack() as stack:
        for program, listening in (("bearerbox", boxes), ("smsbox", port)):
            log = stack.enter_context(open(folder / f"{program}.out", "wb"))
            process = spawn([BEARERBOX.with_name(program), "-v", "2", config], cwd=folder,
                            stdout=log, stderr=subprocess.STDOUT)
            stack.callback(process.wait)
            stack.callback(process.kill)
            wait_until(lambda: _listens(listening), program)
        yield port


def sendsms(port, query="", body=None, headers=None, method=None):
    """Gives (status, text). `query` goes as it is."""
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as link:
        link.request(method or ("GET" if body is None else "POST"),
                     "/cgi-bin/sendsms" + (query and "?") + query, body, headers or {})
        reply = link.getresponse()
        return reply.status, reply.read().decode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status = self.server.status
        (self.server.calls if status == 200 else self.server.refused).append(self.path)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


class DlrReceiver(ThreadingHTTPServer):
    """Answers with `status`, and keeps each request's path and query."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.status, self.calls, self.refused = 200, [], []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,)).start()

    def server_close(self):
        self.shutdown()
        super().server_close()

    def wait(self, count):
        wait_until(lambda: len(self.calls) >= count, lambda: f"{count} calls, not {self.calls}")
        return self.calls

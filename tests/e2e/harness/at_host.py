"""A bare AT host, for testing the simulator itself. Bytes are read and written as Latin-1."""
import os
import re
import select
import socket

import gammu

from . import PATIENCE

PHONE = "+15555550123"
HELLO = "0021000B915155550521F3000005C8329BFD06"
FINAL = re.compile(r"OK$|ERROR$|\+CM[ES] ERROR|COMMAND NOT|MODEM ERROR|NO CARRIER")


def submit_pdus(text, recipient=PHONE):
    """Encoded by Gammu."""
    wide = any(ord(character) > 0x2100 for character in text)
    parts = gammu.EncodeSMS({"Class": -1, "Unicode": wide,
                             "Entries": [{"ID": "ConcatenatedTextLong", "Buffer": text}]})
    envelope = {"Number": recipient, "SMSC": {"Location": 0, "Number": "+447700900000"}}
    return [gammu.EncodePDU({**part, **envelope}, "Submit").hex().upper() for part in parts]


class Host:
    def __init__(self, device):
        if device.startswith("tcp://"):
            name, port = device[len("tcp://"):].split(":")
            self.fd = socket.create_connection((name, int(port))).detach()
        else:
            self.fd = os.open(device, os.O_RDWR | os.O_NOCTTY)
        self.unread = ""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self.fd)

    def set_up(self):
        self.write("AT\rAT\rATE0+CMEE=1;+CBC\r")
        self.until(r"\+CBC: ")
        self.result()
        return self

    def write(self, text):
        data = memoryview(text.encode("latin-1"))
        while data:
            data = data[os.write(self.fd, data):]

    def until(self, pattern):
        """Everything up to the end of the first match."""
        while not (found := re.search(pattern, self.unread)):
            if not select.select([self.fd], [], [], PATIENCE)[0]:
                raise TimeoutError(f"no {pattern!r} in {self.unread!r}")
            try:
                more = os.read(self.fd, 4096)
            except OSError as error:
                raise EOFError from error
            if not more:
                raise EOFError
            self.unread += more.decode("latin-1")
        taken, self.unread = self.unread[:found.end()], self.unread[found.end():]
        return taken

    def line(self):
        return self.until(r"[^\r\n]\r*\n|[^\r\n]\r(?=[^\r\n])").strip("\r\n")

    def result(self):
        """The lines up to and including a final result."""
        lines = [self.line()]
        while not FINAL.match(lines[-1]):
            lines.append(self.line())
        return lines

    def ask(self, command):
        self.write(command + "\r")
        return self.result()

    def prompt(self, pdu):
        self.write(f"AT+CMGS={len(pdu) // 2 - 1 - int(pdu[:2], 16)}\r")
        return self.until(r">( |\r\n)")

    def send(self, pdu=HELLO):
        self.prompt(pdu)
        self.write(pdu + "\x1a")
        return self.result()

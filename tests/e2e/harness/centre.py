"""Drives `smsbridge simulate --smpp`. docs/simulator.md lists the commands and settings.

    with Centre(tmp_path, answer_ms=20, receipt="text") as centre:
        gateway.set("smpp carrier", **centre.link).start()
        [part] = centre.wait_for_air(1)
"""
import json

from . import PATIENCE, wait_until
from .simulator import ALL, Simulated

# Values of command_status.
SYSTEM_ERROR, BAD_SENDER, BAD_RECIPIENT, QUEUE_FULL, THROTTLED = 0x08, 0x0A, 0x0B, 0x14, 0x58


class Centre(Simulated):
    def __init__(self, folder=None, port=0, record=True, **settings):
        """Without a `record` of the air it is fastest; state() still counts."""
        super().__init__(folder, record)
        self.url = self.port = None
        self._arguments += ["--smpp", "--port", str(port),
                            "--do", json.dumps({"do": "set", **settings})]

    def _read_greeting(self):
        self.url = self._read_line()
        self.port = int(self.url.rpartition(":")[2])

    @property
    def link(self):
        """The settings of an [smpp] section that reaches it."""
        return {"url": self.url, "password": "secret"}

    def control(self, do, **fields):
        return self._ask({"do": do, **fields})["centre"]

    def set(self, **settings):
        self.control("set", **settings)

    def state(self):
        return self.control("state")

    def wait_for_state(self, condition, timeout=PATIENCE):
        return wait_until(lambda: condition(state := self.state()) and state,
                          lambda: f"the centre, which is at {self.state()}", timeout)

    def fail(self, status=SYSTEM_ERROR, count=1, **fields):
        self.control("fail", status=status, count=count, **fields)

    def go_silent(self, on_air, count=1, **fields):
        """No answer follows the part. With cut=True the connection ends instead."""
        self.fail(0, count, answer="silence", on_air=on_air, **fields)

    def answer_late(self, delay_ms, count=1, **fields):
        self.fail(0, count, delay_ms=delay_ms, **fields)

    def report_as(self, state, count=ALL, **fields):
        self.control("report_as", state=state, count=count, **fields)

    def release_reports(self, **fields):
        """Releases what hold_reports kept back, and returns how many."""
        return self.control("release", **fields)["released"]

    def receive(self, text, sender="+15555550100", **fields):
        """An incoming message. Returns its parts' serials, which `acknowledged` events name."""
        result = self.control("receive", text=text, sender=sender, **fields)
        return range(result["first"], result["last"] + 1)

    def deliver(self, body, **fields):
        """A deliver_sm with exactly this body."""
        self.control("deliver", hex=body.hex(), **fields)

    def emit(self, data, **fields):
        """Writes these bytes on every connection."""
        self.control("emit", hex=data.hex(), **fields)

    def cut(self, stay_down=False, **fields):
        """Ends every connection. With `stay_down`, none is taken until mend()."""
        self.control("cut", stay_down=stay_down, **fields)

    def mend(self):
        self.control("mend")


def deliver_sm(content, coding=0, esm_class=0, sender=b"\1\00115555550123", fields=b""):
    """The body of one."""
    return (b"\0" + sender + b"\0\0\00112345\0" + bytes([esm_class]) + bytes(6)
            + bytes([coding, 0, len(content)]) + content + fields)


def join_air(parts):
    """[(recipient, text)] of the whole messages among these parts, as phones would show them."""
    messages, unfinished = [], {}
    for part in parts:
        key = (part["sender"], part["recipient"], part["piece_reference"], part["piece_total"])
        pieces = unfinished.setdefault(key, {})
        pieces[part["piece_number"]] = part["text"]
        if len(pieces) == part["piece_total"]:
            del unfinished[key]
            messages.append((part["recipient"], "".join(pieces[n] for n in sorted(pieces))))
    return messages

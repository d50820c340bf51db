"""Drives `smsbridge simulate`. docs/simulator.md lists the commands, settings and quirks.

    with Simulator(tmp_path, modems=2, model="huawei", quirks=["bare_prompt"], send_ms=5) as sim:
        ...  # give sim.devices to a gateway
        [message] = decode_air(sim.wait_for_air(2))

Methods that change how modems behave address all of them unless given `modem`. Those that inject
or read something address modem 0.
"""

import dataclasses
import json
import os
import pathlib
import select
import subprocess
import tempfile
import threading

import gammu

from . import PATIENCE, binary, wait_until

ALL = -1  # as a `count`


class SimulatorError(Exception):
    """The simulator refused a command, or is gone."""


class Simulated:
    """A `smsbridge simulate` process, and its record of the air."""

    def __init__(self, folder, record=True):
        self._scratch = tempfile.TemporaryDirectory(prefix="sim", dir=folder)
        self.folder = pathlib.Path(self._scratch.name)
        self.air_path = self.folder / "air.jsonl"
        self.process = None
        self._arguments = ["--air", str(self.air_path)] if record else []
        self._lock = threading.RLock()
        self._output = b""
        self._air_offset = 0
        self._events = []

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self.process = subprocess.Popen(
            [binary(), "simulate", "--quit-at-eof", *self._arguments],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        try:
            self._read_greeting()
        except SimulatorError:
            self._end_process()
            self._scratch.cleanup()
            raise
        return self

    def stop(self):
        """The record stays readable afterwards. Raises if the simulator had crashed."""
        if self.process is None:
            return
        status = self._end_process()
        self._read_air()
        self._scratch.cleanup()
        if status != 0:
            raise SimulatorError(f"the simulator ended with status {status}")

    def events(self, kind=None, modem=None):
        """Every line of the record so far. Only what is new is read from the file."""
        self._read_air()
        return [event for event in self._events
                if kind in (None, event["event"]) and modem in (None, event.get("modem"))]

    def air(self, modem=None):
        """The parts that went on the air so far, in order."""
        return self.events("sent", modem)

    def take_events(self):
        """The lines since the last take, which are then forgotten: for long runs."""
        with self._lock:
            self._read_air()
            taken, self._events = self._events, []
        return taken

    def wait_for_events(self, kind, count=1, modem=None, timeout=PATIENCE):
        """All events of that kind, once there are at least `count`."""
        wait_until(lambda: len(self.events(kind, modem)) >= count,
                   lambda: f"{count} '{kind}' events, not {len(self.events(kind, modem))}", timeout)
        return self.events(kind, modem)

    def wait_for_air(self, count=1, modem=None, timeout=PATIENCE):
        return self.wait_for_events("sent", count, modem, timeout)

    def _ask(self, command):
        line = json.dumps({name: value for name, value in command.items() if value is not None})
        with self._lock:
            self.process.stdin.write(line.encode() + b"\n")
            self.process.stdin.flush()
            answer = json.loads(self._read_line())
        if not answer["ok"]:
            raise SimulatorError(answer["error"])
        return answer

    def _read_air(self):
        with self._lock:
            if not self.air_path.exists():
                return
            with self.air_path.open("rb") as record:
                record.seek(self._air_offset)
                fresh = record.read()
            whole = fresh[:fresh.rfind(b"\n") + 1]
            self._air_offset += len(whole)
            self._events += map(json.loads, whole.splitlines())

    def _read_line(self):
        while b"\n" not in self._output:
            if not select.select([self.process.stdout], [], [], PATIENCE)[0]:
                raise SimulatorError("the simulator does not answer")
            more = os.read(self.process.stdout.fileno(), 1 << 16)
            if not more:
                raise SimulatorError(f"the simulator ended with status {self.process.wait()}")
            self._output += more
        line, self._output = self._output.split(b"\n", 1)
        return line.decode()

    def _end_process(self):
        process, self.process = self.process, None
        process.terminate()
        try:
            process.communicate(timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            process.kill()
        return process.wait()


class Simulator(Simulated):
    def __init__(self, folder=None, modems=1, model="generic", tcp=False, quirks=(), **settings):
        """`quirks` are added to the model's; "-name" takes one away. No `folder`: a private one."""
        super().__init__(folder)
        self.devices = []
        self._count = modems
        self._arguments += ["--modems", str(modems), "--model", model]
        self._arguments += ["--tcp"] if tcp else ["--folder", str(self.folder)]
        for command in ({"do": "set", **settings}, _quirk_command(quirks)):
            self._arguments += ["--do", json.dumps(command)]

    def _read_greeting(self):
        self.devices = [self._read_line() for _ in range(self._count)]

    @property
    def device(self):
        return self.devices[0]

    def control(self, do, modem=None, **fields):
        """Applies any command, and returns a result for each modem addressed."""
        return self._ask({"do": do, "modem": modem, **fields})["modems"]

    def set(self, modem=None, **settings):
        self.control("set", modem, **settings)

    def quirks(self, *names, modem=None):
        """Turns quirks on, or off when written "-name"."""
        self.control(modem=modem, **_quirk_command(names))

    def state(self, modem=0):
        return self.control("state", modem)[0]

    def receive(self, text=None, sender="+15555550100", modem=0, **fields):
        """An incoming message. Returns its PDUs, in the order of their numbers."""
        return self.control("receive", modem, text=text, sender=sender, **fields)[0]["pdus"]

    def receive_pdu(self, pdu, modem=0):
        self.control("receive_pdu", modem, pdu=pdu)

    def store(self, pdu, modem=0, **fields):
        """Puts a PDU into a slot, unannounced. Returns the index."""
        return self.control("store", modem, pdu=pdu, **fields)[0]["index"]

    def call(self, caller="+15555550100", modem=0):
        self.control("call", modem, caller=caller)

    def emit(self, data, modem=0, **fields):
        """Makes the modem write `data`, text or bytes, exactly as given."""
        data = data.encode() if isinstance(data, str) else data
        self.control("emit", modem, hex=data.hex(), **fields)

    def answer(self, command, reply, modem=None, **fields):
        """Commands that start with `command` get the lines of `reply` in place of their own."""
        self.control("answer", modem, command=command, reply=reply, **fields)

    def at(self, command, modem=0):
        """Runs an AT command as another program would, and returns the modem's reply."""
        return self.control("at", modem, command=command)[0]["reply"]

    def fail(self, error=500, count=1, modem=None, **fields):
        self.control("fail", modem, error=str(error), count=count, **fields)

    def go_silent(self, on_air, count=1, modem=None, **fields):
        """No answer follows Ctrl-Z."""
        self.fail("silence", count, modem, on_air=on_air, **fields)

    def answer_late(self, delay_ms, count=1, modem=None, **fields):
        """The part goes on the air, and its +CMGS comes `delay_ms` later."""
        self.fail("none", count, modem, delay_ms=delay_ms, **fields)

    def mend(self, modem=None):
        self.control("mend", modem)

    def report_as(self, status, count=ALL, modem=None, **fields):
        self.control("report_as", modem, status=status, count=count, **fields)

    def hold_reports(self, modem=None):
        self.set(modem, hold_reports=True)

    def release_reports(self, modem=None, **fields):
        """Releases held reports and returns how many. Later ones are still held."""
        return sum(result["released"] for result in self.control("release", modem, **fields))

    def repeat_reports(self, count=1, modem=None):
        self.control("repeat", modem, count=count)

    def report(self, reference, recipient, status=0, modem=0, **fields):
        self.control("report", modem, reference=reference, recipient=recipient, status=status,
                     **fields)

    def unplug(self, modem=None):
        self.control("unplug", modem)

    def plug(self, modem=None, name=None):
        """Returns the device of the first modem addressed, and updates `devices`."""
        results = self.control("plug", modem, name=name)
        for result in results:
            self.devices[result["modem"]] = result["device"]
        return results[0]["device"]

    def restart(self, modem=None, **fields):
        self.control("restart", modem, **fields)

    def hang(self, modem=None, **fields):
        self.control("hang", modem, **fields)

    def lose_network(self, until="radio", modem=None):
        self.control("lose_network", modem, until=until)

    def remove_sim(self, modem=None):
        self.control("remove_sim", modem)

    def insert_sim(self, modem=None, iccid=None):
        """With a new `iccid` it is another card."""
        self.control("insert_sim", modem, iccid=iccid)

    def wait_for_state(self, condition, modem=0, timeout=PATIENCE):
        return wait_until(lambda: condition(state := self.state(modem)) and state,
                          lambda: f"the modem, which is at {self.state(modem)}", timeout)


def _quirk_command(names):
    return {"do": "quirks", **{name.lstrip("-"): not name.startswith("-") for name in names}}


@dataclasses.dataclass
class AirMessage:
    """A message as a phone would put it together. `parts` are its lines of the record."""
    recipient: str
    modem: int
    total: int
    flash: bool
    want_report: bool
    parts: list = dataclasses.field(default_factory=list)
    pieces: dict = dataclasses.field(default_factory=dict, repr=False)

    @property
    def complete(self):
        return len(self.pieces) == self.total

    @property
    def text(self):
        """Bytes, for a binary message."""
        pieces = [piece for _, piece in sorted(self.pieces.items())]
        return b"".join(pieces) if isinstance(pieces[0], bytes) else "".join(pieces)


def _content(sms):
    """Gammu counts an escape pair as two characters, and returns junk after its text's NUL."""
    return sms["Text"].partition("\0")[0] if isinstance(sms["Text"], str) else sms["Text"]


def decode_air(parts):
    """Decodes and joins PDUs with Gammu. A part that went twice shows as a further message."""
    messages = []
    unfinished = {}
    for part in parts:
        pdu = bytes.fromhex(part["pdu"])
        sms = gammu.DecodePDU(pdu)
        header = sms["UDH"]
        total, number = max(header["AllParts"], 1), max(header["PartNumber"], 1)
        key = (part["sim"], sms["Number"], header["ID8bit"], header["ID16bit"], total)
        message = unfinished.pop(key, None)
        if message is None or number in message.pieces:
            message = AirMessage(sms["Number"], part["modem"], total, flash=sms["Class"] == 0,
                                 want_report=bool(pdu[pdu[0] + 1] & 0x20))
            messages.append(message)
        message.parts.append(part)
        message.pieces[number] = _content(sms)
        if not message.complete:
            unfinished[key] = message
    return messages

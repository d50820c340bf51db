"""Many modems, each with a behaviour of its own, behind one gateway on SQLite."""
import dataclasses

from . import wait_until
from .simulator import decode_air

PHONE = "+447700900123"
LONG = "Two parts, and a € sign. " * 8

# Nothing may depend on a poll or a time-out, unless a behaviour shortens it.
NO_SAFETY_NET = {"check_interval": "1h", "command_timeout": "1h", "send_timeout": "1h"}


@dataclasses.dataclass
class Behaviour:
    quirks: str = ""
    settings: dict = dataclasses.field(default_factory=dict)  # the simulator's
    config: dict = dataclasses.field(default_factory=dict)  # of the [modem] section
    answers: dict = dataclasses.field(default_factory=dict)  # command: reply
    status: str = "delivered"


def quirks(names, **more):
    """A behaviour for each quirk, named after it."""
    return {name: Behaviour(name, **more) for name in names.split()}


class Bank:
    """`behaviours` is {name: Behaviour}, and each name is a modem's. Not started."""

    def __init__(self, make_simulator, make_gateway, database, behaviours, **simulator):
        self.behaviours = behaviours
        self.database = database
        self.index = {name: index for index, name in enumerate(behaviours)}
        self.sim = make_simulator(modems=len(behaviours), **simulator)
        self.gateway = make_gateway(database, dict(zip(behaviours, self.sim.devices)))
        for name, behaviour in behaviours.items():
            modem = self.index[name]
            self.sim.quirks(*behaviour.quirks.split(), modem=modem)
            self.sim.set(modem, **behaviour.settings)
            self.sim.restart(modem)
            for command, reply in behaviour.answers.items():
                self.sim.answer(command, reply, modem, count=-1)
            self.gateway.set(f"modem {name}", **{**NO_SAFETY_NET, **behaviour.config})

    def start(self):
        self.gateway.start()
        return self

    def state(self, name):
        return self.sim.state(self.index[name])

    def modems(self):
        return {modem["name"]: modem for modem in self.gateway.service_status()["modems"]}

    def wait_each(self, look, expected):
        """Waits until look() gives `expected`, both {name: value}, and names those that differ."""
        def differing():
            seen = look()
            return {name: seen.get(name) for name in expected if seen.get(name) != expected[name]}

        wait_until(lambda: not differing(), lambda: f"these modems: {differing()}")

    def wait_field(self, field, expected):
        """`expected` is one value for all modems, or {name: value}."""
        if not isinstance(expected, dict):
            expected = dict.fromkeys(self.index, expected)
        self.wait_each(lambda: {name: modem[field] for name, modem in self.modems().items()},
                       expected)

    def send(self, text="Hello"):
        """One message through each modem. Waits until each has its behaviour's status."""
        with self.database.transaction():
            for name, modem in self.index.items():
                self.database.insert(f"+447700900{modem:03}", text, route=name)
        self.wait_each(lambda: {row["route"]: row["status"] for row in self.database.rows()},
                       {name: each.status for name, each in self.behaviours.items()})

    def air(self, name):
        return [message.text for message in decode_air(self.sim.air(self.index[name]))]

    def inboxes(self):
        texts = {name: [] for name in self.index}
        for row in self.database.inbox():
            texts[row["modem"]].append(row["body"])
        return {name: sorted(found) for name, found in texts.items()}

    def receive(self, text):
        """Each modem gets `text` and its own name."""
        for name, modem in self.index.items():
            self.sim.receive(f"{text} {name}", modem=modem)

    def round_trip(self):
        """All that a modem is for: each message goes once, comes once, and leaves no slot used."""
        self.receive("Early")
        self.start().wait_field("state", "ready")
        self.receive("Short")
        self.send(LONG)
        self.receive(LONG)
        expected = {name: sorted(f"{text} {name}" for text in ("Early", "Short", LONG))
                    for name in self.index}
        self.wait_each(self.inboxes, expected)
        self.wait_each(lambda: {name: self.state(name)["slots_used"] for name in self.index},
                       dict.fromkeys(self.index, 0))
        self.gateway.stop()
        assert self.inboxes() == expected
        assert {name: self.air(name) for name in self.index} == dict.fromkeys(self.index, [LONG])
        assert [event for event in self.sim.events("reset") if event["cause"] == "command"] == []
        return self

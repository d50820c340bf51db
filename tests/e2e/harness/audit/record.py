"""What happened in a run. Times are seconds of the monotonic clock, as the simulator's are."""
import re
from bisect import bisect_left, bisect_right, insort
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from ..outboxes import Outcome

LEFT = ("sent", "delivered", "undelivered")

# The answers that the torture gives to a part, by the error_code that each leads to.
ANSWERS = {"rejected": ("+CMS ERROR: 1",), "refused": ("+CMS ERROR: 21",),
           "network_error": ("+CMS ERROR: 41", "+CMS ERROR: 42", "+CMS ERROR: 331"),
           "modem_error": ("+CMS ERROR: 500", "+CMS ERROR: 38", "ERROR"),
           "in_doubt": (None, "+CMS ERROR: 332")}

# The longest that a good row may wait, whatever else goes wrong.
DEADLINE = 60
# The longest between a cause and its effect in the table, which an outage may hold up.
NEAR = 30


@dataclass
class Report:
    at: float
    status: int


@dataclass
class Try:
    """One part, written to a modem."""
    at: float
    modem: str
    part: int
    on_air: bool
    event: dict
    reports: list = field(default_factory=list)

    @property
    def error_code(self):
        """None if the modem accepted it."""
        answer = self.event["answer"]
        if answer and answer.startswith("+CMGS"):
            return None
        return next((code for code, answers in ANSWERS.items() if answer in answers), "modem_error")


@dataclass
class Message:
    """Every part of `body` holds "<NUMBER>"."""
    recipient: str
    body: str
    parts: int
    customer: str = "shop"
    queued_at: float = 0
    send_at: float = None
    expires_at: float = None
    barred: bool = False  # the network refuses its recipient
    row: int = None
    # What the application did to it.
    cancelled: bool = False
    released_at: float = 0
    resends: list = field(default_factory=list)
    vanished: bool = False  # it was queued after a dump that was then restored
    # What became of it.
    tries: list = field(default_factory=list)
    setbacks: dict = field(default_factory=dict)  # when each (status, error_code) was first seen
    outcome: Outcome = field(default_factory=lambda: Outcome("missing"))

    @property
    def due_at(self):
        return max(self.queued_at, self.send_at or 0, self.released_at, *self.resends)

    @property
    def may_wait(self):
        """With no good rows left to try, a barred number looks like a SIM without credit."""
        return self.barred and bool(self.tries)

    @property
    def setback_at(self):
        """When the table first showed the failure or doubt that the row ended in."""
        return self.setbacks.get((self.outcome.status, self.outcome.error_code), self.due_at)

    def rounds(self):
        """Its tries, in one list for each time that the application asked for it."""
        rounds = [[] for _ in range(len(self.resends) + 1)]
        for each in self.tries:
            rounds[bisect_right(self.resends, each.at)].append(each)
        return rounds


@dataclass
class Incoming:
    sender: str
    body: str
    modem: str
    at: float
    vanished: bool = False  # it came after a dump that was then restored

    @property
    def opts_out(self):
        return self.body == "STOP"


@dataclass
class Customer:
    modems: set  # those that it may use
    inbox: list = field(default_factory=list)  # rows, with sender, body, modem and complete
    blocked: list = field(default_factory=list)


@dataclass(eq=False)
class Interruption:
    """A fault that parted a modem from its node, so that what the modem last said may be lost."""
    began: float
    ended: float
    orderly: bool = False  # the part in flight was finished first


def number_of(text):
    found = re.search(r"<(\d+)>", text or "")
    return int(found[1]) if found else None


class Record:
    def __init__(self, customers, inboxes, max_attempts, epoch=0):
        self.customers = customers  # {name: Customer}
        self.inboxes = inboxes  # {modem: the customer that its `inbox` names}
        self.max_attempts = max_attempts
        self.epoch = epoch  # the wall clock's time at the monotonic clock's 0
        self.messages = []
        self.incoming = []
        self.interruptions = defaultdict(list)  # by modem; one for each part that it may hit
        self.windows = {}  # {link: its parts in flight}; elsewhere, a link counts as a modem
        self.planned = []  # kinds of fault
        self.struck = Counter()
        self.figures = Counter()
        self.strays = []
        self.prompt_refusals = []  # their times; nothing shows which row each one met
        self.answers = Counter()  # by (modem, answer)
        self.reached = -1  # the highest number that a modem has seen
        self._submits = defaultdict(list)  # their times, by modem
        self._awaiting_report = {}

    def see(self, events):
        """Takes lines of the simulator's record of the air."""
        for event in events:
            modem = f"m{event['modem']}"
            if event["event"] == "report":
                if tried := self._awaiting_report.get(self._report_key(event)):
                    tried.reports.append(Report(event["us"] / 1e6, event["status"]))
            elif event["event"] in ("sent", "refused"):
                self.answers[modem, event["answer"]] += 1
                self._see_submit(modem, event)

    def submits_between(self, modem, began, ended):
        times = self._submits[modem]
        return max(bisect_left(times, ended) - bisect_right(times, began), 0)

    def by_phone(self):
        """{recipient: its messages}"""
        found = defaultdict(list)
        for message in self.messages:
            found[message.recipient].append(message)
        return found

    def _see_submit(self, modem, event):
        on_air, number = event["event"] == "sent", number_of(event.get("text"))
        if number is None or number >= len(self.messages):
            if on_air:
                self.strays.append(event)
            else:
                self.prompt_refusals.append(event["us"] / 1e6)
            return
        tried = Try(event["pdu_us"] / 1e6, modem, event["piece_number"], on_air, event)
        insort(self.messages[number].tries, tried, key=lambda each: each.at)
        self._submits[modem].append(tried.at)
        self.reached = max(self.reached, number)
        if on_air:
            self._awaiting_report[self._report_key(event)] = tried
            self.figures["parts on the air"] += 1

    @staticmethod
    def _report_key(event):
        return event["sim"], event["reference"], event["recipient"]

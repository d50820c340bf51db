"""Holds what a table says against what the simulator saw on the air."""
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

LEFT = ("sent", "delivered", "undelivered")
STAYED = ("failed", "expired", "cancelled")
CATCH_ALLS = ("+CMS ERROR: 500", "+CMS ERROR: 38", "ERROR")
NO_VERDICT = (None, "+CMS ERROR: 332")
# Seconds between a part's Ctrl-Z and a fault that may still catch it unrecorded.
REACH = 3


@dataclass
class Message:
    """Every part of `body` holds "<NUMBER>"."""
    recipient: str
    body: str
    parts: int
    queued_at: float = 0


@dataclass
class Outcome:
    """A row in the native layout's words, whatever its table."""
    status: str
    modem: str
    error_code: str


def number_of(event):
    found = re.search(r"<(\d+)>", event.get("text") or "")
    return int(found[1]) if found else None


class Audit:
    def __init__(self):
        self.messages = []
        self.reached = 0  # the highest number that a modem has seen
        self.figures = Counter()
        self._aired = defaultdict(lambda: defaultdict(list))  # by message and part
        self._unanswered = set()
        self._reports = defaultdict(list)
        self._blows = defaultdict(list)

    def see(self, events):
        for event in events:
            if event["event"] == "report":
                self._reports[self._report_key(event)].append(event["status"])
            elif event["event"] in ("sent", "refused") and (number := number_of(event)) is not None:
                self.reached = max(self.reached, number)
                if event["event"] == "sent":
                    self._aired[number][event["piece_number"]].append(event)
                    self.figures["parts on the air"] += 1
                if event["answer"] in NO_VERDICT:
                    self._unanswered.add(number)
            elif event["event"] == "sent":
                raise AssertionError(f"a part of no message went on the air: {event}")

    def blow(self, modem, began, ended):
        """A fault that may leave one part of this modem in doubt."""
        self._blows[modem].append((began, ended))

    def findings(self, outcomes):
        """Every way in which `outcomes`, by message number, break the promise."""
        found = []
        for number, message in enumerate(self.messages):
            outcome = outcomes.get(number, Outcome("missing", None, None))
            found += [f"message {number} ({outcome}): {finding}"
                      for finding in self._judge(message, outcome, self._aired[number])]
        return found + [f"message {number} ({outcomes[number]}): unknown, though no fault hit it"
                        for number in self._unexplained(outcomes)]

    def _judge(self, message, outcome, aired):
        for part, copies in aired.items():
            if any(copy["answer"] not in CATCH_ALLS for copy in copies[:-1]):
                yield f"part {part} went {len(copies)} times"
            elif copies[1:]:
                self.figures["repeats after a catch-all error"] += len(copies) - 1
        last = [copies[-1] for _, copies in sorted(aired.items())]
        if outcome.status in LEFT:
            yield from self._judge_left(message, outcome.status, aired, last)
        elif outcome.status in STAYED:
            if len(last) == message.parts and last[-1]["answer"] not in CATCH_ALLS:
                yield "it went out whole"
        elif outcome.status != "unknown":
            yield "it was left unfinished"

    def _judge_left(self, message, status, aired, last):
        if "".join(part["text"] for part in last) != message.body:
            yield f"{len(last)} of its {message.parts} parts went, or another text"
        if len({(part["recipient"], part["sim"], part["piece_reference"]) for part in last}) > 1 \
                or any(part["recipient"] != message.recipient for part in last):
            yield "its recipient could not join its parts"
        reports = [{status for copy in copies for status in self._reports[self._report_key(copy)]}
                   for copies in aired.values()]
        if status == "delivered" and not all(0 in statuses for statuses in reports):
            yield "not every part was reported delivered"
        if status == "undelivered" and not any(statuses - {0} for statuses in reports):
            yield "no part was reported undelivered"

    def _unexplained(self, outcomes):
        """Each fault excuses at most one row a modem, and only one that it could have met."""
        doubts = []
        for number, outcome in outcomes.items():
            if outcome.status != "unknown" or number in self._unanswered:
                continue
            message, aired = self.messages[number], self._aired[number]
            if len(aired) == message.parts:
                at = aired[max(aired)][-1]["pdu_us"] / 1e6
                doubts.append((at + REACH, at - REACH, number))
            else:  # The part in doubt may never have reached the modem.
                doubts.append((float("inf"), message.queued_at, number))
        unused = {modem: sorted(blows) for modem, blows in self._blows.items()}
        for latest, earliest, number in sorted(doubts):
            blows = unused.get(outcomes[number].modem, [])
            fitting = [blow for blow in blows if blow[0] <= latest and blow[1] >= earliest]
            if fitting and outcomes[number].error_code == "in_doubt":
                blows.remove(fitting[0])
            else:
                yield number

    @staticmethod
    def _report_key(event):
        return event["sim"], event["reference"], event["recipient"]

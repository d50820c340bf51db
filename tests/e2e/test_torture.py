"""A short run of the torture, and proof that each of its checks can fail."""
import pytest

import torture
from harness.audit import Audit, Message, Outcome

RECIPIENT = "+15555550100"


@pytest.mark.engines("postgres", "mysql")
def test_a_short_torture_finds_nothing(database, tmp_path):
    options = torture.parse(["--messages=800", "--faults=20", "--modems=2", "--seconds=30"])
    findings, summary = torture.torture(tmp_path, database, options)
    assert not findings, summary


def part(number, **changes):
    return {"event": "sent", "sim": "1", "reference": number, "recipient": RECIPIENT,
            "piece_reference": 7, "piece_number": number, "text": f"<0>{number}",
            "answer": "+CMGS: 1", "pdu_us": 100e6, **changes}


def report(number, status=0):
    return {**part(number), "event": "report", "status": status}


def findings(status, events, blows=()):
    audit = Audit()
    audit.messages.append(Message(RECIPIENT, "<0>1<0>2", 2))
    audit.see(events)
    for modem, at in blows:
        audit.blow(modem, at, at)
    return audit.findings({0: Outcome(status, "m0", "in_doubt")})


@pytest.mark.parametrize("status, events, blows, finding", [
    ("sent", [part(1), part(1), part(2)], [], "part 1 went 2 times"),
    ("sent", [part(1, answer=None), part(1), part(2)], [], "part 1 went 2 times"),
    ("sent", [part(1)], [], "1 of its 2 parts"),
    ("sent", [part(1), part(2, sim="2")], [], "could not join"),
    ("delivered", [part(1), part(2), report(1)], [], "not every part"),
    ("undelivered", [part(1), part(2), report(1)], [], "no part was reported"),
    ("failed", [part(1), part(2)], [], "went out whole"),
    ("cancelled", [part(1), part(2)], [], "went out whole"),
    ("sending", [], [], "unfinished"),
    ("unknown", [part(1)], [("m1", 100)], "no fault hit"),
    ("unknown", [part(1), part(2)], [("m0", 50)], "no fault hit"),
])
def test_the_audit_objects(status, events, blows, finding):
    [found] = findings(status, events, blows)
    assert finding in found


def test_the_audit_allows_what_the_promise_does():
    assert not findings("sent", [part(1, answer="+CMS ERROR: 500"), part(1), part(2)])
    assert not findings("unknown", [part(1), part(2)], [("m0", 100)])
    assert not findings("unknown", [part(1, answer=None)])

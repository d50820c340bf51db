"""Each row's status and times are true, no part went twice, and good rows did not wait long."""
from collections import defaultdict

from .record import DEADLINE, LEFT, NEAR

STAYED = ("failed", "expired", "cancelled")
# What a failed try may add to the wait of its recipient's rows, which keep their order.
RETRY_DELAY = 30
# How far the database's clock and the air's may seem to differ.
CLOCK_SLACK = 0.5
# The longest that a node may take to read a report, which it does between parts.
READING = 10


def findings(record):
    phones = record.by_phone()
    for number, message in enumerate(record.messages):
        for finding in (*_judge(record, message), *_judge_wait(message, phones[message.recipient])):
            yield number, finding


def _copies(tries):
    """For each part that went on the air, in order, the tries that did."""
    copies = defaultdict(list)
    for each in tries:
        if each.on_air:
            copies[each.part].append(each)
    return [copies[part] for part in sorted(copies)]


def _judge(record, message):
    rounds = [_copies(tries) for tries in message.rounds()]
    for copies in (copies for parts in rounds for copies in parts if copies[1:]):
        if any(each.error_code != "modem_error" for each in copies[:-1]):
            yield f"part {copies[0].part} went {len(copies)} times"
        else:
            record.figures["repeats after a catch-all error"] += len(copies) - 1
    if closed := {each.modem for each in message.tries} - record.customers[message.customer].modems:
        yield f"it used {min(closed)}, which {message.customer} may not"
    if message.tries and message.tries[0].at < (message.send_at or 0) - CLOCK_SLACK:
        yield "it went before its send_at"
    if message.tries and message.expires_at and message.tries[0].at > message.expires_at + NEAR:
        yield "it went after its expires_at"

    status, parts = message.outcome.status, rounds[-1]
    if status in LEFT:
        if (text := "".join(copies[-1].event["text"] for copies in parts)) != message.body:
            yield f"{len(parts)} of its {message.parts} parts went, or another text: {text[:30]!r}"
        else:
            yield from _judge_joining(message, [copies[-1].event for copies in parts])
            yield from _judge_reports(record, status, parts)
            yield from _judge_stamps(record, message.outcome, parts)
    elif status in STAYED:
        if len(parts) == message.parts and parts[-1][-1].error_code != "modem_error":
            yield "it went out whole"
    elif status != "unknown" and not message.vanished \
            and not (status == "queued" and message.may_wait):
        yield "it was left unfinished"


def _judge_joining(message, events):
    if len({(each["sim"], each["piece_reference"]) for each in events}) > 1 \
            or any(each["recipient"] != message.recipient for each in events):
        yield "its recipient could not join its parts"
    if not all(each["want_report"] for each in events):
        yield "it asked for no report"


def _may_be_lost(record, tried, report):
    """A node has saved a report by the time that it writes the second part after it."""
    if tried.modem in record.windows:  # A centre repeats a receipt until it is acknowledged.
        return False
    return any(each.began - READING <= report.at <= each.ended + CLOCK_SLACK
               and record.submits_between(tried.modem, report.at, each.began) < 2
               for each in record.interruptions[tried.modem])


def _judge_reports(record, status, parts):
    given = [{report.status for each in copies for report in each.reports} for copies in parts]
    if status == "delivered" and not all(0 in statuses for statuses in given):
        yield "not every part was reported delivered"
    if status == "undelivered" and not any(statuses - {0} for statuses in given):
        yield "no part was reported undelivered"
    if status != "sent":
        return
    # A part that got no reference cannot be matched to its report for certain.
    heard = [{report.status for report in last.reports
              if not last.error_code and not _may_be_lost(record, last, report)}
             for *_, last in parts]
    if any(statuses - {0} for statuses in heard):
        yield "a part was reported undelivered, and the row does not say so"
    elif all(heard):
        yield "every part was reported delivered, and the row does not say so"
    elif all(given):
        record.figures["rows whose report a fault took"] += 1


def _judge_stamps(record, outcome, parts):
    first, last = parts[-1][0].at, parts[-1][-1].at
    reported = max([last, *(report.at for copies in parts for each in copies
                            for report in each.reports)])
    stamps = {"sent_at": outcome.sent_at}
    if outcome.status == "delivered":
        stamps["delivered_at"] = outcome.delivered_at
    for name, stamp in stamps.items():
        latest = reported if name == "delivered_at" or parts[-1][-1].error_code else last
        if stamp is None or not first - NEAR <= stamp - record.epoch <= latest + NEAR:
            yield f"its {name} is " + (f"{stamp - record.epoch - last:+.0f} s off" if stamp
                                       else "missing")


def _judge_wait(message, same_phone):
    if message.barred or message.cancelled or message.vanished:
        return
    left = message.outcome.status in LEFT and message.tries
    ended = message.tries[-1].at if left else message.setback_at
    failures = sum(bool(each.error_code) and message.due_at - RETRY_DELAY <= each.at <= ended
                   for other in same_phone for each in other.tries)
    if ended - message.due_at > DEADLINE + RETRY_DELAY * failures:
        yield f"it waited {ended - message.due_at:.0f} s"

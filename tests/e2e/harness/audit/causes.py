"""Every row that did not get through has a cause of its own, near in time."""
from .record import DEADLINE, NEAR
from .sending import CLOCK_SLACK


def findings(record):
    doubts = {}
    for number, message in enumerate(record.messages):
        status = message.outcome.status
        if status == "unknown" or message.outcome.error_code == "incomplete":
            if not _got_no_verdict(message):
                doubts[number] = list(_interruptions_that_fit(record, message))
        elif status in CAUSES and not CAUSES[status](record, message):
            yield number, f"{status}, though nothing caused that"
    for number in _unmatched(doubts):
        yield number, "in doubt, though no fault of its own hit it"


def _shortly_before(at, message):
    return message.setback_at - NEAR <= at <= message.setback_at + CLOCK_SLACK


def _was_cancelled(record, message):
    return message.cancelled


def _ran_out_of_time(record, message):
    return message.expires_at is not None and message.expires_at <= message.setback_at + CLOCK_SLACK


def _was_refused(record, message):
    code = message.outcome.error_code
    if message.cancelled:  # Some layouts have one word for both.
        return True
    if code == "blocked":
        return message.recipient in record.customers[message.customer].blocked and any(
            each.opts_out and each.sender == message.recipient and each.at <= message.setback_at
            for each in record.incoming)
    failed = [each for each in message.rounds()[-1] if each.error_code]
    at_prompt = [at for at in record.prompt_refusals if message.due_at <= at <= message.setback_at]
    last_words = [each.at for each in failed[-1:] if each.error_code == code]
    if code == "network_error":
        last_words += at_prompt
    enough = code == "rejected" or message.barred \
        or len(failed) + len(at_prompt) >= record.max_attempts
    return enough and any(_shortly_before(at, message) for at in last_words)


CAUSES = {"cancelled": _was_cancelled, "expired": _ran_out_of_time, "failed": _was_refused}


def _is_in_doubt(message):
    """On Gammu's tables, a long message whose doubt a report settles ends as `incomplete`."""
    return message.outcome.error_code in ("in_doubt", "incomplete")


def _got_no_verdict(message):
    return _is_in_doubt(message) and any(each.error_code == "in_doubt"
                                         for each in message.rounds()[-1][-1:])


def _interruptions_that_fit(record, message):
    """It was the modem's latest part when the fault came, or its next part never got there."""
    if not _is_in_doubt(message):
        return
    modem, tries = message.outcome.modem, message.rounds()[-1]
    last = tries[-1] if tries else None
    parts_remain = len({each.part for each in tries if not each.error_code}) < message.parts
    since = last.at if last else message.due_at
    for each in record.interruptions[modem]:
        if each.orderly or each.ended + CLOCK_SLACK < since or each.began > since + DEADLINE + NEAR:
            continue
        in_flight = last and last.modem == modem and each.began <= last.at + NEAR \
            and record.submits_between(modem, last.at, each.began) < record.windows.get(modem, 1)
        if in_flight or parts_remain and _shortly_before(each.began, message):
            yield each


def _unmatched(doubts):
    """Gives each interruption to at most one row, so that as many rows as possible have one."""
    owners = {}

    def place(number, tried):
        for each in doubts[number]:
            if each not in tried:
                tried.add(each)
                if each not in owners or place(owners[each], tried):
                    owners[each] = number
                    return True
        return False

    return [number for number in doubts if not place(number, set())]

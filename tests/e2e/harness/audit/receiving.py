"""Each incoming message is in one inbox, once and whole; an opt-out stops that customer only."""
from collections import defaultdict

from .record import DEADLINE, LEFT, NEAR


def findings(record):
    rows = defaultdict(list)
    for name, customer in record.customers.items():
        for row in customer.inbox:
            rows[row["sender"], row["body"]].append((name, row))
    phones = record.by_phone()
    opt_outs = defaultdict(set)
    for each in record.incoming:
        rightful = _rightful_customers(record, each, phones[each.sender])
        found = rows.pop((each.sender, each.body), [])
        if each.opts_out:
            opt_outs[each.sender] = {name for name, _ in found} or rightful
        for finding in _judge(record, each, rightful, found):
            yield f"{each.body[:20]!r} from {each.sender} to {each.modem}: {finding}"
    for sender, body in rows:
        yield f"an inbox has {body[:20]!r} from {sender}, which nobody sent"
    for name, customer in record.customers.items():
        for number in customer.blocked:
            if name not in opt_outs[number]:
                yield f"{number} is on the blocklist of {name}, without opting out there"


def _rightful_customers(record, incoming, messages):
    """The last that wrote to the phone through that SIM. A try in doubt leaves a choice.

    So do tries with one time, as a centre gives to all the parts that it reads together.
    """
    tries = sorted(((each.at, message.outcome.status in LEFT and not each.error_code,
                     message.customer) for message in messages for each in message.tries
                    if each.modem == incoming.modem and each.at < incoming.at + NEAR))
    rightful = {record.inboxes[incoming.modem]}
    before = None
    for at, certain, customer in tries:
        decides = certain and before != at < incoming.at
        rightful = {customer} if decides else rightful | {customer}
        before = at if decides else before
    return rightful | {message.customer for message in messages
                       if (message.outcome.status, message.outcome.modem)
                       == ("unknown", incoming.modem)}


def _judge(record, incoming, rightful, found):
    if not found and incoming.vanished:
        record.figures["incoming messages that a restore took"] += 1
    elif len(found) != 1:
        yield f"it is in the inboxes {len(found)} times"
    for name, row in found:
        if name not in rightful:
            yield f"it went to {name}"
        elif name != record.inboxes[incoming.modem]:
            record.figures["replies that followed their customer"] += 1
        if not row["complete"] or row["modem"] != incoming.modem:
            yield "it is marked incomplete, or names another modem"
        late = row["received_at"].timestamp() - record.epoch - incoming.at
        if not -NEAR <= late <= DEADLINE:
            yield f"its received_at is {late:+.0f} s off"
        if incoming.opts_out and incoming.sender not in record.customers[name].blocked \
                and not incoming.vanished:
            yield f"it is not on the blocklist of {name}"


def opt_out_findings(record):
    opted_out = {(name, each.sender): each.at for each in record.incoming if each.opts_out
                 for name, customer in record.customers.items() if each.sender in customer.blocked}
    for number, message in enumerate(record.messages):
        at = opted_out.get((message.customer, message.recipient))
        if at is not None and message.tries and message.tries[0].at > at + NEAR:
            yield number, "it went to a phone that had opted out"

"""What the customers' applications queue, and what the phones answer."""
import random
import time

from ..audit.record import Incoming, Message
from ..simulator import ALL
from .links import BARRED

PHONES = 5000
BARRED_PREFIX = "+1557"
INCOMING_EVERY = 10
# While the queue is empty, this many rows come at each interval, so that faults meet some work.
TRICKLE, TRICKLE_SECONDS = 8, 0.2
WATCH_SECONDS = 1


def _text(number, dice):
    """A text whose every part holds "<NUMBER>", and how many parts it has."""
    wide = dice.random() < 0.2
    parts = dice.choices([1, 2, 3, 5], [85, 9, 5, 1])[0]
    length = (parts - 1) * (67 if wide else 153) + dice.randint(30, 60)
    return (f"<{number}>{'ж' if wide else ' '}" * length)[:length], parts


class Application:
    """One customer. While it is `away`, its tables are being restored."""

    def __init__(self, name, outbox):
        self.name, self.outbox, self.database = name, outbox, outbox.database
        self.rows = {}  # {id: Message}
        self.away = False

    def latest(self, count):
        """The messages of the newest rows."""
        newest = max(self.rows, default=0)
        return [self.rows[id] for id in range(newest - count + 1, newest + 1) if id in self.rows]


class Traffic:
    def __init__(self, record, applications, simulator, links, options):
        self._record, self._applications, self._simulator = record, applications, simulator
        self._timed = options.layout == "native"
        self._dice = random.Random(f"messages {options.seed}")
        self._links = {link.number: link for link in links}
        self._modems = len(simulator.devices) + len(links)
        self._opted_out = []
        self._queued_at = self._watched_at = 0
        simulator.fail(21, ALL, prefix=BARRED_PREFIX)
        for link in links:
            link.fail(BARRED, ALL, prefix=BARRED_PREFIX)

    def _recipient(self):
        """Some phones hear from both customers, and some are written to after they opted out."""
        draw, recent = self._dice.random(), self._record.messages[-100:]
        if draw < 0.01 and self._opted_out:
            return self._dice.choice(self._opted_out)
        if draw < 0.15 and recent and not (earlier := self._dice.choice(recent)).barred:
            return earlier.recipient
        return f"+1555{self._dice.randrange(PHONES):07}"

    def _compose(self, application, barred):
        now, dice, messages = time.monotonic(), self._dice, self._record.messages
        recipient = f"{BARRED_PREFIX}{len(messages):07}" if barred else self._recipient()
        message = Message(recipient, *_text(len(messages), dice), application.name, now,
                          barred=barred)
        if self._timed and not barred and (draw := dice.random()) < 0.06:
            message.send_at = now + dice.uniform(0, 3) if draw < 0.02 else None
            message.expires_at = now + dice.choice([-100, 0.2, 600, 600])
        messages.append(message)
        return message

    def _add(self, application, messages):
        epoch = self._record.epoch
        ids = application.outbox.add([
            (each.recipient, each.body, each.send_at and each.send_at + epoch,
             each.expires_at and each.expires_at + epoch) for each in messages])
        for id, message in zip(ids, messages):
            message.row = id
            application.rows[id] = message
        self._queued_at = time.monotonic()

    def queue(self, count):
        present = [each for each in self._applications if not each.away]
        owners = self._dice.choices(present, k=count) if present else []
        fresh = [self._compose(owner, False) for owner in owners]
        for application in set(owners):
            self._add(application, [each for each in fresh if each.customer == application.name])

    def queue_barred(self, application, count):
        self._add(application, messages := [self._compose(application, True) for _ in range(count)])
        return messages

    def _receive(self):
        """Mostly an answer to a recent message, through the SIM that sent it."""
        record, dice = self._record, self._dice
        asked = record.messages[max(record.reached - dice.randrange(100), 0)]
        sender, modem = f"+1556{dice.randrange(PHONES):07}", dice.randrange(self._modems)
        if asked.tries and not asked.barred and dice.random() < 0.8:
            sender, modem = asked.recipient, int(asked.tries[-1].modem[1:])
        body, parts = _text(len(record.incoming), dice)
        if dice.random() < 0.03 and sender not in self._opted_out:
            body, parts = "STOP", 1
            self._opted_out.append(sender)
        record.incoming.append(Incoming(sender, body, f"m{modem}", time.monotonic()))
        order = dice.sample(range(1, parts + 1), parts)
        if modem in self._links:
            self._links[modem].receive(body, sender, order=order)
        else:
            self._simulator.receive(body, sender, modem, order=order)

    def go_on(self):
        record = self._record
        while len(record.incoming) < record.reached // INCOMING_EVERY:
            self._receive()
        if time.monotonic() > self._queued_at + TRICKLE_SECONDS \
                and len(record.messages) - record.reached < 10 * TRICKLE:
            self.queue(TRICKLE)

    def watch(self, now=False):
        """Notes when each failure or doubt shows, so that its cause can be sought near that."""
        if not now and time.monotonic() < self._watched_at + WATCH_SECONDS:
            return
        for application in [each for each in self._applications if not each.away]:
            setbacks = application.outbox.setbacks()
            self._watched_at = time.monotonic()
            for id, setback in setbacks.items():
                message = application.rows[id]
                # A stale save or a restore has a refused row tried again, and it fails anew.
                seen = message.setbacks.get(setback)
                if seen is None or message.tries and message.tries[-1].at > seen:
                    message.setbacks[setback] = self._watched_at

    def read_tables(self):
        self.watch(now=True)
        for application in self._applications:
            for id, outcome in application.outbox.outcomes().items():
                application.rows[id].outcome = outcome
            customer = self._record.customers[application.name]
            customer.inbox = application.outbox.inbox()
            customer.blocked = application.outbox.blocked()

"""Times the same work on a usual installation and on one ten times as large, on each engine."""
import os
import random
import time
from collections import defaultdict
from contextlib import contextmanager
from functools import cache

from bench_backlog import THOUSAND, fill, finished, scheduled
from frame import rig, scaled, smsbridge_on
from harness import wait_until
from harness.servers import ENGINES as ALL_ENGINES
from phone_search import index_history

ENGINES = os.environ.get("ENGINES", "").split() or ALL_ENGINES
NOISE_MS = 3
FLAT, TENFOLD = 2, 15  # the goals: how many times as long the large one may take

THOUSANDS, MODEMS, TOKENS = scaled(20, least=10), 2, 20
SIZES = (f"{THOUSANDS * 1000:,} outbox rows, a tenth of that each queued, unknown, received and "
         f"blocked, {MODEMS} modems and {TOKENS} tokens")

NAMES = ["Zoë Müller", "O'Brien, Pat", "王小明", "Иван Петров", "محمد علي", "Nguyễn Thị Hà", "Ελένη"]
SENTENCES = ["Your parcel is at locker {}.", "Rechnung über {} € ist fällig; danke!",
             "您的验证码是{}，请勿泄露。", "Заказ №{} готов к выдаче.", "رمز التحقق هو {}",
             'Reply "STOP {}" to leave.\nThanks 🙂', "आपका कोड {} है।", "[{}] 5% off at ~Joe's"]
NUMBERS = ["+1555{:07}", "+44 770 {:07}", "1380{:07}", "(030) {:07}", "0049-171-{:07}"]


@cache
def people(count):
    """(number, name, text), as varied as real ones, and the same in each run."""
    chance = random.Random(count)
    return [(chance.choice(NUMBERS).format(chance.randrange(10**7)), chance.choice(NAMES),
             " ".join(sentence.format(chance.randrange(10**6))
                      for sentence in chance.sample(SENTENCES, chance.choice((1, 1, 2, 5)))))
            for _ in range(count)]


def fill_usage(database, size):
    """
    A year of days, each with two accounts, five campaigns and `2 * size` SIMs. It ends a month from
    now, so that a limit meets a whole month on any date.
    """
    day = {"sqlite": "date('now', (31 - x.n) || ' days')",
           "mysql": "CURRENT_DATE + INTERVAL 31 - x.n DAY",
           "postgres": "CAST(CURRENT_DATE + 31 - x.n AS text)"}[database.engine]
    database.execute(
        "INSERT INTO sms_usage (run, line, revision, outbox, node, day, account, campaign, modem, "
        "sim, parts, sent, delivered, undelivered, failed, expired, unknown) "
        f"SELECT 'old', (x.n * 1000 + y.n) * 1000 + z.n, 1, 'sms_outbox', 'old', {day}, "
        "CASE y.n WHEN 0 THEN 'token:till' ELSE 'token:shop0' END, y.n, "
        f"z.n, z.n, 100, 1, 80, 1, 1, 0, 0 FROM {THOUSAND} x, "
        f"(SELECT n FROM {THOUSAND} a WHERE n < 5) y, "
        f"(SELECT n FROM {THOUSAND} b WHERE n < {2 * size}) z WHERE x.n < 365")


@contextmanager
def installation(engine, size):
    """Gives (gateway, database, simulator). Message 1 really left; the queue is for tomorrow."""
    with rig(smsbridge_on, engine, modems=MODEMS * size) as (sender, simulator):
        gateway, database = sender.gateway, sender.database
        tenth = THOUSANDS * size // 10
        gateway.command("send", "--wait", "+155555501234", "Hello")  # As long as the rest.
        gateway.stop()
        fill(database, tenth, status="'unknown'")
        database.execute("INSERT INTO sms_inbox (sender, body, modem) "
                         "SELECT recipient, body, 'm0' FROM sms_outbox")
        database.execute("INSERT INTO sms_blocklist (number) "
                         "SELECT recipient FROM sms_outbox WHERE id > 1")
        scheduled(database, tenth)
        finished(database, 8 * tenth)
        fill_usage(database, size)
        index_history(database, 0)
        for number in range(TOKENS * size):
            gateway.command("token", "add", f"shop{number}")
        gateway.set("modem m0", credit_ussd="*100#", credit_pattern=r"is (\S+)",
                    credit_low=1).start()
        wait_until(lambda: not database.value("SELECT max(unkeyed) FROM sms_blocklist"),
                   "the blocklist's keys")
        yield gateway, database, simulator


def milliseconds(work, *arguments, **options):
    began = time.monotonic()
    work(*arguments, **options)
    return (time.monotonic() - began) * 1e3


def _row(what, goal, pairs, verdict):
    print(f"| {what:<52} | {goal:>4} |" + "".join(f" {pair:>15} |" for pair in pairs),
          f"{verdict:<6} |")


def _pair(small, large):
    return ", ".join(f"{ms:,.0f}" if ms >= 10 else f"{ms:.1f}" for ms in (small, large))


class Timings:
    """The best time of each piece of work, by engine and size."""

    def __init__(self):
        self.best = defaultdict(lambda: defaultdict(lambda: float("inf")))
        self.began = time.monotonic()

    def add(self, engine, size, timings):
        for what, goal, taken in timings:
            times = self.best[what, goal]
            times[engine, size] = min(times[engine, size], taken)

    def show(self, title):
        print(f"\n{title}.\nThe goal is on the ratio of the two, with {NOISE_MS} ms allowed for "
              "noise.\n")
        _row("", "goal", ENGINES, "")
        _row("---", "---", ["---"] * len(ENGINES), "---")
        quick = [key for key, times in self.best.items() if max(times.values()) < NOISE_MS]
        for (what, goal), times in self.best.items():
            pairs = [(times[engine, 1], times[engine, 10]) for engine in ENGINES]
            met = all(large <= goal * small + NOISE_MS for small, large in pairs)
            if (what, goal) not in quick:
                _row(what, goal, [_pair(*pair) for pair in pairs], "met" if met else "MISSED")
        if quick:
            print(f"\nThe other {len(quick)} take under {NOISE_MS} ms at both sizes.")
        self._summarize()

    def _summarize(self):
        pairs = {f"{what} on {engine}": (times[engine, 1], times[engine, 10])
                 for (what, _), times in self.best.items() for engine in ENGINES}
        slowest = max(pairs, key=lambda name: pairs[name][1])
        grown = [f"{name} ({_pair(small, large)} ms)" for name, (small, large) in pairs.items()
                 if large > TENFOLD * small + NOISE_MS]
        print(f"\n{len(pairs)} timings at two sizes, in {time.monotonic() - self.began:.0f} s.\n"
              f"The slowest: {slowest} ({_pair(*pairs[slowest])} ms).\n"
              f"Grew over {TENFOLD} times: {'; '.join(grown) or 'none'}.")


def compare(title, tour, rounds=3):
    """`tour(gateway, database, simulator, size)` yields (what, goal, milliseconds)."""
    timings = Timings()
    for engine in ENGINES:
        for size in (1, 10):
            with installation(engine, size) as (gateway, *others):
                for _ in range(rounds):
                    timings.add(engine, size, tour(gateway.wait_modems(), *others, size))
    timings.show(f"{title}: ms with {SIZES}, and with ten times all that. "
                 + (f"The best of {rounds}" if rounds > 1 else "Each was timed once"))

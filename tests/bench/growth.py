"""Times the same work on a usual installation and on one ten times as large, on each engine."""
import random
import time
from collections import defaultdict
from contextlib import contextmanager
from functools import cache

from bench_backlog import fill, finished, scheduled
from frame import rig, scaled, smsbridge_on
from harness import wait_until
from harness.servers import ENGINES

ROUNDS = 3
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


@contextmanager
def installation(engine, size):
    """Gives (gateway, database). Message 1 was really sent, and the queue is for tomorrow."""
    with rig(smsbridge_on, engine, modems=MODEMS * size) as (sender, _):
        gateway, database = sender.gateway, sender.database
        tenth = THOUSANDS * size // 10
        gateway.command("send", "--wait", "+15555550123", "Hello")
        gateway.stop()
        fill(database, tenth, status="'unknown'")
        database.execute("INSERT INTO sms_inbox (sender, body, modem) "
                         "SELECT recipient, body, 'm0' FROM sms_outbox")
        database.execute("INSERT INTO sms_blocklist (number) "
                         "SELECT recipient FROM sms_outbox WHERE id > 1")
        scheduled(database, tenth)
        finished(database, 8 * tenth)
        for number in range(TOKENS * size):
            gateway.command("token", "add", f"shop{number}")
        gateway.set("modem m0", credit_ussd="*100#", credit_pattern=r"is (\S+)",
                    credit_low=1).start()
        wait_until(lambda: not database.value("SELECT max(unkeyed) FROM sms_blocklist"),
                   "the blocklist's keys")
        yield gateway, database


def milliseconds(work, *arguments, **options):
    began = time.monotonic()
    work(*arguments, **options)
    return (time.monotonic() - began) * 1e3


def _row(*cells):
    print("| {:<46} | {:>4} | {:>15} | {:>15} | {:>15} | {:<6} |".format(*cells), flush=True)


def _pair(small, large):
    return ", ".join(f"{ms:,.0f}" if ms >= 10 else f"{ms:.1f}" for ms in (small, large))


def compare(title, tour):
    """`tour(gateway, database, size)` yields (what, goal, milliseconds). Prints a table."""
    best = defaultdict(lambda: defaultdict(lambda: float("inf")))
    for engine in ENGINES:
        for size in (1, 10):
            with installation(engine, size) as (gateway, database):
                for _ in range(ROUNDS):
                    for what, goal, taken in tour(gateway.wait_modems(), database, size):
                        times = best[what, goal]
                        times[engine, size] = min(times[engine, size], taken)
    print(f"\n{title}: ms with {SIZES}, and with ten times all that.\nThe best of {ROUNDS}. "
          f"The goal is on the ratio of the two, with {NOISE_MS} ms allowed for noise.\n")
    _row("", "goal", *ENGINES, "")
    _row(*["---"] * 6)
    quick = [key for key, times in best.items() if max(times.values()) < NOISE_MS]
    for (what, goal), times in best.items():
        pairs = [(times[engine, 1], times[engine, 10]) for engine in ENGINES]
        met = all(large <= goal * small + NOISE_MS for small, large in pairs)
        if (what, goal) not in quick:
            _row(what, goal, *(_pair(*pair) for pair in pairs), "met" if met else "MISSED")
    if quick:
        print(f"\nThe other {len(quick)} take under {NOISE_MS} ms at both sizes, on each engine.")

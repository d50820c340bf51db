"""The HTTP API in front of a large outbox."""
import json
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

from bench_backlog import fill, finished
from frame import heading, messages, percentile, report, rig, scaled, smsbridge_on
from growth import ENGINES, people
from harness.api import PASSWORD, Api, new_token, port_of
from phone_search import LEFT_TO_THE_SERVICE, index_history, measure_phone_search

POLL_SECONDS = 2
PAGES = {
    "overview": "overview",
    "messages": "messages",
    "queued messages": "messages?status=queued",
    "unknown messages": "messages?status=unknown",
    "a search that finds nothing": "messages?text=nowhere",
    "inbox": "inbox",
}


class Client(Api):
    def __init__(self, gateway, token=None):
        super().__init__(port_of(gateway), token or new_token(gateway, "--role", "admin"))

    def json(self, method, path, body=None, **query):
        """The answer, without the checks that ask() makes."""
        reply, content = self.exchange(method, f"{path}?{urlencode(query)}",
                                       body and json.dumps(body))
        assert reply.status < 300, f"{method} {path}: {content}"
        return json.loads(content)

    def time(self, method, path, body=None):
        """In milliseconds, without the checks that ask() makes."""
        body = body and json.dumps(body, ensure_ascii=False).encode()
        began = time.monotonic()
        reply, content = self.exchange(method, path, body)
        taken = time.monotonic() - began
        assert reply.status < 300, f"{method} {path}: {content}"
        return taken * 1e3

    def poll(self, path, count, pause):
        return [time.sleep(pause) or self.time("GET", path) for _ in range(count)]


def borrows(gateway):
    return gateway.status()["databases"][0]["pool"]["http_borrows"]


def pool_uses(gateway, client, path, consoles, rounds):
    """While that many consoles poll it, as the real one does."""
    def console(number):
        time.sleep(number * POLL_SECONDS / consoles)
        while time.monotonic() < end:
            client.time("GET", path)
            time.sleep(POLL_SECONDS)

    time.sleep(POLL_SECONDS)
    before, end = borrows(gateway), time.monotonic() + rounds * POLL_SECONDS
    with ThreadPoolExecutor(consoles) as pool:
        list(pool.map(console, range(consoles)))
    return borrows(gateway) - before


def measure_sharing(gateway):
    """The service shares the answers itself, so one engine shows it."""
    gateway.command("user", "add", "ann", input=PASSWORD)
    browser = Client(gateway).sign_in("ann")
    for name, path in (("queue counts", "overview"), ("list reads", "messages")):
        report(f"{name} in 4 polls of 20 consoles", pool_uses(gateway, browser, path, 20, 4), "",
               at_most=5)


def measure(engine, thousands):
    """Yields (what, milliseconds, goal)."""
    with rig(smsbridge_on, engine) as (sender, _):
        gateway, database = sender.gateway, sender.database
        gateway.command("pause")
        gateway.stop()
        fill(database, 1, status="'unknown'")
        finished(database, thousands - 51)
        if engine == "postgres":  # As in an old table, whose gaps new rows then fill, one a page.
            database.execute("VACUUM sms_outbox")
        fill(database, 50, status="'queued'")
        index_history(database, LEFT_TO_THE_SERVICE)
        client = Client(gateway.start())
        yield from measure_phone_search(client, database, thousands - 51)
        for name, path in PAGES.items():
            yield f"{name}, p95", percentile(client.poll(path, 40, 0.02), 95), 50
        if engine == "sqlite":
            measure_sharing(gateway)
        batch = [{"recipient": recipient, "body": body, "client_ref": recipient}
                 for recipient, body in messages(10_000)]
        yield "a batch of 10,000", client.time("POST", "messages/batch", {"messages": batch}), 1000
        sheet = "phone,name\n" + "".join(f'"{number}","{name}"\n'
                                         for number, name, _ in people(50_000))
        yield "an import of 50,000", client.time(
            "POST", "import", {"csv": sheet, "body": "Hello {name}", "campaign": "May"}), None


def main():
    thousands = scaled(5000, least=100)
    heading(f"The API, with {thousands * 1000:,} rows, of which 50,000 are queued")
    began, times, missed = time.monotonic(), {}, []
    for engine in ENGINES:
        for what, taken, goal in measure(engine, thousands):
            times[name := f"{engine}: {what}"] = taken
            report(name, taken, "ms", at_most=goal)
            missed += [name] * bool(goal and taken > goal)
    slowest = max(times, key=times.get)
    print(f"\n{len(times)} timings at one size, in {time.monotonic() - began:.0f} s.\n"
          f"The slowest: {slowest} ({times[slowest]:,.0f} ms).\n"
          f"Missed their goal: {'; '.join(missed) or 'none'}.")


if __name__ == "__main__":
    main()

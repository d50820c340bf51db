"""The HTTP API in front of a large outbox."""
import json
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

from bench_backlog import fill, finished
from frame import heading, messages, percentile, report, rig, scaled, smsbridge_on
from harness.api import PASSWORD, Api, new_token, port_of
from harness.servers import ENGINES
from phone_search import index_history, measure_phone_search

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


def measure(engine, thousands):
    with rig(smsbridge_on, engine) as (sender, _):
        gateway, database = sender.gateway, sender.database
        gateway.command("pause")
        gateway.stop()
        fill(database, 1, status="'unknown'")
        finished(database, thousands - 51)
        if engine == "postgres":  # As in an old table, whose gaps new rows then fill, one a page.
            database.execute("VACUUM sms_outbox")
        fill(database, 50, status="'queued'")
        index_history(database)
        client = Client(gateway.start())
        measure_phone_search(client, database, thousands - 51)
        time.sleep(scaled(10))  # The server is still writing those rows out.
        for name, path in PAGES.items():
            report(f"{engine}: {name}, p95",
                   percentile(client.poll(path, scaled(100, least=20), 0.02), 95), "ms", at_most=50)
        gateway.command("user", "add", "ann", input=PASSWORD)
        browser = Client(gateway).sign_in("ann")
        for name, path in (("queue counts", "overview"), ("list reads", "messages")):
            one, twenty = (pool_uses(gateway, browser, path, count, scaled(15, least=3))
                           for count in (1, 20))
            report(f"{engine}: {name} for 20 consoles", twenty, "", ("for one", one), at_most=1.1)
        batch = [{"recipient": recipient, "body": body, "client_ref": recipient}
                 for recipient, body in messages(10_000)]
        report(f"{engine}: a batch of 10,000",
               client.time("POST", "messages/batch", {"messages": batch}), "ms", at_most=1000)
        sheet = "phone,name\n" + "".join(f"+1555{n:07},Name {n}\n" for n in range(50_000))
        report(f"{engine}: an import of 50,000",
               client.time("POST", "import", {"csv": sheet, "body": "Hello {name}"}), "ms")


def main():
    thousands = scaled(5000, least=100)
    heading(f"The API, with {thousands * 1000:,} rows, of which 50,000 are queued")
    for engine in ENGINES:
        measure(engine, thousands)


if __name__ == "__main__":
    main()

"""Each route of the HTTP server, at a usual size and at ten times that."""
import csv
import io
import re
import uuid
from itertools import chain

from bench_api import Client
from frame import scaled
from growth import FLAT, TENFOLD, compare, people
from harness import ROOT
from harness.api import PASSWORD

SOURCE = "".join(path.read_text() for path in sorted((ROOT / "src/http").rglob("*.c")))
ROUTES = [(method, path[1:] if under_api else path) for method, under_api, path in
          re.findall(r'\{ "([A-Z]+)", (API )?"(.*?)"', SOURCE)]
MANY = scaled(1000, least=100)

timed = set()


def route_of(method, path):
    """The one that says most of the path, as the console's takes any name."""
    return max((route for route in ROUTES if route[0] == method and
                re.fullmatch(re.sub(r"\*+", "[^/]+", route[1]), path.partition("?")[0])),
               key=lambda route: len(route[1]))


def node():
    for path in ("/healthz", "/", "/login", "/shell.js", "/pages/messages.js", "/components/ui.js",
                 "/i18n/index.js", "openapi.json", "modems/m0/dialogue"):
        yield FLAT, f"GET {path}"
    for path in ("/metrics", "status", "overview"):
        yield TENFOLD, f"GET {path}"
    yield FLAT, "POST modems/m0/ussd", {"code": "*100#"}
    yield FLAT, "DELETE modems/m0/ussd"
    yield FLAT, "POST modems/m0/credit"
    yield FLAT, "POST modems/m0/free-store"
    yield TENFOLD, "POST reload"
    for path in ("modems/m0/pause", "modems/m0/resume", "pause", "modems/m1/reset"):
        yield FLAT, f"POST {path}"


def settings(client):
    yield TENFOLD, "GET settings"
    yield FLAT, "GET /i18n/settings/modem.js"
    yield FLAT, "POST scan", {"ports": ["usb:ffff:ffff"]}
    for path, body in [("database/test", {"name": "main", "values": {}}),
                       ("group", {"name": "timed", "add": True, "values": {"modems": "m0"}}),
                       ("group/remove", {"name": "timed"})]:
        version = client.get("settings")["version"]
        yield TENFOLD, f"POST settings/{path}", {"version": version, **body}


def accounts(client):
    for path in ("sign-in", "users", "log", "audit-log", "insert-example"):
        yield FLAT, f"GET {path}"
    yield TENFOLD, "GET tokens"
    yield TENFOLD, "GET support-bundle"
    yield FLAT, "POST setup-link"
    secret = client.post("setup-link")["url"].partition("#setup-")[2]
    yield FLAT, "POST setup", {"secret": secret, "name": "ann", "password": PASSWORD}
    yield FLAT, "POST users", {"name": "bob", "password": PASSWORD, "role": "sender"}
    yield FLAT, "POST users/bob/password", {"password": PASSWORD}
    yield FLAT, "POST tokens", {"name": "bob", "role": "sender"}
    for path in ("users/bob", "tokens/bob"):
        yield FLAT, f"POST {path}", {"role": "watcher"}
        yield FLAT, f"DELETE {path}"


def reading():
    for path in ("messages/1", "messages/1/attempts", "messages", "messages?limit=500",
                 "messages?client_ref=none", "messages?text=nowhere", "inbox", "blocklist"):
        yield FLAT, f"GET {path}"
    # The first two sort the keys of that status. The others reach their end at the usual size.
    for path in ("messages?status=queued", "messages?status=unknown", "inbox?text=nowhere",
                 "blocklist?number=555"):
        yield TENFOLD, f"GET {path}"
    for path in ("messages.csv", "messages.csv?status=queued", "messages.csv?status=unknown",
                 "inbox.csv", "blocklist.csv", "messages.xlsx?status=unknown",
                 "inbox.xlsx?text=none", "blocklist.xlsx?number=5550000"):
        yield TENFOLD, f"GET export/{path}"


def usage(gateway):
    gateway.command("token", "limit", "shop0", "--limit-per-month", "1000")
    year = "from=2000-01-01"
    for path in ("usage", "usage?by=day", f"usage?by=month&{year}", f"usage?campaign=1&{year}",
                 "export/usage.csv", "export/usage.xlsx", "usage/limits"):
        yield TENFOLD, f"GET {path}"


def queueing(count, ref):
    rows = people(5 * count)
    yield FLAT, "POST messages", {"recipient": "+15555550123", "body": "Grüße 🙂"}
    yield TENFOLD, "POST count", {"body": " ".join(text for _, _, text in rows[:count // 100])}
    alerts = [{"labels": {"instance": name, "sms_to": "+15555550123,+15555550124"},
               "annotations": {"summary": text, "run": ref}} for _, name, text in rows[:count]]
    yield TENFOLD, f"POST alertmanager ({MANY:,} alerts)", {"alerts": alerts}
    yield FLAT, "POST notify?to=15555550123", {"message": "The disk is full"}
    batch = [{"recipient": number, "body": text, "client_ref": f"{ref}-{place}"}
             for place, (number, _, text) in enumerate(rows[:count])]
    for note in (f"{MANY:,} messages", "the same again"):
        yield TENFOLD, f"POST messages/batch ({note})", {"messages": batch}
    sheet = io.StringIO()
    csv.writer(sheet, delimiter=";").writerows([("Mobile No.", "姓名", "Note"), *rows])
    for path in ("import/preview", "import/skipped", "import"):
        yield (TENFOLD, f"POST {path} ({5 * MANY:,} rows)",
               {"csv": sheet.getvalue(), "body": "{姓名}: {note}", "client_ref": ref,
                "campaign": ref})


def campaigns(name):
    """Of the import in queueing()."""
    yield TENFOLD, "GET campaigns"
    yield TENFOLD, f"GET campaigns/{name}"
    for action in ("pause", "resume", "cancel"):
        yield TENFOLD, f"POST campaigns/{name}/{action}"


def newest_ids(database, status, count):
    return [row["id"] for row in database.query(
        f"SELECT id FROM sms_outbox WHERE status = '{status}' ORDER BY id DESC LIMIT {count}")]


def dismissing(database, count):
    one, *more = newest_ids(database, "unknown", count + 1)
    yield FLAT, f"POST messages/{one}/dismiss"
    yield TENFOLD, f"POST messages/dismiss ({MANY // 10:,} ids)", {"ids": more}


def changing(database, count, campaign):
    """Works on the rows of queueing(), and takes them away before the pause ends."""
    ids = newest_ids(database, "queued", count)
    yield TENFOLD, f"POST messages/count ({MANY:,} ids)", {"action": "cancel", "ids": ids}
    for action in ("cancel", "resend"):
        yield TENFOLD, f"POST messages/{action} ({MANY:,} ids)", {"ids": ids}
    yield (TENFOLD, "POST messages/cancel (a filter)",
           {"filter": {"status": "queued", "recipient": "+1555"}})
    yield from campaigns(campaign)
    database.execute("DELETE FROM sms_outbox WHERE status = 'queued' AND send_at IS NULL")
    for action in ("resend", "cancel"):
        yield FLAT, f"POST messages/1/{action}"
    yield FLAT, "POST blocklist", {"number": "+15555550199"}
    yield FLAT, "DELETE blocklist?number=%2B15555550199"
    yield FLAT, "POST resume"


def timings(client, requests):
    """Each request is a goal, "METHOD PATH (a note)" and perhaps a body."""
    for goal, what, *body in requests:
        method, path = what.split()[:2]
        route = route_of(method, path)
        timed.add(route)
        # These names differ from round to round.
        varies = re.match(r"campaigns/|messages/\d+/dismiss", path)
        yield " ".join(route) if varies else what, goal, client.time(method, path, *body)


def tour(gateway, database, _simulator, size):
    client, count, ref = Client(gateway), MANY * size, uuid.uuid4().hex
    client.get("overview")  # After a quiet time, the first to ask waits for the queue's count.
    yield from timings(client, chain(node(), settings(client), reading(), usage(gateway),
                                     queueing(count, ref), dismissing(database, count // 10),
                                     changing(database, count, ref)))
    yield from timings(client, accounts(client))
    yield from timings(client, [(FLAT, "POST session", {"name": "ann", "password": PASSWORD})])
    yield from timings(client.sign_in("ann"), [(FLAT, "GET session"), (FLAT, "DELETE session")])
    change = {"password": PASSWORD, "new_password": PASSWORD}
    yield from timings(client.sign_in("ann"), [(FLAT, "POST session/password", change)])
    gateway.command("user", "remove", "ann")


def main():
    compare("Each route", tour, rounds=2)
    untimed = {route for route in set(ROUTES) - timed if "sendsms" not in route[1]}
    assert not untimed, f"not timed here, nor in bench_http.py: {untimed}"


if __name__ == "__main__":
    main()

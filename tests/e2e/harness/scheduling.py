"""What the tests of scheduling share."""
import time

TO = "+15555550123"
OTHER = "+15555550199"


def long_text(parts, letter="x"):
    return letter * (153 * parts - 10)


def texts(simulator, modem=None):
    return [part["text"] for part in simulator.air(modem)]


def outcome(database, id, *statuses):
    """Waits for one of `statuses`, and returns the row's error code."""
    return database.wait_status(id, *statuses)["error_code"]


def send(database, recipient=TO, body="hello", **columns):
    """Returns the row once it is delivered. Rows that were due before it have been looked at."""
    return database.wait_status(database.insert(recipient, body, **columns), "delivered")


def wait_held(gateway, count):
    gateway.wait_status(lambda status: status["databases"][0]["held"] == count, f"{count} held")


def start_holding(gateway, database):
    """Starts a node whose one modem claims rows and sends none, until let_go()."""
    gateway.set("sending", look_ahead="20h").set("service", node_timeout="1d")
    gateway.set_modems(min_gap="10m").start()
    send(database, "+15555550000", "first")


def let_go(gateway):
    gateway.set_modems(min_gap=None).command("reload")


def set_local_time(gateway, hour, minute=0, second=0):
    """Gives the node a time zone in which it is that time now. Returns the weekday there."""
    now = int(time.time())
    ahead = hour * 3600 + minute * 60 + second - now % 86400
    size = time.strftime("%H:%M:%S", time.gmtime(abs(ahead)))
    gateway.environment["TZ"] = f"LOCAL{'-' if ahead > 0 else '+'}{size}"
    return time.gmtime(now).tm_wday

"""Each command, at a usual size and at ten times that. Only simulated ports are opened."""
import re
import shutil

from frame import Simulator, scratch
from growth import FLAT, MODEMS, TENFOLD, compare, milliseconds
from harness.api import PASSWORD, new_token, port_of
from harness.gateway import Gateway, smsbridge

PHONE = "+15555550123"

timed = set()


def beside_the_service(gateway, size):
    text = "Заказ готов к выдаче, спасибо! " * 4 * size
    token, url = gateway.folder / "token", f"http://127.0.0.1:{port_of(gateway)}"
    token.write_text(new_token(gateway))
    for what in ("config", "check", "status", "reload", "support"):
        yield TENFOLD, what
    for what in ("check --deep", "migrate", "migrate --print", "pause", "resume", "ussd m0 *100#"):
        yield FLAT, what
    yield FLAT, "setup"
    yield FLAT, "import", "/etc/gammu-smsdrc"
    yield FLAT, "send", PHONE, text
    yield FLAT, "send --campaign May", PHONE, text
    yield FLAT, "send --token-file", token, "--url", url, PHONE, text
    yield TENFOLD, "send --wait", PHONE, text
    for what in ("user add ann", "user password ann", "user list", "user remove ann",
                 "token add till", "token limit till --limit-per-day 9", "token remove till",
                 "free-store m0", "reset m1"):
        yield FLAT, what
    yield TENFOLD, "token list"
    yield TENFOLD, "backup", gateway.folder / "backup"


def on_a_new_machine(gateway, simulator):
    ports = simulator.folder / "modem*"
    yield TENFOLD, "scan", ports
    yield TENFOLD, "init", "--state-dir", gateway.state_dir, "--port", ports
    yield TENFOLD, "simulate", "--quit-at-eof", "--modems", len(simulator.devices), "--tcp"
    yield FLAT, "demo --once"


def timings(gateway, commands):
    """Each command is a goal, its first words and perhaps more arguments."""
    for goal, what, *more in commands:
        timed.add(what.split()[0])
        yield what, goal, milliseconds(gateway.command, *what.split(), *more,
                                       input=PASSWORD if what.startswith("user") else "")


def tour(gateway, _database, _simulator, size):
    yield "run, from SIGTERM to its end", TENFOLD, milliseconds(gateway.stop)
    yield "run, until all is ready", TENFOLD, milliseconds(lambda: gateway.start().wait_modems())
    timed.add("run")
    yield from timings(gateway, beside_the_service(gateway, size))
    with scratch() as folder, Simulator(modems=MODEMS * size) as simulator:
        new = Gateway(folder)
        yield from timings(new, [(TENFOLD, "restore", gateway.folder / "backup")])
        yield from timings(new, on_a_new_machine(new, simulator))
    shutil.rmtree(gateway.folder / "backup")


def main():
    compare("Each command", tour, rounds=2)
    commands = set(re.findall(r"^  ([a-z-]+) +[A-Z]", smsbridge("--help").stdout, re.MULTILINE))
    assert timed == commands, f"not timed: {commands - timed}"


if __name__ == "__main__":
    main()

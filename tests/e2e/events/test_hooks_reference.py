"""The same traffic for Debian's gammu-smsd and for us: what did the scripts see?"""
import pytest

from harness import PATIENCE, spawn
from harness.gammu_tables import LONG, PHONE, queue
from harness.hooks import Script
from harness.layouts import create_gammu, rows

pytestmark = pytest.mark.slow

CHINESE = "机房温度正常，请勿回复。" * 8
HOOKS = {"RunOnReceive": dict(events="received", reports=True),
         "RunOnSent": dict(events="status", statuses="sent"),
         "RunOnFailure": dict(events="status", statuses="failed"),
         "RunOnIncomingCall": dict(events="call")}


def seen(run):
    """Without what only we, or only Gammu's later releases, set."""
    return {name: value for name, value in run.variables.items()
            if name.startswith(("SMS_", "DECODED_", "PHONE_ID"))
            and value and not name.endswith(("TIMESTAMP", "DATETIME"))}


def receptions(script, database):
    """The order of receiving is free, so an id stands for its row's text. A report has no id."""
    texts = {str(row["ID"]): row["Text"] for row in rows(database, "inbox")}
    return sorted((([texts[id] for id in run.arguments],
                    seen(run) if run.arguments else run.variables["SMS_1_REFERENCE"])
                   for run in script.runs()), key=lambda each: each[0])


def test_scripts_see_what_gammu_shows_them(make_database, make_simulator, make_gateway, tmp_path):
    sides = [(make_database("sqlite"), make_simulator(),
              {name: Script(tmp_path / side / name) for name in HOOKS})
             for side in ("theirs", "ours")]
    (theirs, their_modem, their_scripts), (ours, our_modem, our_scripts) = sides
    for database, modem, _ in sides:
        create_gammu(database)
        for text in ("Short $HOME `id`", "Привет", LONG, CHINESE):
            modem.receive(text, sender=PHONE)
        modem.receive("Your code", sender="Bank", **{"class": 1})
        modem.receive(data="00CAFE", sender=PHONE)
    config = tmp_path / "smsdrc"
    config.write_text(
        f"[gammu]\ndevice = {their_modem.device}\nconnection = at\n[smsd]\nservice = sql\n"
        f"driver = sqlite3\ndbdir = {theirs.path.parent}\ndatabase = {theirs.path.name}\n"
        f"phoneid = My Phone\nlogfile = {config}.log\ncommtimeout = 0\nreceivefrequency = 1\n"
        "hangupcalls = 1\nmaxretries = 0\n"
        + "".join(f"{name} = {script.path}\n" for name, script in their_scripts.items()))
    gateway = make_gateway(ours, our_modem.devices).set("database main", layout="gammu")
    for name, settings in HOOKS.items():
        gateway.set(f"hook {name}", command=our_scripts[name].path, **settings)
    gateway.set("modem m0", phone_id="My Phone").start()
    reference = spawn(["gammu-smsd", "-c", config], env={"TZ": "UTC", "LC_ALL": "C.UTF-8"})
    try:
        for database, modem, scripts in sides:
            scripts["RunOnReceive"].wait(6)
            queue(database, "Hello", DeliveryReport="yes")
            scripts["RunOnSent"].wait()
            scripts["RunOnReceive"].wait(7)
            modem.call(PHONE)
            scripts["RunOnIncomingCall"].wait(timeout=3 * PATIENCE)  # Gammu is slow to hang up
            modem.fail(error=1, count=100)
            queue(database, "Refused")
            scripts["RunOnFailure"].wait()
    finally:
        reference.kill()
        reference.wait()

    assert receptions(our_scripts["RunOnReceive"], ours) \
        == receptions(their_scripts["RunOnReceive"], theirs)
    for name in ("RunOnSent", "RunOnIncomingCall", "RunOnFailure"):
        assert our_scripts[name].runs()[0].arguments == their_scripts[name].runs()[0].arguments
    assert seen(our_scripts["RunOnSent"].runs()[0]) == seen(their_scripts["RunOnSent"].runs()[0])

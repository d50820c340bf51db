"""Hooks: real scripts, run by the real service."""
import os
from pathlib import Path

import pytest

from harness import wait_until
from harness.hooks import Script, wait_no_problem, wait_problem
from harness.layouts import create_gammu, rows

pytestmark = pytest.mark.engines("sqlite")

PHONE = "+15555550123"
AWKWARD = "$(touch a) `touch b`; 'c' \"d\" | e & %PATH% -f\nGrüße 你好"


@pytest.fixture
def script(gateway, tmp_path):
    made = Script(tmp_path / "my hook")
    gateway.set("hook app", command=made.path, events="received")
    return made


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.engines("sqlite", "postgres", "mysql")
def test_a_message_reaches_the_script_as_it_is(gateway, database, simulator, script):
    gateway.set("hook app", argument="two words").start()
    for text in (AWKWARD, "second"):
        simulator.receive(text, sender=PHONE)
    runs = script.wait(2)
    assert [run.arguments for run in runs] \
        == [["two words", str(row["id"])] for row in database.inbox()]
    assert runs[0].variables.items() >= dict(
        SMSBRIDGE_TYPE="received", SMSBRIDGE_BODY=AWKWARD, SMSBRIDGE_SENDER=PHONE,
        SMSBRIDGE_MODEM="m0", SMSBRIDGE_DATABASE="main", SMS_1_TEXT=AWKWARD).items()
    assert not {"a", "b"} & set(os.listdir(gateway.folder))


def test_it_inherits_no_secret_no_file_and_no_signal_mask(gateway, simulator, script):
    script.write('ls -l /proc/self/fd/ >"$HERE/files"; cat >"$HERE/input"; '
                 'exec grep ^Sig /proc/self/status >"$HERE/signals"')
    gateway.environment.update(DB_PASSWORD="hush", NOTIFY_SOCKET="/nowhere")
    gateway.wrapper = ["sh", "-c", 'exec "$@" 7</etc/passwd', "sh"]
    gateway.start()
    simulator.receive("one")
    [run] = script.wait()
    gateway.stop()
    assert {name for name in run.variables if not name.startswith(("SMS", "DECODED", "PHONE"))} \
        <= {"PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "TMPDIR"}
    files = [line.split()[8] for line in (script.folder / "files").read_text().splitlines()[1:]]
    assert files == ["0", "1", "2", "3"], "3 is the listing's own"
    masks = dict(line.split() for line in (script.folder / "signals").read_text().splitlines())
    assert int(masks["SigBlk:"], 16) == int(masks["SigIgn:"], 16) & 0x7fffffff == 0


@pytest.mark.slow
def test_statuses_calls_and_trouble(gateway, database, simulator, script, tmp_path):
    failures = Script(tmp_path / "failures")
    gateway.set("hook failures", command=failures.path, events="status, trouble",
                statuses="failed", troubles="modem_down")
    gateway.set("hook app", events="status, call").start().wait_modems()
    id = database.insert(PHONE, "hello", client_ref="order-1")
    assert [(run.arguments, run.variables["SMSBRIDGE_STATUS"], run.variables["SMSBRIDGE_BODY"])
            for run in script.wait(2)] \
        == [([str(id)], "sent", "hello"), ([str(id)], "delivered", "hello")]
    simulator.call(PHONE)
    assert script.wait(3)[2].arguments == [PHONE]
    bad = database.insert("nobody", "x")
    failures.wait()
    gateway.set("service", trouble_after="0s").command("reload")
    simulator.unplug()
    assert [run.arguments for run in failures.wait(2)] == [[str(bad)], ["INIT"]]


def test_reports_run_the_script_for_received_messages(gateway, database, simulator, script):
    gateway.set("hook app", reports=True).start()
    delivered = database.wait_status(database.insert(PHONE, "one"), "delivered")
    simulator.report_as(0x41)
    database.insert("nobody", "has no report")
    lost = database.wait_status(database.insert(PHONE, "two"), "undelivered")
    assert [(run.arguments, *(run.variables[f"SMS_1_{name}"]
                              for name in ("NUMBER", "TEXT", "SENT_ID")))
            for run in script.wait(2)] \
        == [([], PHONE, "Delivered", str(delivered["id"])), ([], PHONE, "Failed", str(lost["id"]))]


@pytest.mark.slow
def test_sent_is_told_once_however_late_the_hook_looks(gateway, database, simulator, script):
    script.write("exit 75")
    gateway.set("hook app", events="status").start()
    database.insert_many([(PHONE, f"text {n}") for n in range(3)])
    database.wait_all("delivered")
    wait_problem(gateway, "subscriber_failing")
    gateway.stop()
    before = len(script.runs())
    script.write("")
    simulator.hold_reports()
    gateway.start()
    database.insert(PHONE, "its report comes after a restart")
    script.wait(before + 7)
    gateway.restart().wait_modems()
    simulator.release_reports()
    assert [(*run.arguments, run.variables["SMSBRIDGE_STATUS"])
            for run in script.wait(before + 8)[before:]] \
        == [(id, status) for id in "1234" for status in ("sent", "delivered")]


def test_a_failing_script_is_a_problem_and_holds_up_nothing(gateway, simulator, script):
    script.write('echo "no such table" >&2; test "$SMSBRIDGE_BODY" = good || exit 3')
    gateway.set("hook app", attempts=2).start()
    simulator.receive("bad")
    simulator.receive("good")
    assert [run.variables["SMSBRIDGE_BODY"] for run in script.wait(3)] == ["bad", "bad", "good"]
    assert wait_problem(gateway, "events_lost").items() >= dict(
        subscriber="hook app", detail="it exits with status 3: no such table", count=1).items()
    script.write('echo "cannot take $SMSBRIDGE_BODY" >&2; exit 4')
    simulator.receive("code 471100")
    gateway.wait_log("error: .*exits with status 4")
    assert "471100" not in gateway.log() + str(gateway.status())
    gateway.set("hook other", command=script.path, events="call").command("reload")
    gateway.wait_status(lambda status: len(status["subscribers"]) == 2)
    assert wait_problem(gateway, "events_lost")["count"] == 2


@pytest.mark.slow
def test_events_wait_for_a_program_that_cannot_start(gateway, simulator, script):
    script.path.chmod(0o644)
    gateway.start()
    simulator.receive("hello")
    assert "Permission denied" in wait_problem(gateway, "subscriber_failing")["detail"]
    script.path.chmod(0o755)
    script.wait()
    wait_no_problem(gateway)


@pytest.mark.slow
def test_the_time_limit_ends_all_that_it_started(gateway, simulator, script):
    script.write('trap "" TERM; sleep 100 & echo $$ $! >"$HERE/ids"; yes >&2')
    gateway.set("hook app", timeout="1s").start()
    simulator.receive("hello")
    assert "timeout" in wait_problem(gateway, "events_lost")["detail"]
    ids = (script.folder / "ids").read_text().split()
    wait_until(lambda: not any(map(is_alive, ids)), "both to end")


@pytest.mark.parametrize("end", ["kill", "stop"])
@pytest.mark.slow_with(end=["stop"])
def test_a_run_that_is_cut_short_is_repeated(gateway, database, simulator, script, end):
    script.write('timeout 60 sh -c \'until test -e "$0"; do sleep 0.1; done\' "$HERE/go"')
    gateway.set("service", stop_timeout="1s").start()
    simulator.receive("hello")
    script.wait()
    database.wait_status(database.insert(PHONE, "not held up"), "delivered")
    getattr(gateway, end)()
    (script.folder / "go").touch()
    gateway.start()
    first, second = script.wait(2)
    assert (first.arguments, first.variables) == (second.arguments, second.variables)


@pytest.mark.slow
def test_a_reload_lets_a_run_finish(gateway, simulator, script):
    script.write('test $SMSBRIDGE_BODY = two || sleep 2; echo $SMSBRIDGE_BODY >>"$HERE/done"')
    gateway.start()
    simulator.receive("one")
    script.wait()
    gateway.command("reload")
    simulator.receive("two")
    script.wait(2)
    gateway.stop()
    assert (script.folder / "done").read_text().split() == ["one", "two"]


def test_after_a_reload_no_reply_waits_for_a_run(gateway, simulator, script):
    script.write('until test -e "$HERE/go"; do sleep 0.1; done')
    gateway.set("service", stop_timeout="1h").start()
    try:
        simulator.receive("one")
        script.wait()
        gateway.set("rule all", reply="Thanks").command("reload")
        simulator.receive("two", sender=PHONE)
        assert simulator.wait_for_air(1)[0]["text"] == "Thanks" and len(script.runs()) == 1
    finally:
        (script.folder / "go").touch()
    script.wait(2)


@pytest.mark.engines("sqlite", "postgres", "mysql")
@pytest.mark.parametrize("schema", [17, 18])
@pytest.mark.slow_with(engine=["postgres", "mysql"])
def test_gammus_inbox_ids_are_the_arguments(gateway, database, simulator, script, schema):
    create_gammu(database, schema)
    gateway.set("database main", layout="gammu").start()
    for day, text in enumerate(("same", "same", "long " * 40)):
        simulator.receive(text, sender=PHONE, sent_at=1700000000 + day * 86400)
    runs = script.wait(3)
    one, two, *parts = [str(row["ID"]) for row in rows(database, "inbox", '"ID"')]
    assert [run.arguments for run in runs] == [[one], [two], parts] and len(parts) == 2


@pytest.mark.engines("postgres")
def test_it_runs_only_after_the_commit(gateway, database, simulator, script):
    gateway.migrate()
    database.run_script("""
        CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
        CREATE CONSTRAINT TRIGGER hold AFTER INSERT ON sms_inbox DEFERRABLE INITIALLY DEFERRED
            FOR EACH ROW EXECUTE FUNCTION hold();
        SELECT pg_advisory_lock(1)""")
    gateway.start()
    simulator.receive("hello")
    wait_until(lambda: database.value("SELECT count(*) FROM pg_locks WHERE NOT granted "
                                      "AND locktype = 'advisory'"), "the commit to wait")
    gateway.kill()
    assert script.runs() == []
    database.value("SELECT pg_advisory_unlock(1)")
    gateway.start()
    [run], [row] = script.wait(), database.inbox()
    assert run.arguments == [str(row["id"])]


@pytest.mark.engines("postgres")
def test_an_account_that_may_not_read_the_inbox_still_receives(gateway, database, simulator,
                                                               script):
    gateway.migrate()
    database.run_script("REVOKE SELECT ON sms_inbox FROM CURRENT_USER")
    gateway.start()
    simulator.receive("hello")
    [run] = script.wait()
    assert (run.arguments, run.variables["SMSBRIDGE_BODY"]) == ([], "hello")


def test_mistakes_in_the_settings_are_named(gateway):
    for settings, word in [(dict(events="call"), "needs its command"),
                           (dict(command="/usr/bin/php daemon.php"), "argument = "),
                           (dict(command="php", statuses="sent"), "events = status"),
                           (dict(statuses=None, spool="old"), "no [spool old]"),
                           (dict(spool=None, events=None), "needs its events"),
                           (dict(events="status", reports=True), "includes them")]:
        assert word in gateway.set("hook app", **settings).command("config", expect=1).stderr

"""A file goes once, and only when it is whole."""
import fcntl
import os
import random
import shutil
import time

import pytest

from harness import wait_until
from harness.simulator import decode_air
from harness.spools import Folders, split_smstools

on_sqlite = pytest.mark.engines("sqlite")


@pytest.fixture
def folders(tmp_path, gateway):
    return Folders(tmp_path / "spool").serve(gateway, "smstools")


def sms(text, to="15555550101"):
    return f"To: {to}\n\n{text}"


def texts(simulator):
    return [message.text for message in decode_air(simulator.air())]


def problems(gateway, code):
    return gateway.wait_status(
        lambda status: any(each["code"] == code for each in status["attention"]))["problems"]


@on_sqlite
def test_half_written_files_wait(gateway, simulator, folders):
    def begin(path):
        file = open(path, "w")
        file.write(sms(f"{path.name} begun"))
        file.flush()
        return file

    gateway.set("spool old", settle_time="0s")
    (folders.outgoing / "old").write_text(sms("old"))
    writers = [begin(folders.outgoing / "early")]
    gateway.start()
    writers += [begin(folders.outgoing / "slow"), begin(folders.root / "moved")]
    (folders.root / "moved").rename(folders.outgoing / "moved")
    (folders.outgoing / "empty").touch()
    (folders.outgoing / "locked.LOCK").touch()
    folders.drop("locked", sms("locked"))
    folders.drop("flocked.LOCK", "")
    folders.drop("flocked", sms("flocked"))
    with open(folders.outgoing / "flocked") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        (folders.outgoing / "flocked.LOCK").unlink()
        folders.drop("whole", sms("whole"))
        folders.wait("sent", 2)
        assert sorted(texts(simulator)) == ["old", "whole"]
    for file in writers:
        file.write(", ended")
        file.close()
    (folders.outgoing / "empty").write_text(sms("filled"))
    (folders.outgoing / "locked.LOCK").unlink()
    folders.wait("sent", 8)
    assert sorted(texts(simulator)) == ["early begun, ended", "filled", "flocked", "locked",
                                        "moved begun, ended", "old", "slow begun, ended", "whole"]


@on_sqlite
def test_a_file_that_a_script_adds_to_waits_and_a_moved_one_does_not(gateway, simulator, folders):
    gateway.set("spool old", settle_time="1h").start()
    (folders.outgoing / "script").write_text(sms("one"))
    folders.drop("moved", sms("moved"))
    assert list(folders.wait("sent", 1)) == ["moved"]
    with open(folders.outgoing / "script", "a") as file:
        file.write(" two")
    gateway.set("spool old", settle_time=None).command("reload")
    folders.wait("sent", 2)
    assert texts(simulator) == ["moved", "one two"]


@on_sqlite
def test_the_same_file_again_is_a_new_message(gateway, simulator, folders):
    gateway.start().command("pause")
    for count in (1, 2, 3):
        folders.drop("same", sms("same"))
        wait_until(lambda: len(folders.taken()) == count, "the file to be taken")
    gateway.restart().command("resume")
    wait_until(lambda: not folders.taken(), "the files' outcomes")
    assert texts(simulator) == ["same"] * 3


@on_sqlite
def test_links_and_pipes_are_left_alone(gateway, simulator, folders):
    private = folders.root / "private"
    private.write_text(sms("private"))
    (folders.outgoing / "folder").mkdir()
    (folders.outgoing / "symbolic").symlink_to(private)
    os.link(private, folders.outgoing / "hard")
    os.mkfifo(folders.outgoing / "pipe")
    (folders.sent / "good").symlink_to(private)
    gateway.start()
    odd_name = os.fsdecode(b"caf\xe9 \n")
    folders.drop(odd_name, sms("odd"))
    folders.drop("n" * 255, sms("long name"))
    folders.drop("good", sms("good"))
    gateway.wait_status(lambda status: "leaves 3 file(s) unsent" in str(status["problems"]))
    wait_until(lambda: not (folders.sent / "good").is_symlink(), "the sent file")
    assert sorted(folders.wait("sent", 2)) == [odd_name, "good"]
    assert "n" * 255 in folders.wait("failed", 2)
    assert sorted(texts(simulator)) == ["good", "odd"]
    assert private.read_text() == sms("private")
    assert folders.names("outgoing") == ["folder", "hard", "pipe", "symbolic"]


@on_sqlite
def test_folders_that_come_late_or_are_replaced(gateway, simulator, folders):
    folders.outgoing.rmdir()
    folders.incoming.rmdir()
    gateway.start().wait_modems()
    simulator.receive("kept")
    assert "outgoing" in str(problems(gateway, "spool_failing"))
    assert "incoming" in str(problems(gateway, "subscriber_failing"))
    folders.incoming.mkdir()
    for count in (1, 2):
        folders.outgoing.mkdir()
        folders.drop(str(count), sms(count))
        folders.wait("sent", count)
        wait_until(lambda: not folders.taken(), "the file's outcome")
        shutil.rmtree(folders.outgoing)
    assert [split_smstools(file)[1] for file in folders.wait("incoming", 1).values()] == [b"kept"]


@pytest.mark.slow_with(engine=["postgres", "mysql"])
def test_rows_that_are_cancelled_or_deleted_end_their_files(gateway, database, simulator, folders):
    gateway.start().command("pause")
    for name in ("cancelled", "deleted"):
        folders.drop(name, sms(name))
    wait_until(lambda: [name[:6] for name in folders.taken()] == ["queued"] * 2, "the rows")
    database.execute("UPDATE sms_outbox SET status = 'cancelled' WHERE body = 'cancelled'")
    database.execute("DELETE FROM sms_outbox WHERE body = 'deleted'")
    gateway.restart()
    for name, content in folders.wait("failed", 2).items():
        assert name in split_smstools(content)[0]["Fail_reason"]
    assert len(database.rows()) == 1 and not simulator.air()


@on_sqlite
def test_a_crash_just_after_the_commit_makes_no_second_row(gateway, database, simulator, folders):
    gateway.start().command("pause")
    folders.drop("a", sms("once"))
    [path] = wait_until(lambda: list(folders.outgoing.glob(".smsbridge/queued.*")), "the row")
    gateway.stop()
    path.rename(path.with_name(path.name.replace("queued.", "new.")))
    gateway.start().command("resume")
    folders.wait("sent", 1)
    assert texts(simulator) == ["once"] and len(database.rows()) == 1


@pytest.mark.slow
@pytest.mark.engines("postgres")
def test_files_wait_out_a_database_outage(gateway, database, simulator, folders):
    gateway.start()
    database.server.stop()
    for index in range(220):
        folders.drop(f"{index:03}", sms(index))
    problems(gateway, "spool_failing")
    assert len(folders.names("outgoing")) == 20
    gateway.kill().start(wait=False)
    database.server.start()
    folders.wait("sent", 220)
    assert texts(simulator) == [str(index) for index in range(220)]


@pytest.mark.slow
@on_sqlite
def test_a_second_node_takes_over_the_folder(gateway, make_gateway, database, simulator, folders):
    gateway.start()
    wait_until((folders.outgoing / ".smsbridge/lock").exists, "the lock")
    second = make_gateway(database, [])
    folders.serve(second, "smstools")
    assert "another spool or node" in str(problems(second.start(), "spool_failing"))
    gateway.stop()
    folders.drop("a", sms("by the first node's modem"))
    wait_until(folders.taken, "the file to be taken")
    gateway.start()
    folders.wait("sent", 1)
    assert len(simulator.air()) == 1


@pytest.mark.slow
@on_sqlite
def test_kills_repeat_and_lose_no_file(gateway, simulator, folders):
    chance, count, received = random.Random(1), 0, []

    def consume():
        for name, content in folders.files("incoming").items():
            received.append(split_smstools(content)[1].decode())
            (folders.incoming / name).unlink()
        return received

    for turn in range(20):
        gateway.start().wait_modems()
        simulator.receive(f"{turn} {{n}}", count=5)
        for count in range(count + 1, count + 31):
            folders.drop(str(count), sms(count))
        time.sleep(chance.random() * 0.3)
        gateway.kill()
        consume()
    gateway.start()
    wait_until(lambda: len(folders.names("sent") + folders.names("failed")) >= count
               and not folders.taken() and len(consume()) >= 100, "every outcome")
    air, sent, failed = texts(simulator), folders.names("sent"), folders.files("failed")
    assert len(air) == len(set(air)) and set(sent) <= set(air)
    assert sorted([*sent, *failed], key=int) == [str(n) for n in range(1, count + 1)]
    assert all(b"may have been sent" in content for content in failed.values())
    assert sorted(received) == sorted(f"{turn} {n}" for turn in range(20) for n in range(5))

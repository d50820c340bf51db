"""A port's connections share two threads, so no request may keep another waiting."""
import base64
import json
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from harness import PATIENCE, wait_until
from harness.api import Api, api_of, new_token

PHONE = "+15555550123"
SENDSMS = "/cgi-bin/sendsms?username={}&password={}&to=%2B15555550123&text=Hello"


def raw_post(api, **fields):
    body = json.dumps({"recipient": PHONE, **fields})
    return (f"POST /api/v1/messages HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
            f"Authorization: {api.headers['Authorization']}\r\n\r\n{body}").encode()


def connect(api):
    return socket.create_connection(("127.0.0.1", api.port), PATIENCE)


def lock_outbox(application):
    application.execute("BEGIN")
    application.execute("LOCK TABLE sms_outbox IN EXCLUSIVE MODE")


def wait_for_inserts(database, count):
    wait_until(lambda: count <= database.value(
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
        "AND wait_event_type = 'Lock' AND query ~ '^ *INSERT INTO sms_outbox'"))


@pytest.mark.engines("postgres")
def test_no_way_to_send_holds_up_the_port_while_the_table_is_locked(gateway, database):
    api = api_of(gateway.set("database main", timeout="60s", max_connections=10))
    limited = Api(api.port, new_token(gateway, "--limit-per-day", "100"))
    gateway.command("token", "add", "old", "--given-secret", input="hunter2")
    basic = Api(api.port)
    basic.headers["Authorization"] = "Basic " + base64.b64encode(b"old:hunter2").decode()
    with database.connect() as application, ThreadPoolExecutor(5) as pool:
        lock_outbox(application)
        waiting = [pool.submit(each.send) for each in (api, limited, basic)]
        waiting.append(pool.submit(api.post, "messages", {"recipients": [PHONE], "body": "x"}))
        waiting.append(pool.submit(api.get, SENDSMS.format("old", "hunter2")))
        wait_for_inserts(database, 2)
        for _ in range(20):
            assert api.post("count", {"body": "abc"})["characters"] == 3
        assert not any(each.done() for each in waiting)
        application.execute("COMMIT")
        assert all(each.result() for each in waiting)
    assert len(database.rows()) == 5


@pytest.mark.engines("postgres")
def test_a_ports_only_connection_holds_up_none_that_come_later(gateway, database):
    api = api_of(gateway.set("database main", timeout="60s"))
    with database.connect() as application, ThreadPoolExecutor(1) as pool:
        lock_outbox(application)
        waiting = pool.submit(api.send)
        wait_for_inserts(database, 1)
        for _ in range(20):
            assert api.post("count", {"body": "abc"})["characters"] == 3
        assert not waiting.done()
        application.execute("COMMIT")
        assert waiting.result()["status"] == "queued"


@pytest.mark.engines("postgres")
def test_a_stop_answers_the_requests_that_it_lets_commit(gateway, database):
    api = api_of(gateway.set("database main", timeout="60s"))
    with database.connect() as application, ThreadPoolExecutor(1) as pool:
        lock_outbox(application)
        with connect(api) as impatient:
            impatient.sendall(raw_post(api, body="nobody waits"))
            wait_for_inserts(database, 1)
        waiting = pool.submit(api.send, "answered")
        wait_for_inserts(database, 2)
        gateway.signal(signal.SIGTERM)

        def refuses():
            try:
                api.post("count", {"body": "abc"})
            except ConnectionError:
                return True
            return False

        wait_until(refuses)
        application.execute("COMMIT")
        assert waiting.result()["body"] == "answered"
    gateway.wait_exit(0)
    assert {row["body"] for row in database.rows()} == {"nobody waits", "answered"}


@pytest.mark.engines("sqlite")
def test_requests_that_do_not_wait_for_their_answers_get_them_in_order(gateway, database):
    api = api_of(gateway)
    api.post("pause")
    answers = b""
    with connect(api) as link:
        link.sendall(b"".join(raw_post(api, body=f"text {number}") for number in range(30)))
        while b"text 29" not in answers:
            piece = link.recv(1 << 16)
            assert piece
            answers += piece
    assert re.findall(rb"text (\d+)", answers) == [b"%d" % number for number in range(30)]
    assert len(database.rows()) == 30


@pytest.mark.engines("sqlite")
def test_an_export_may_be_left_unread_or_broken_off(gateway, database):
    api = api_of(gateway)
    database.insert_many([(PHONE, "x" * 1000)] * 5000, status="cancelled")
    with closing(api.connect()) as unread, closing(api.connect()) as broken:
        for link in unread, broken:
            link.request("GET", "/api/v1/export/messages.csv", headers=api.headers)
        with broken.getresponse() as reply:
            assert reply.status == 200 and reply.read(10)
        broken.close()
        api.send()
        assert unread.getresponse().read().count(b"x" * 1000) == 5000

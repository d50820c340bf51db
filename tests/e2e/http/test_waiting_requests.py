"""A port's connections share two threads, so no request may keep another waiting."""
import base64
import json
import os
import re
import signal
import socket
import struct
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPResponse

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


def with_given_secret(gateway, port):
    gateway.command("token", "add", "old", "--given-secret", input="hunter2")
    api = Api(port)
    api.headers["Authorization"] = "Basic " + base64.b64encode(b"old:hunter2").decode()
    return api


def status_from(link):
    with closing(HTTPResponse(link)) as reply:
        reply.begin()
        reply.read()
        return reply.status


@contextmanager
def held(gateway):
    """What clients do meanwhile reaches the service all at once."""
    gateway.signal(signal.SIGSTOP)
    os.waitpid(gateway.process.pid, os.WUNTRACED)
    try:
        yield
    finally:
        gateway.signal(signal.SIGCONT)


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
    basic = with_given_secret(gateway, api.port)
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
    with connect(api), connect(api) as link:  # a port's only connection is never suspended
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


@pytest.mark.engines("sqlite")
def test_a_full_port_answers_requests_that_all_come_at_once(gateway, database):
    api = api_of(gateway)
    api.post("pause")
    with ExitStack() as stack:
        links = [stack.enter_context(connect(api)) for _ in range(128)]
        for link in links:
            link.sendall(raw_post(api, body="first"))
        assert {status_from(link) for link in links} == {201}
        with held(gateway):
            for link in links:
                link.sendall(raw_post(api, body="second"))
        assert {status_from(link) for link in links} == {201}
    assert len(database.rows()) == 256


@pytest.mark.engines("sqlite")
def test_a_client_that_has_shut_its_side_gets_its_answer(gateway, database):
    api = api_of(gateway)
    basic = with_given_secret(gateway, api.port)
    wrong = Api(api.port)
    wrong.headers["Authorization"] = "Basic " + base64.b64encode(b"old:wrong").decode()
    requests = [(raw_post(api, body="bearer"), 201)] * 5 + [
        (raw_post(basic, body="first use of the secret"), 201),
        (raw_post(wrong, body="refused"), 401),
        (f"GET {SENDSMS.format('old', 'hunter2')} HTTP/1.0\r\n\r\n".encode(), 202)]
    with ExitStack() as stack:
        with held(gateway):
            links = [stack.enter_context(connect(api)) for _ in requests]
            for link, (request, _) in zip(links, requests):
                link.sendall(request)
                link.shutdown(socket.SHUT_WR)
        assert [status_from(link) for link in links] == [status for _, status in requests]
    assert len(database.rows()) == 7


@pytest.mark.engines("sqlite")
def test_an_overfull_port_queues_only_what_it_answers(gateway, database):
    api = api_of(gateway)
    api.post("pause")
    answered = set()
    with ExitStack() as stack:
        with held(gateway):
            links = [stack.enter_context(connect(api)) for _ in range(400)]
            for number, link in enumerate(links):
                link.sendall(raw_post(api, body=str(number)))
        for number, link in enumerate(links):
            with suppress(ConnectionError):
                assert status_from(link) == 201
                answered.add(str(number))
    gateway.stop()
    assert len(answered) >= 100
    assert {row["body"] for row in database.rows()} == answered


@pytest.mark.engines("postgres")
def test_an_export_whose_client_left_before_its_first_page_is_freed(gateway, database):
    """LeakSanitizer is what fails this."""
    api = api_of(gateway.set("database main", timeout="60s"))
    with database.connect() as application, connect(api), closing(api.connect()) as link:
        application.execute("BEGIN")
        application.execute("LOCK TABLE sms_inbox")
        link.request("GET", "/api/v1/export/inbox.csv", headers=api.headers)
        wait_until(lambda: database.value(
            "SELECT count(*) FROM pg_locks WHERE relation = 'sms_inbox'::regclass "
            "AND mode = 'AccessShareLock' AND NOT granted"))
        link.sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        link.close()
        application.execute("COMMIT")
    gateway.wait_log("export/inbox.csv")
    gateway.stop()

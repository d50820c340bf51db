"""Requests that share a commit: each answer is true, whatever happens to the others."""
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import PATIENCE
from harness.api import api_of
from harness.proxy import Proxy

PHONE = "+15555550123"


def post(api, body):
    reply, content = api.exchange("POST", "messages", json.dumps(dict(recipient=PHONE, body=body)))
    return reply.status, json.loads(content)


def assert_true_answers(database, answers):
    """`answers` is by text. Gives how often each text is in the table."""
    rows = {row["id"]: row["body"] for row in database.rows()}
    assert all(rows[row["id"]] == body for body, (status, row) in answers.items() if status == 201)
    counts = Counter(rows.values())
    assert set(counts.values()) <= {1}
    return counts


@pytest.mark.engines("postgres", "mysql")
@pytest.mark.slow_with(engine=["mysql"])
def test_a_row_that_the_table_refuses_fails_alone(gateway, database):
    gateway.migrate()
    database.run_script("ALTER TABLE sms_outbox ADD CONSTRAINT polite CHECK (body NOT LIKE 'bad%')")
    api = api_of(gateway)
    api.post("pause")
    bodies = [f"{'bad' if number % 10 == 3 else 'good'} {number}" for number in range(100)]
    with ThreadPoolExecutor(16) as pool:
        answers = dict(zip(bodies, pool.map(lambda body: post(api, body), bodies)))
    good = {body for body in bodies if body.startswith("good")}
    assert {body for body, (status, _) in answers.items() if status == 201} == good
    assert set(assert_true_answers(database, answers)) == good


@pytest.mark.engines("postgres", "mysql")
@pytest.mark.parametrize("lost", ["request", "reply"])
@pytest.mark.slow_with(engine=["mysql"])
@pytest.mark.slow_with(lost=["request"])
def test_a_connection_that_is_cut_at_the_commit_queues_nothing_twice(gateway, database, cleanup,
                                                                     lost):
    proxy = cleanup.enter_context(Proxy(database.server.port))
    api = api_of(gateway.set("database main", url=database.url_at(proxy.port)))
    api.post("pause")
    trap = getattr(proxy, f"swallow_{lost}")(rb"text \d+.*text \d+", b"COMMIT")
    with ThreadPoolExecutor(16) as pool:
        waiting = {f"text {n}": pool.submit(post, api, f"text {n}") for n in range(200)}
        assert trap.sprung.wait(PATIENCE)
        proxy.drop()
    answers = {body: each.result() for body, each in waiting.items()}
    statuses = Counter(status for status, _ in answers.values())
    assert set(statuses) <= {201, 503} and statuses[503] > 1
    assert_true_answers(database, answers)

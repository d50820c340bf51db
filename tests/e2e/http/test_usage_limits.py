"""Daily and monthly limits of accounts and databases, held against the air."""
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import wait_until
from harness.api import PASSWORD, Api, api_of, port_of
from harness.backlog import assert_sent_once, queue
from harness.hooks import wait_problem
from harness.scheduling import TO, long_text, send, set_local_time, texts
from harness.usage import wait_total

on_sqlite = pytest.mark.engines("sqlite")


def secret(gateway, *options):
    return gateway.command("token", "add", "shop", *options).stdout.strip()


def try_send(api, body="Hello", **query):
    return api.post("messages", {"recipient": TO, "body": body}, expect=0, **query)


def used(api):
    return {(each["name"], each["period"]): each["used"]
            for each in api.get("usage/limits")["limits"]}


def two_nodes(make_gateway, database, simulator, **settings):
    nodes = [make_gateway(database, {f"m{n}": simulator.devices[n]}) for n in range(2)]
    for node in nodes:
        node.set("database main", **settings).migrate().start(wait=False)
    for node in nodes:
        node.wait_modems().wait_log("other nodes share it")
    return nodes


@on_sqlite
def test_an_account_is_told_what_is_left_and_nothing_is_queued(gateway, database, simulator):
    shop = Api(port_of(gateway.start()), secret(gateway, "--limit-per-day", "4"))
    first = shop.send(long_text(2), client_ref="a")
    refusal = shop.post("messages/batch", {"messages": [{"recipient": TO, "body": "x"}] * 3},
                        expect=429)
    assert refusal.items() >= {"code": "limit_reached", "period": "day", "limit": 4, "left": 2,
                               "needed": 3}.items()
    assert 0 < int(shop.reply_headers["Retry-After"]) <= 25 * 3600
    assert "retry_after" not in try_send(shop, long_text(5))
    shop.post("import", {"csv": "phone\n" + "".join(f"+155555501{n}0\n" for n in range(3)),
                         "body": "x"}, expect=429)
    shop.send(long_text(2))
    assert shop.send(long_text(2), client_ref="a")["id"] == first["id"]
    assert used(shop) == {("shop", "day"): 4}

    gateway.command("token", "limit", "shop", "--limit-per-month", "4")
    assert "limit_per_day 4  limit_per_month 4" in gateway.command("token", "list").stdout
    gateway.command("token", "limit", "shop", "--limit-per-day", "0")
    assert try_send(shop)["period"] == "month"
    gateway.command("token", "limit", "shop", "--limit-per-month", "0")
    shop.send()
    database.wait_all("delivered")
    assert len(simulator.air()) == 5
    for wrong in (["limit", "shop"], ["remove", "shop", "--limit-per-day", "1"],
                  ["add", "other", "--limit-per-day", "-1"]):
        gateway.command("token", *wrong, expect=2)


@pytest.mark.slow_with(engine=["postgres", "mysql"])
def test_a_new_limit_counts_what_has_left_and_resends_count_too(gateway, database, simulator):
    gateway.start().command("user", "add", "ann", input=PASSWORD)
    ann = Api(port_of(gateway)).sign_in("ann")
    id = ann.send(long_text(2))["id"]
    wait_total(ann, parts=2, delivered=1)
    gateway.command("user", "limit", "ann", "--limit-per-day", "5")
    ann.post(f"messages/{id}/resend")
    simulator.wait_for_air(4)
    ann.wait_status(id, "delivered")
    ann.post(f"messages/{id}/resend", expect=409)  # as a repeat, which costs nothing
    as_of = {"as_of": ann.post("messages/count", {"action": "resend", "ids": [id]})["as_of"]}
    assert ann.post(f"messages/{id}/resend", as_of, expect=429)["left"] == 1
    assert ann.post("messages/resend", {"ids": [id], **as_of}, expect=429)["needed"] == 2
    ann.wait_status(ann.send()["id"], "delivered")
    assert len(simulator.air()) == 5


@pytest.mark.slow_with(engine=["sqlite"])
def test_requests_at_once_on_two_nodes_stop_exactly(make_gateway, make_simulator, database):
    simulator = make_simulator(modems=2)
    doors = [(port_of(node), secret(node, "--limit-per-day", "25"))
             for node in two_nodes(make_gateway, database, simulator)]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda n: try_send(Api(*doors[n % 2]), f"text {n}"), range(48)))
    assert [each["code"] for each in answers if "code" in each] == ["limit_reached"] * 23
    assert_sent_once(database, simulator)
    assert len(simulator.air()) == 25


@on_sqlite
def test_an_accounts_limit_covers_all_its_databases(gateway, make_database):
    gateway.set("database other", url=make_database("sqlite").url).set_modems(inbox="main").start()
    door = port_of(gateway), secret(gateway, "--limit-per-month", "9")
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda name: try_send(Api(*door), database=name),
                                ["main", "other"] * 8))
    assert sum("id" in each for each in answers) == 9
    assert used(Api(*door)) == {("shop", "month"): 9}


@pytest.mark.slow_with(engine=["sqlite", "mysql"])
def test_plain_inserts_stop_at_the_limit_on_two_nodes(make_gateway, make_simulator, database):
    simulator = make_simulator(modems=2, send_ms=3)
    nodes = two_nodes(make_gateway, database, simulator, limit_per_month=70)
    for modem in ("m0", "m1"):
        send(database, body=modem, route=modem)
    queue(database, 98)
    wait_until(lambda: database.counts() == {"delivered": 70, "queued": 30}, database.counts)
    for node in nodes:
        assert wait_problem(node, "monthly_limit_reached")["count"] == 70
    nodes[0].kill().start()
    wait_problem(nodes[0], "monthly_limit_reached")
    assert len(simulator.air()) == 70

    for node in nodes:
        node.set("database main", limit_per_month=100).command("reload")
    assert_sent_once(database, simulator)
    wait_until(lambda: used(api_of(nodes[1])) == {("main", "month"): 100})


@on_sqlite
def test_rows_keep_their_order_and_a_refused_part_costs_nothing(gateway, database, simulator):
    gateway.set("database main", limit_per_day=4).set("sending", max_attempts=1).start()
    simulator.fail(21)
    database.wait_status(database.insert("+15555550100", "refused"), "failed")
    too_long = database.wait_status(database.insert(TO, long_text(5)), "failed")
    assert "more than its database may send in a day" in too_long["error_text"]
    send(database, body=long_text(2))
    database.insert_many([(TO, long_text(3)), (TO, "short")])
    wait_problem(gateway, "daily_limit_reached")
    database.wait_status(database.insert(TO, "late", expires_at=database.now(1)), "expired")
    assert len(simulator.air()) == 2 == database.value("SELECT sum(parts) FROM sms_usage")

    gateway.set("database main", limit_per_day=None).command("reload")
    wait_until(lambda: texts(simulator)[5:] == ["short"], lambda: texts(simulator))
    gateway.wait_status(lambda status: "limit_reached" not in str(status["attention"]))


@on_sqlite
def test_midnight_frees_both_kinds_of_limit(gateway, database, simulator):
    set_local_time(gateway, 23, 0)
    gateway.set("database main", limit_per_day=2).start()
    token = secret(gateway, "--limit-per-day", "1")
    shop = Api(port_of(gateway), token)
    shop.send()
    assert 3000 < try_send(shop)["retry_after"] <= 3600
    queue(database, 2)
    wait_until(lambda: database.counts() == {"delivered": 2, "queued": 1}, database.counts)
    wait_problem(gateway, "daily_limit_reached")
    today = shop.get("usage")["today"]

    set_local_time(gateway.stop(), 23, 59, 57)
    shop = Api(port_of(gateway.start()), token)
    simulator.wait_for_air(3)
    assert shop.get("usage")["today"] > today
    shop.wait_status(shop.send()["id"], "delivered")
    assert try_send(shop)["code"] == "limit_reached"

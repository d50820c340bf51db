"""A server without SKIP LOCKED: MySQL 5.7 itself, or a MariaDB that gives itself out as 10.5."""
import pytest

from harness.backlog import assert_sent_once, queue


@pytest.mark.parametrize("kind", ["mysql"])
def test_two_nodes_send_each_row_once(kind, servers, make_server, make_simulator, make_gateway,
                                      cleanup):
    disguise = {"version": "10.5.0-MariaDB"} if servers[kind].is_mariadb else {}
    server = make_server(kind, **disguise)
    database = cleanup.enter_context(server.create_database())
    if not database.value("SELECT VERSION()").startswith(("5.", "10.5.")):
        pytest.skip("this server can skip locked rows")
    simulator = make_simulator(modems=2, keep_reports=True)
    nodes = [make_gateway(database, {f"m{n}": simulator.devices[n]}) for n in range(2)]
    said = nodes[0].command("check", "--deep").stdout
    assert "claiming" in said and "passing a locked row" not in said
    for node in nodes:
        node.migrate().start(wait=False)
    for node in nodes:
        node.wait_modems().wait_log("other nodes share it")
    queue(database, 60)
    for n in range(2):  # One node may claim all of those.
        database.insert(f"+1555555090{n}", f"only for m{n}", route=f"m{n}")
    assert_sent_once(database, simulator)
    assert simulator.air(0) and simulator.air(1)

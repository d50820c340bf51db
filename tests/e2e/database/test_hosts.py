"""Several hosts for one database. Each host is a proxy in front of the same real server."""
import pytest

from harness import wait_until
from harness.databases import PASSWORD
from harness.proxy import Proxy
from harness.zookeeper import Session, ZooKeeper

pytestmark = pytest.mark.engines("postgres")
on_both_servers = pytest.mark.engines("postgres", "mysql")


@pytest.fixture
def hosts(database, cleanup):
    return [cleanup.enter_context(Proxy(database.server.port)) for _ in range(3)]


def address(host):
    return f"127.0.0.1:{host.port}"


def configure(gateway, database, hosts, **settings):
    url = database.url_at(*(host.port for host in hosts))
    return gateway.set("database main", url=url, **settings)


def hosts_in(status):
    """Like "*a:up b:away", where a star marks those that are selected."""
    return " ".join(f"{'*' * host['selected']}{host['name']}:{host['state']}"
                    for host in status["databases"][0]["hosts"])


def wait_hosts(gateway, expected):
    gateway.wait_status(lambda status: hosts_in(status) == expected, f"the hosts {expected}")


def wait_states(gateway, hosts, *states):
    wait_hosts(gateway, " ".join(f"{'*' * state.count('*')}{address(host)}:{state.strip('*')}"
                                 for host, state in zip(hosts, states)))


def deliver(database):
    database.wait_status(database.insert("+15555550123", "Hello"), "delivered")


@on_both_servers
def test_the_first_writable_host_is_kept_until_it_fails(gateway, database, hosts, simulator):
    hosts[0].refuse()
    configure(gateway, database, hosts, keep_alive="300ms").start()
    deliver(database)
    wait_states(gateway, hosts, "away", "*up", "up")

    hosts[0].resume()
    wait_states(gateway, hosts, "up", "*up", "up")
    hosts[1].refuse()
    deliver(database)
    wait_states(gateway, hosts, "*up", "away", "up")
    assert len(simulator.air()) == 2


def test_a_command_gets_past_silent_hosts(gateway, database, hosts):
    hosts[0].stall()
    hosts[1].stall()
    configure(gateway, database, hosts, timeout="1h").migrate()
    assert database.rows() == []


def test_a_command_leaves_the_spare_hosts_alone(gateway, database, hosts):
    configure(gateway, database, hosts).migrate()

    def asked_by_one_send():
        before = [host.requests for host in hosts]
        gateway.command("send", "+15555550123", "Hello")
        return [host.requests > count for host, count in zip(hosts, before)]

    # A machine that stalls for 400 ms makes it ask the others, rightly; so it gets several tries.
    assert any(asked_by_one_send() == [True, False, False] for _ in range(5))


def test_random_uses_every_host_that_is_up(gateway, database, hosts):
    hosts[1].refuse()
    configure(gateway, database, hosts, selector="random").start()
    wait_states(gateway, hosts, "*up", "away", "*up")
    deliver(database)

    hosts[1].resume()
    hosts[0].refuse()
    hosts[2].refuse()
    deliver(database)
    wait_states(gateway, hosts, "away", "*up", "away")


def test_sticky_has_one_host_at_a_time_and_leaves_one_that_fails(gateway, database, hosts):
    configure(gateway, database, hosts, selector="sticky", keep_alive="300ms").start()
    reports = gateway.status()["databases"][0]["hosts"]
    [chosen] = [host for host, report in zip(hosts, reports) if report["selected"]]
    chosen.refuse()
    deliver(database)
    gateway.wait_status(lambda status: hosts_in(status).count("*") == 1
                        and f"{address(chosen)}:away" in hosts_in(status).split())


def test_a_named_host_is_waited_for(gateway, database, hosts):
    configure(gateway, database, hosts, selector="name", host_name=address(hosts[1])).start()
    hosts[1].refuse()
    message = database.insert("+15555550123", "Hello")
    wait_states(gateway, hosts, "untried", "away", "untried")
    hosts[1].resume()
    database.wait_status(message, "delivered")
    assert hosts[0].requests == hosts[2].requests == 0


def test_a_wrong_host_name_is_explained(gateway, database, hosts):
    configure(gateway, database, hosts[:1], selector="name", host_name="db9")
    assert 'no host is named "db9"' in gateway.command("migrate", expect=1).stderr


@on_both_servers
def test_each_host_may_have_a_login_of_its_own(gateway, database, hosts):
    url = (f"{database.scheme}://stranger:wrong-secret@{address(hosts[0])},"
           f"{database.user}:{PASSWORD}@{address(hosts[1])}/{database.name}")
    gateway.set("database main", url=url).start()
    deliver(database)
    wait_states(gateway, hosts, "away", "*up")
    status = gateway.status()
    # For an unknown user MySQL picks any way to sign in, also one that it has not loaded.
    failure = status["databases"][0]["hosts"][0]["last_failure"]
    assert "stranger" in failure or "is not loaded" in failure
    for secret in ("wrong-secret", PASSWORD):
        assert secret not in gateway.log() + str(status)


def test_a_hosts_file_is_followed(gateway, database, hosts, tmp_path):
    listing = tmp_path / "hosts"
    configure(gateway, database, hosts[2:], hosts_file=listing).start(wait=False)
    gateway.wait_log("cannot read .*hosts")
    listing.write_bytes(f"\ufeff# saved by Notepad\r\nmain = {address(hosts[0])}\r\n".encode())
    gateway.wait_status(lambda status: status["databases"][0]["connected"])
    deliver(database)

    listing.write_text("")
    gateway.wait_log("no host is listed")
    listing.write_text(f"main = {address(hosts[1])}\nspare = sms:{PASSWORD}\n")
    gateway.wait_log("hosts: line 2: ")
    deliver(database)
    assert hosts[1].requests == 0

    listing.write_text(f"main = sms:{PASSWORD}@{address(hosts[1])}\n")
    wait_until(lambda: hosts[1].requests, "the new address to be used")
    wait_hosts(gateway, "*main:up")
    hosts[0].refuse()
    deliver(database)
    assert hosts[2].requests == 0
    assert PASSWORD not in gateway.log()


@pytest.fixture
def zookeeper(gateway, cleanup, tmp_path):
    """Not started, but named in the gateway's configuration."""
    server = cleanup.enter_context(ZooKeeper(tmp_path / "zookeeper"))
    gateway.set("database main", zookeeper=f"127.0.0.1:{server.port}/hosts")
    refusal = gateway.command("migrate", expect=1).stderr
    if "WITH_ZOOKEEPER=1" in refusal:
        pytest.skip("built without ZooKeeper")
    assert "from ZooKeeper" in refusal
    return server


def test_a_list_in_zookeeper_is_followed(gateway, database, hosts, zookeeper):
    gateway.start(wait=False)
    with Session(zookeeper.start()) as session:
        session.create("/hosts")
        session.create("/hosts/1", f"a = {address(hosts[0])}", ephemeral=True)
        wait_hosts(gateway, "*a:up")
        session.set("/hosts", f"b = {address(hosts[1])}")
        wait_hosts(gateway, "b:up *a:up")
    wait_hosts(gateway, "*b:up")
    gateway.wait_status(lambda status: status["databases"][0]["connected"])
    gateway.command("send", "+15555550123", "Hello")

    zookeeper.kill()
    deliver(database)
    database.wait_all("delivered")


@pytest.mark.slow
def test_the_list_is_followed_after_the_zookeeper_session_expired(gateway, hosts, zookeeper,
                                                                  cleanup):
    link = cleanup.enter_context(Proxy(zookeeper.port))
    with Session(zookeeper.start()) as session:
        session.create("/hosts", f"a = {address(hosts[0])}")
        gateway.set("database main", zookeeper=f"{address(link)}/hosts").start()
        link.refuse()
        # This one is cut off later, so when its node is gone, the gateway's session is too.
        late = cleanup.enter_context(Proxy(zookeeper.port))
        with Session(late) as witness:
            witness.create("/witness", ephemeral=True)
            late.refuse()
            wait_until(lambda: not session.exists("/witness"), "the sessions to expire")
        link.resume()
        session.set("/hosts", f"b = {address(hosts[1])}")
        wait_hosts(gateway, "*b:up")
        session.set("/hosts", f"c = {address(hosts[2])}")
        wait_hosts(gateway, "*c:up")

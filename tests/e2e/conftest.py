"""
Fixtures. Each pytest worker starts its own two servers when a test first needs them, so a test may
stop or restart `database.server`; the next test finds it running again.
"""
import inspect
import itertools
import os
from contextlib import ExitStack, contextmanager

import pytest

from harness.centre import Centre
from harness.databases import SqliteDatabase
from harness.gateway import Gateway
from harness.servers import ENGINES, SERVERS
from harness.simulator import Simulator

GATEWAYS = pytest.StashKey()
HARNESS = os.path.join(os.path.dirname(os.path.abspath(__file__)), "harness")

os.environ.setdefault("LSAN_OPTIONS", f"print_suppressions=0:suppressions={HARNESS}/leaks.txt")
os.environ.setdefault("ODBCSYSINI", HARNESS)


def pytest_addoption(parser):
    parser.addoption("--only-on", metavar="ENGINE", help="only the tests that use this engine")


def pytest_itemcollected(item):
    for marker in item.iter_markers("slow_with"):
        if all(item.callspec.params[name] in values for name, values in marker.kwargs.items()):
            item.add_marker("slow")


def pytest_collection_modifyitems(config, items):
    def uses(item, engine):
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        if any(name in parameters for name in SERVERS) or "sqlite" in parameters:
            return engine in parameters
        return engine in item.fixturenames or f'"{engine}"' in inspect.getsource(item.function)

    if engine := config.getoption("only_on", None):
        items[:] = [item for item in items if uses(item, engine)]
    # The longest tests go first, so that no worker is left with them at the end.
    items.sort(key=lambda item: item.path.name != "test_torture.py")


def pytest_generate_tests(metafunc):
    if "engine" in metafunc.fixturenames:
        marker = metafunc.definition.get_closest_marker("engines")
        metafunc.parametrize("engine", marker.args if marker else ENGINES)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.failed:
        for gateway in item.stash.get(GATEWAYS, []):
            report.sections.append((f"log of {gateway.folder.name}", gateway.log()[-20000:]))


@pytest.fixture(scope="session")
def servers():
    """{engine: server}; not started until a database is made on it."""
    made = {engine: server() for engine, server in SERVERS.items()}
    with ExitStack() as stack:
        for server in made.values():
            stack.callback(server.remove)
        yield made


@pytest.fixture
def cleanup():
    """An ExitStack for this test, which is closed after its gateways have stopped."""
    with ExitStack() as stack:
        yield stack


@contextmanager
def _database_on(server):
    database = server.start().create_database()
    yield database
    server.start().drop_database(database)


@pytest.fixture
def make_database(servers, cleanup, tmp_path):
    """make_database(engine) gives an empty database."""
    numbers = itertools.count(1)

    def make(engine):
        if engine == "sqlite":
            return cleanup.enter_context(SqliteDatabase(tmp_path / f"app{next(numbers)}.db"))
        return cleanup.enter_context(_database_on(servers[engine]))

    return make


@pytest.fixture
def make_server(cleanup):
    """make_server(engine, **settings) gives a running server that only this test uses."""
    return lambda engine, **settings: cleanup.enter_context(SERVERS[engine](settings))


@pytest.fixture
def database(make_database, engine):
    """An empty database on each engine in turn, or on those of @pytest.mark.engines(...)."""
    return make_database(engine)


@pytest.fixture
def sqlite(make_database):
    return make_database("sqlite")


@pytest.fixture
def postgres(make_database):
    return make_database("postgres")


@pytest.fixture
def mysql(make_database):
    return make_database("mysql")


@pytest.fixture
def make_gateway(request, cleanup, tmp_path):
    """make_gateway(database, simulator.devices) gives a node, configured but not started."""
    gateways = request.node.stash.setdefault(GATEWAYS, [])
    with ExitStack() as stack:
        def make(database=None, modems=None):
            gateways.append(Gateway(tmp_path / f"node{len(gateways) + 1}", database, modems))
            return stack.enter_context(gateways[-1])

        yield make


@pytest.fixture
def make_simulator(cleanup, tmp_path):
    """Takes Simulator's arguments but for `folder`, and gives a running one."""
    return lambda **options: cleanup.enter_context(Simulator(tmp_path, **options))


@pytest.fixture
def make_centre(cleanup, tmp_path):
    """Takes Centre's arguments but for `folder`, and gives a running SMPP centre."""
    return lambda **options: cleanup.enter_context(Centre(tmp_path, **options))


@pytest.fixture
def simulator(make_simulator):
    """One generic modem that answers at once."""
    return make_simulator()


@pytest.fixture
def gateway(make_gateway, database, simulator):
    """A node on `database`, with `simulator` as [modem m0]. Not started, and no tables yet."""
    return make_gateway(database, simulator.devices)


@pytest.fixture
def make_site(make_database, make_simulator, make_gateway):
    """make_site(modems, engine, **settings) gives (gateway, database, simulator), migrated."""
    def make(modems=1, engine="sqlite", **options):
        database, simulator = make_database(engine), make_simulator(modems=modems, **options)
        return make_gateway(database, simulator.devices).migrate(), database, simulator

    return make


@pytest.fixture
def make_link(sqlite, make_centre, make_gateway):
    """
    make_link({centre's settings}, **link's settings) gives (gateway, database, centre), migrated.
    The link is [smpp carrier].
    """
    def make(centre_settings=None, **settings):
        centre = make_centre(**centre_settings or {})
        link = {**centre.link, "reconnect_delay": "20ms", **settings}
        return make_gateway(sqlite).set("smpp carrier", **link).migrate(), sqlite, centre

    return make

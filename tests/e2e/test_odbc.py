"""The ODBC driver, against PostgreSQL and MariaDB. `make test-odbc` runs the other tests on it."""
import pytest

from test_drivers import run_c

pytestmark = pytest.mark.engines("odbc")


def test_what_every_driver_promises(database):
    run_c("test_database", database.url)

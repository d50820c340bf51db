"""
A request, a spool's file and a rule's reply wake the feeder, on every engine and in every layout.
However long poll_interval is, the survey of an indexed table finds a row within 10 seconds. So the
test sends more messages, one after another, than surveys could find within the usual patience.
"""
import pytest

from harness import wait_until
from harness.api import api_of
from harness.layouts import create, create_gammu, create_smsserver
from harness.simulator import decode_air
from harness.spools import Folders

PHONE = "+447700900123"
MESSAGES = 8
OWN_TABLE = dict(table="texts", key_column="id", recipient_column="phone", body_column="body",
                 status_column="state", created_column="made", send_at_column="due")


def create_tables(database, layout):
    if layout == "gammu":
        create_gammu(database)
    elif layout == "smsserver":
        create_smsserver(database)
        database.execute("CREATE INDEX unsent ON smsserver_out (status)")
    elif layout == "custom":
        create(database, "texts",
               "id KEY, phone varchar(20), body text, state varchar(20), made MOMENT, due MOMENT")
        database.execute("CREATE INDEX unsent ON texts (state)")


def one_after_another(simulator, cause):
    """Calls cause(number) for each message, once the one before it is on the air."""
    before, caused = len(simulator.air()), []

    def step():
        left = len(simulator.air()) - before
        if left == len(caused) < MESSAGES:
            caused.append(cause(left))
        return left == MESSAGES

    wait_until(step, lambda: f"{MESSAGES} messages, and not only {len(caused) - 1}")


@pytest.mark.engines("sqlite", "postgres", "mysql", "odbc")
@pytest.mark.parametrize("layout", ["native", "gammu", "smsserver", "custom"])
@pytest.mark.slow_with(engine=["sqlite", "postgres"])
@pytest.mark.slow_with(engine=["odbc"], layout=["gammu"])
@pytest.mark.slow_with(layout=["smsserver", "custom"])
def test_no_way_in_waits_for_a_poll(gateway, database, simulator, tmp_path, layout):
    create_tables(database, layout)
    folders = Folders(tmp_path / "spool").serve(gateway, "gammu")
    gateway.set("database main", layout=layout, poll_interval="1h",
                **OWN_TABLE if layout == "custom" else {})
    api = api_of(gateway.set("rule all", reply="Re: {{body}}"))
    gateway.wait_modems()
    one_after_another(simulator,
                      lambda n: api.post("messages", dict(recipient=PHONE, body=f"request {n}"),
                                         expect=201))
    one_after_another(simulator, lambda n: folders.drop(f"OUTC_{PHONE}_{n}.txt", f"file {n}"))
    one_after_another(simulator, lambda n: simulator.receive(f"text {n}", sender=PHONE))
    assert [message.text for message in decode_air(simulator.air())] \
        == [f"{start} {n}" for start in ("request", "file", "Re: text") for n in range(MESSAGES)]

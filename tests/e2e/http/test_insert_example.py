"""The INSERT that the first-run guide shows is run as it is."""
import pytest

from harness.api import api_of
from harness.outboxes import CustomOutbox, GammuOutbox, NativeOutbox, SmsserverOutbox
from harness.simulator import decode_air


@pytest.mark.parametrize("layout", [NativeOutbox, SmsserverOutbox, GammuOutbox, CustomOutbox])
def test_the_example_sends_a_message(gateway, database, simulator, layout):
    gateway.set("database main", **layout(database).create().settings())
    database.execute(api_of(gateway).get("insert-example")["sql"])
    [message] = decode_air(simulator.wait_for_air())
    assert (message.recipient, message.text) == ("+15555550123", "Hello")

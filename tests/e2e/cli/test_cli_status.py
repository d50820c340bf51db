"""`status` for another machine, and for Nagios."""
import json
import os
import re

from harness.api import new_token, port_of
from harness.gateway import smsbridge
from harness.scheduling import TO

# From the Monitoring Plugins' guidelines: 'label'=value[UOM];[warn];[crit];[min];[max]
FIGURE = r"('[^'=]+'|[^ '=]+)=(U|-?[0-9.]+s?)(?:;[-0-9.]*){0,4}"


def figures(output):
    data = output.splitlines()[0].split(" | ")[1]
    assert re.fullmatch(f"{FIGURE}( {FIGURE})*", data) and output.count("|") == 1
    return dict(re.findall(FIGURE, data))


def test_a_remote_node_is_asked_with_a_token(make_site, tmp_path):
    gateway, database, simulator = make_site()
    gateway.set_modems(credit_ussd="*100#", credit_pattern=r"is (\S+)", credit_low=5).start()
    gateway.wait_status(lambda status: status["modems"][0]["credit"]["amount"])
    token, token_file = new_token(gateway, "--role", "watcher"), tmp_path / "token"
    token_file.write_text(f"{token}\n")
    url = ("--url", f"http://127.0.0.1:{port_of(gateway)}", "--config", tmp_path / "none.conf")
    remote = ("status", *url, "--token-file", token_file)

    text = smsbridge(*remote).stdout
    assert "modem m0: ready" in text and "credit: 12.34" in text
    output = smsbridge("status", *url, "--json", env={**os.environ, "SMSBRIDGE_TOKEN": token})
    assert json.loads(output.stdout)["verdict"]["state"] == "ready"
    assert "needs a token" in smsbridge("status", *url, expect=2).stderr

    output = smsbridge(*remote, "--nagios").stdout
    assert output.startswith("SMSBRIDGE OK - ready to send | ")
    assert figures(output) == {"problems": "0", "modems_ready": "1", "databases_ready": "1",
                               "waiting": "0", "oldest_wait": "0s", "parts_per_minute": "0",
                               "'credit m0'": "12.34"}
    simulator.unplug()
    database.insert(TO, "waits")
    gateway.wait_modems(state="absent")
    output = smsbridge(*remote, "--nagios", expect=2).stdout
    assert output.startswith("SMSBRIDGE CRITICAL - no message can go out") and "m0" in output
    assert figures(output)["modems_ready"] == "0"

    token_file.write_text("wrong")
    assert smsbridge(*remote, "--nagios", expect=3).stdout.startswith("SMSBRIDGE UNKNOWN")
    smsbridge(*remote, expect=1)
    smsbridge("status", *url, "--nagios", expect=3)
    gateway.stop()
    assert gateway.command("status", "--nagios", expect=2).stdout.startswith("SMSBRIDGE CRITICAL")

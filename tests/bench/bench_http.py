"""Single messages over HTTP. We answer after the commit, and Kannel from memory."""
import json
import re
import subprocess
from urllib.parse import quote_plus

from frame import TEXT, heading, report, rig, scaled, scratch, smsbridge_on
from harness.api import new_token, port_of
from harness.kannel import LOGIN, PASSWORD, USER, kannel, sendsms
from harness.simulator import Simulator

CLIENTS = (1, 32)
QUERY = f"{LOGIN}&to=%2B15550NUMBER&text={quote_plus(TEXT)}"
# The same request again and again, but to another phone each time.
SCRIPT = """
local requests, next = {{}}, 0
function init()
    for n = 0, 49999 do
        requests[n] = wrk.format("{}", "{}", {}, {}):gsub("NUMBER", ("%06d"):format(n))
    end
end
function request()
    next = (next + 1) % 50000
    return requests[next]
end
"""
# A modem is far slower than any of this, so the queue grows, as it does in a real burst.
MODEM = {"send_ms": 1000}


def rate(port: int, clients: int, script: str) -> float:
    """Requests a second. Every one must have been accepted."""
    with scratch() as folder:
        (folder / "script.lua").write_text(script)
        output = subprocess.run(["wrk", "-t1", f"-c{clients}", f"-d{scaled(5)}s",
                                 f"-s{folder}/script.lua", f"http://127.0.0.1:{port}"],
                                capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in output and "Socket errors" not in output, output
    return float(re.search(r"Requests/sec: +([\d.]+)", output)[1])


def sendsms_script() -> str:
    return SCRIPT.format("GET", f"/cgi-bin/sendsms?{QUERY}", "nil", "nil")


def api_script(token: str) -> str:
    body = json.dumps({"recipient": "+15550NUMBER", "body": TEXT})
    return SCRIPT.format("POST", "/api/v1/messages", f'{{Authorization = "Bearer {token}"}}',
                         f"[[{body}]]")


def rates(port: int, script: str) -> list[float]:
    assert sendsms(port, QUERY.replace("NUMBER", "000000"))[0] == 202
    return [rate(port, count, script) for count in CLIENTS]


def main() -> None:
    heading("Single messages over HTTP, a second")
    with Simulator(**MODEM) as simulator, scratch() as folder, \
            kannel(folder, simulator.device) as port:
        theirs = rates(port, sendsms_script())
    for engine in ("sqlite", "postgres"):
        with rig(smsbridge_on, engine, **MODEM) as (sender, _):
            gateway = sender.gateway
            gateway.command("token", "add", USER, "--given-secret", input=PASSWORD)
            port = port_of(gateway)
            for name, script in (("sendsms", sendsms_script()),
                                 ("/messages", api_script(new_token(gateway)))):
                for count, our, their in zip(CLIENTS, rates(port, script), theirs):
                    report(f"{engine}: {name}, {count} client(s)", our, "/s", ("Kannel", their),
                           at_least=2 if count > 1 else None)


if __name__ == "__main__":
    main()

"""What end-to-end tests and benchmarks share. Only the modems are simulated."""
import os
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]

# Seconds. Generous, because it is only spent on a test that fails.
PATIENCE = int(os.environ.get("PATIENCE", 60))

# The kernel sends its parent-death signal when the spawning *thread* ends; this one lasts.
_spawner = ThreadPoolExecutor(1)


def binary():
    """The program under test."""
    return str(Path(os.environ.get("SMSBRIDGE") or ROOT / "build/smsbridge").resolve())


def spawn(command, **options):
    """Like subprocess.Popen, but the child dies with this process, even if that is killed."""
    command = ["setpriv", "--pdeathsig", "KILL", *map(str, command)]
    options.setdefault("stdin", subprocess.DEVNULL)
    return _spawner.submit(subprocess.Popen, command, **options).result()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what="the condition", timeout=PATIENCE):
    """Returns condition()'s first true result. `what` is a text, or a function that gives one."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s for {what() if callable(what) else what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return result

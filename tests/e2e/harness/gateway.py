"""The real smsbridge program, with a configuration, a state folder and a log of its own."""
import fcntl
import http.client
import json
import os
import re
import signal
import subprocess
from contextlib import closing, suppress
from pathlib import Path

from . import PATIENCE, binary, spawn, wait_until

_SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|SUMMARY): \w+Sanitizer|: runtime error: ")


def smsbridge(*arguments, expect=0, timeout=PATIENCE, **options):
    """
    Runs a command to its end and returns the CompletedProcess. It must exit with `expect`; with
    None, any of its own exit codes will do. `options` are those of subprocess.run.
    """
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run([binary(), *map(str, arguments)], capture_output=True,
                          encoding="utf-8", errors="replace", timeout=timeout, **options)
    told = f"smsbridge {arguments} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
    assert not _SANITIZER_REPORT.search(done.stderr), told
    assert done.returncode in ((0, 1, 2) if expect is None else (expect,)), told
    return done


def _is_locked(file):
    try:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False


def _spell(value):
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(map(str, value)) if isinstance(value, (list, tuple)) else str(value)


class Gateway:
    """
    One node. `database` becomes [database main]. `modems` is {name: device}, or a list of devices,
    which become [modem m0], [modem m1] and so on.

        gateway.set("sending", max_parts=3).set("modem m0", keep_link=False).start()

    close(), or leaving a `with`, stops it, and fails if it crashed, ended uncleanly or tripped
    a sanitizer.
    """

    def __init__(self, folder, database=None, modems=None):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.config_path = self.folder / "smsbridge.conf"
        self.log_path = self.folder / "smsbridge.log"
        self.log_path.touch()
        self.state_dir = self.folder / "state"
        self.environment = {}  # added to ours, for each command
        self.wrapper = []  # put before `smsbridge run`; it must exec it
        self.process = None
        self.sections = {}
        self.set("service", state_dir=self.state_dir).set("http", listen="127.0.0.1:0")
        if database:
            self.set("database main", url=database.url)
        if not isinstance(modems, dict):
            modems = {f"m{index}": device for index, device in enumerate(modems or ())}
        for name, device in modems.items():
            self.set(f"modem {name}", device=device)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def set(self, section, **settings):
        """Changes the configuration file. None takes a setting out; a list gets commas."""
        merged = {**self.sections.get(section, {}), **settings}
        self.sections[section] = {key: value for key, value in merged.items() if value is not None}
        return self._write()

    def set_modems(self, **settings):
        """set(), for every modem."""
        for section in [name for name in self.sections if name.startswith("modem ")]:
            self.set(section, **settings)
        return self

    def remove(self, section):
        del self.sections[section]
        return self._write()

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    def start(self, wait=True):
        """Starts `smsbridge run`. With `wait`, returns once every database is connected."""
        assert self.process is None, "it was started already"
        with open(self.log_path, "ab") as log:
            self.process = spawn([*self.wrapper, binary(), "run", "--config", self.config_path],
                                 cwd=self.folder, stdout=log, stderr=log, env=self._environment())
        if wait:
            self.wait_status(lambda status: all(each["connected"] for each in status["databases"]),
                             "its databases")
        return self

    def stop(self):
        """SIGTERM, which must end it with status 0."""
        self.signal(signal.SIGTERM)
        self.wait_exit(0)
        return self

    def kill(self):
        self.signal(signal.SIGKILL)
        self.wait_exit(-signal.SIGKILL)
        return self

    def restart(self, wait=True):
        return self.stop().start(wait)

    def signal(self, number):
        self.assert_running()
        self.process.send_signal(number)

    def wait_exit(self, expect):
        """For a service that has been told to end, or must end by itself."""
        process, self.process = self.process, None
        try:
            code = process.wait(PATIENCE)
        finally:
            process.kill()
            process.wait()
        assert code == expect, f"smsbridge exited with {code}, not {expect}:\n{self._log_tail()}"

    def assert_running(self):
        assert self.process, "it was not started"
        if not self.running:
            code, self.process = self.process.returncode, None
            raise AssertionError(f"smsbridge exited by itself, with {code}:\n{self._log_tail()}")

    def close(self):
        if self.process:
            self.signal(signal.SIGCONT)
            self.stop()
        assert not _SANITIZER_REPORT.search(self.log()), f"sanitizer report:\n{self._log_tail()}"

    def command(self, *arguments, **options):
        """smsbridge(), with this node's configuration."""
        return smsbridge(*arguments, "--config", self.config_path, cwd=self.folder,
                         env=self._environment(), **options)

    def migrate(self):
        """Creates the tables, so that rows can be there before the service starts."""
        self.command("migrate")
        return self

    def status(self):
        """`status --json`, parsed; None if the service does not answer."""
        output = self.command("status", "--json", expect=None).stdout
        status = json.loads(output) if output.strip() else {}
        return status if "databases" in status else None

    def service_status(self):
        """
        For polling: it asks the service as the command does, but starts no process. It lacks what
        the command adds, which is `running` and each database's `queue`.
        """
        path = self.folder / self.sections["service"]["state_dir"] / "control.json"
        with suppress(OSError, http.client.HTTPException), open(path) as file:
            if _is_locked(file):  # After a crash, another program may have the port.
                control = json.load(file)
                link = http.client.HTTPConnection(control["address"], timeout=PATIENCE)
                with closing(link):
                    link.request("GET", "/api/v1/status",
                                 headers={"Authorization": f"Bearer {control['token']}"})
                    reply = link.getresponse()
                    return json.load(reply) if reply.status == 200 else None
        return None

    def modem(self, name):
        """That modem's entry in the status."""
        return next(modem for modem in self.status()["modems"] if modem["name"] == name)

    def wait_status(self, condition, what="a status", timeout=PATIENCE):
        """Returns the first service_status() for which condition(status) holds."""
        def look():
            self.assert_running()
            status = self.service_status()
            return status and condition(status) and status

        return wait_until(look, lambda: f"{what}; the status is {self.status()}", timeout)

    def wait_modems(self, *names, state="ready", timeout=PATIENCE):
        """Waits until these modems, or all, are in `state`."""
        self.wait_status(lambda status: all(modem["state"] == state for modem in status["modems"]
                                            if not names or modem["name"] in names),
                         f"modems to be {state}", timeout)
        return self

    def log(self):
        """Standard output and error of every run so far."""
        return self.log_path.read_text(encoding="utf-8", errors="replace")

    def wait_log(self, pattern, timeout=PATIENCE):
        """Returns the first match of a regular expression in the log."""
        return wait_until(lambda: re.search(pattern, self.log()), f"/{pattern}/ in the log",
                          timeout)

    def _log_tail(self):
        return "\n".join(self.log().splitlines()[-80:])

    def _environment(self):
        return {**os.environ, **self.environment}

    def _write(self):
        lines = []
        for section, settings in self.sections.items():
            lines += [f"[{section}]", *(f"{key} = {_spell(v)}" for key, v in settings.items()), ""]
        draft = self.config_path.with_suffix(".new")
        draft.write_text("\n".join(lines), encoding="utf-8")
        draft.replace(self.config_path)
        return self

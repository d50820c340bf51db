"""A Wine prefix of its own, in which the only COM ports are those that a test plugs in."""
import glob
import os
import subprocess
import tempfile
from pathlib import Path

from . import PATIENCE, ROOT

PORTS = ("COM3", "COM27")


def windows_path(path):
    return "Z:" + str(Path(path).resolve()).replace("/", "\\")


class Wine:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.prefix = self.folder / "prefix"
        self.drive = self.prefix / "drive_c"
        self.environment = {**os.environ, "WINEPREFIX": str(self.prefix), "LC_ALL": "C.UTF-8",
                            "WINEDEBUG": "-all,err+eventlog", "DISPLAY": "",
                            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe="}
        self._output = self.folder / "wine.log"

    def __enter__(self):
        # Wine gives each of these the first free COM number, whatever its registry says.
        real = [name for kind in ("S", "USB", "ACM") for name in glob.glob(f"/dev/tty{kind}*")]
        assert not real, f"Wine would reach {real}; 'make test-windows' hides them"
        self.prefix.mkdir()
        self.boot()
        for name in PORTS:
            self.run("reg", "add", r"HKLM\Software\Wine\Ports", "/v", name,
                     "/d", self.folder / name)
        self.run("reg", "add", r"HKCU\Software\Wine\WineDbg", "/v", "ShowCrashDialog",
                 "/t", "REG_DWORD", "/d", "0")
        self.reboot()
        return self

    def __exit__(self, *_):
        self.halt()

    def boot(self):
        """The services that this starts keep its output, and Wine writes the Event Log there."""
        with open(self._output, "ab") as output:
            for command in (["wineserver", "--persistent"], ["wine", "wineboot"]):
                subprocess.run(command, env=self.environment, stdin=subprocess.DEVNULL,
                               stdout=output, stderr=output, check=True, timeout=10 * PATIENCE)

    def halt(self):
        """Ends the processes of this prefix, and no others."""
        for option in ("--kill", "--wait"):
            subprocess.run(["wineserver", option], env=self.environment, timeout=PATIENCE)

    def reboot(self):
        self.halt()
        self.boot()

    def events(self):
        return self._output.read_text(errors="replace")

    def plug(self, name, device):
        """Puts a simulated modem's pty behind one of PORTS."""
        (self.folder / name).unlink(missing_ok=True)
        (self.folder / name).symlink_to(device)

    def run(self, *command, expect=0, cwd=ROOT, input="", **variables):
        """Returns standard output and error together. With `expect` None, any status will do."""
        # Not a pipe, which a process that outlives the command would hold open.
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
            status = subprocess.run(["wine", *map(str, command)], cwd=cwd, input=input.encode(),
                                    stdout=output, stderr=output, timeout=15 * PATIENCE,
                                    env={**self.environment, **variables}).returncode
            output.seek(0)
            said = output.read()
        assert expect in (None, status), f"{command} exited with {status}:\n{said}"
        return said

"""
`make test-linux`: the packages, and the service under real systemd. The container needs root. It
has no network and none of this machine's serial ports, and its writes to /usr are discarded.
"""
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import PATIENCE, ROOT, binary, spawn, wait_until

BUILD = Path(binary()).parent
PHONE = "+15555550123"


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=900,
                          **options)
    assert done.returncode == 0, f"{command}:\n{done.stdout}{done.stderr}"
    return done.stdout


def newest(pattern):
    return max(BUILD.glob(pattern), key=lambda path: path.stat().st_mtime)


class Machine:
    """A nearly empty system that shares this one's programs."""

    def __init__(self, folder):
        self.root, self.layer, self.log = folder / "root", folder / "layer", folder / "console"
        self.process = None
        for name in ("usr", "etc", "var/lib/dpkg/updates", "var/lib/dpkg/info", "var/log", "root"):
            (self.root / name).mkdir(parents=True)
        self.layer.mkdir()
        for name in ("bin", "sbin", "lib", "lib64"):
            (self.root / name).symlink_to(f"usr/{name}")
        for name in ("etc/os-release", "etc/ld.so.cache", "var/lib/dpkg/status"):
            shutil.copy(f"/{name}", self.root / name)
        shutil.copytree("/etc/alternatives", self.root / "etc/alternatives", symlinks=True)

    def boot(self):
        with open(self.log, "a") as log:
            self.process = spawn(
                ["systemd-nspawn", "--boot", "--private-network", "--register=no", "--keep-unit",
                 "--console=pipe", "--directory", self.root, f"--overlay=/usr:{self.layer}:/usr",
                 "--", "systemd.unit=multi-user.target", "systemd.firstboot=no"],
                stdout=log, stderr=log)
        wait_until(lambda: self.succeeds("systemctl is-active multi-user.target"),
                   self.log.read_text, 4 * PATIENCE)

    def halt(self):
        self.process.send_signal(signal.SIGTERM)
        self.process.wait(4 * PATIENCE)

    def command(self, script):
        children = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children")
        init = (children.read_text().split() or ["0"])[-1]
        return ["nsenter", "--target", init, "--all", "env", "-i", "PATH=/usr/sbin:/usr/bin",
                "sh", "-ec", script]

    def succeeds(self, script):
        return subprocess.run(self.command(script), capture_output=True).returncode == 0

    def shell(self, script, **options):
        return run(*self.command(script), **options).strip()

    def service(self, name):
        return self.shell(f"systemctl show smsbridge --value --property {name}")

    def install(self, package):
        shutil.copy(package, self.root / "root/package.deb")
        # A build machine's rule against starting services is not the container's.
        self.shell("rm -f /usr/sbin/policy-rc.d; dpkg --install /root/package.deb")

    def plug_in_a_modem(self):
        """Open to the group dialout alone, as a real one is."""
        self.shell("mkdir -p /run/modems; "
                   "systemd-run smsbridge simulate --folder /run/modems --air /root/air")
        wait_until(lambda: self.succeeds("test -e /run/modems/modem0"), "the modem")
        self.shell("chgrp dialout /run/modems/modem0; chmod 660 /run/modems/modem0")

    def send(self, text):
        self.shell(f"smsbridge send --wait --timeout {PATIENCE}s {PHONE} {text}")


@pytest.fixture
def machine(tmp_path):
    assert os.geteuid() == 0, "systemd-nspawn needs root"
    machine = Machine(tmp_path)
    try:
        machine.boot()
        yield machine
    finally:
        subprocess.run(machine.command("journalctl --no-pager -n 60 -u smsbridge"))
        machine.halt()


def with_higher_version(package, folder):
    run("dpkg-deb", "--raw-extract", package, folder / "next")
    control = folder / "next/DEBIAN/control"
    control.write_text(re.sub(r"(?m)^Version: .*", r"\g<0>+1", control.read_text()))
    run("dpkg-deb", "--build", folder / "next", folder / "next.deb")
    return folder / "next.deb"


def test_the_package_is_clean_under_lintian():
    assert run("lintian", "--fail-on", "error,warning", newest("smsbridge_*.deb")) == ""


def test_the_service_under_systemd(machine, tmp_path):
    package = newest("smsbridge_*.deb")
    machine.install(package)
    assert machine.service("ActiveState") == "active"
    assert "dialout" in machine.shell("id smsbridge")
    score = machine.shell("systemd-analyze security smsbridge | tail -1")
    print(score)
    assert float(re.search(r"\d+\.\d", score)[0]) <= 2.5
    assert "--wait" in machine.shell(
        "bash -c '. /usr/share/bash-completion/completions/smsbridge; "
        "COMP_WORDS=(smsbridge send --w); COMP_CWORD=2 _smsbridge smsbridge; echo $COMPREPLY'")

    machine.plug_in_a_modem()
    machine.shell("smsbridge init --port /run/modems/modem0 --daily-limit 100 --user ana",
                  input="a long password\n")
    machine.send("first")
    machine.shell("smsbridge check")
    assert machine.shell("find /var/lib/smsbridge ! -user smsbridge") == ""
    assert not machine.succeeds("setpriv --reuid 65534 --regid 65534 --clear-groups "
                                "cat /etc/smsbridge/smsbridge.conf")
    fed = machine.service("WatchdogTimestampMonotonic")
    wait_until(lambda: machine.service("WatchdogTimestampMonotonic") != fed, "the watchdog")

    machine.shell("systemctl kill --signal KILL smsbridge")
    machine.send("killed")
    assert machine.service("NRestarts") == "1"

    pid = machine.service("MainPID")
    machine.shell("sed -i s/100/200/ /etc/smsbridge/smsbridge.conf; systemctl reload smsbridge")
    assert '"day": 200' in machine.shell("smsbridge status --json")
    machine.shell("echo nonsense >>/etc/smsbridge/smsbridge.conf")
    assert not machine.succeeds("systemctl reload smsbridge")
    machine.shell("sed -i /nonsense/d /etc/smsbridge/smsbridge.conf")
    assert machine.service("MainPID") == pid

    machine.install(with_higher_version(package, tmp_path))
    assert machine.service("MainPID") not in (pid, "0")
    machine.send("upgraded")
    assert "ana" in machine.shell("smsbridge user list")

    machine.halt()
    machine.boot()
    machine.plug_in_a_modem()
    machine.send("rebooted")
    assert re.findall(r'"text":"(\w+)"', machine.shell("cat /root/air")) \
        == ["first", "killed", "upgraded", "rebooted"]

    machine.shell("systemctl stop smsbridge")
    assert (machine.service("Result"), machine.service("ExecMainStatus")) == ("success", "0")
    machine.shell("dpkg --remove smsbridge; test -s /etc/smsbridge/smsbridge.conf")
    machine.shell("dpkg --purge smsbridge; test -s /var/lib/smsbridge/smsbridge.db")


ASK = """
import json, sys, urllib.error, urllib.request
token, path, body = sys.argv[1:]
request = urllib.request.Request(f"http://127.0.0.1:8160/api/v1/{path}", body.encode() or None,
                                 {"Authorization": f"Bearer {token}"})
try:
    print(urllib.request.urlopen(request).read().decode())
except urllib.error.HTTPError as refusal:
    print(refusal.read().decode())
"""


def test_the_console_changes_the_configuration_under_systemd(machine):
    machine.install(newest("smsbridge_*.deb"))
    token = machine.shell("smsbridge token add console --role admin")
    conf = "/etc/smsbridge/smsbridge.conf"

    def ask(path, body=""):
        return json.loads(machine.shell(shlex.join(["python3", "-c", ASK, token, path, body])))

    def change(kind, **body):
        return ask(f"settings/{kind}", json.dumps({"version": ask("settings")["version"], **body}))

    machine.shell("systemd-run smsbridge simulate --tcp --air /root/air")
    device = wait_until(lambda: re.search(r"tcp://\S+", machine.shell("journalctl -o cat")))[0]
    [found] = ask("scan", json.dumps({"ports": [device]}))["modems"]
    before = machine.shell(f"cat {conf}")
    assert change("modem", name="first", add=True, values=found["values"])["applied"]
    machine.send("edited")
    assert machine.shell(f"cat {conf}.previous") == before
    assert machine.shell(f"stat -c '%U %G %a' {conf} {conf}.previous").splitlines() \
        == ["smsbridge smsbridge 640"] * 2

    machine.shell(f"sed -i s/first/second/ {conf}; echo '# by hand' >>{conf}")
    assert change("sending", values={"max_parts": "3"})["applied"]
    machine.shell(f"chown root {conf}")
    assert change("sending", values={"max_parts": "4"})["reason"] == "not_writable"

    # A file that the service could have written does not get root's rights.
    machine.shell("echo word >/root/word; "
                  f"printf '[database main]\\nurl = sqlite:/var/lib/smsbridge/a.db\\n"
                  f"password_file = /root/word\\n' >>{conf}; chmod 700 /root; smsbridge config")
    assert "Permission denied" in machine.shell("smsbridge check 2>&1 || true")


def test_hooks_and_spool_folders_under_systemd(machine):
    machine.install(newest("smsbridge_*.deb"))
    machine.shell("systemd-sysusers --inline 'u app -' 'm smsbridge app'; "
                  "install -d -m 2770 -g app /var/spool/sms/out /var/spool/sms/sent /srv/hook; "
                  "systemctl restart smsbridge")
    machine.shell("install /dev/stdin /srv/hook/run", input="""#!/usr/bin/python3
import mmap, os
mmap.mmap(-1, 4096, prot=mmap.PROT_WRITE | mmap.PROT_EXEC)  # as PHP and Node.js do
try:
    os.nice(1)
    open("/srv/hook/free", "w")
except OSError:
    open("/srv/hook/confined", "w")
""")
    machine.plug_in_a_modem()
    machine.shell("cat >>/etc/smsbridge/smsbridge.conf; systemctl reload smsbridge", input="""
[modem first]
device = /run/modems/modem0
[spool files]
outgoing = /var/spool/sms/out
sent = /var/spool/sms/sent
[hook probe]
command = /srv/hook/run
events = status
""")
    as_application = "setpriv --reuid app --regid app --clear-groups sh -ec"
    machine.shell(f"{as_application} 'echo spooled >/var/spool/sms/out/OUT{PHONE}.txt'")
    wait_until(lambda: machine.succeeds(f"{as_application} 'grep spooled /var/spool/sms/sent/*'"))
    wait_until(lambda: machine.succeeds("test -e /srv/hook/confined"))

    machine.shell("install -D -m 644 -t /etc/systemd/system/smsbridge.service.d "
                  "/usr/share/smsbridge/systemd/hooks.conf; "
                  "systemctl daemon-reload; systemctl restart smsbridge")
    machine.send("again")
    wait_until(lambda: machine.succeeds("test -e /srv/hook/free"))


def from_a_clone(folder):
    run("git", "clone", "--quiet", f"file://{ROOT}", folder)


def from_the_tarball(folder):
    folder.mkdir()
    run("tar", "-xzf", newest("smsbridge-*.tar.gz"), "--strip-components=1", "-C", folder)


@pytest.mark.parametrize("fetch", [from_a_clone, from_the_tarball])
def test_it_installs_and_works_with_the_sources_gone(fetch, tmp_path):
    sources, staged = tmp_path / "sources", tmp_path / "staged"
    fetch(sources)
    run("make", "-C", sources, f"-j{os.cpu_count()}", "install", "PREFIX=/opt/sms",
        f"DESTDIR={staged}")
    shutil.rmtree(sources)
    assert "delivered" in run(staged / "opt/sms/bin/smsbridge", "demo", "--once", cwd=tmp_path)
    assert "ExecStart=/opt/sms/bin/smsbridge run" in (
        staged / "opt/sms/lib/systemd/system/smsbridge.service").read_text()
    assert (staged / "opt/sms/share/smsbridge/monitoring/zabbix.yaml").exists()
    assert "node_timeout" in run("man", staged / "opt/sms/share/man/man5/smsbridge.conf.5")

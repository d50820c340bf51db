"""The man page and the shell's completion are made from the program's help, and lose no command."""
import re
import subprocess

from harness import ROOT, binary
from harness.gateway import smsbridge

LINUX = ROOT / "packaging/linux"


def commands():
    listed = smsbridge("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listed.splitlines()]


def test_the_man_page_has_every_command():
    page = subprocess.check_output([LINUX / "manual", binary(), "1"], text=True)
    assert re.findall(r'^\.SS "([^ "]+)', page.replace("\\-", "-"), re.M) == commands()


def test_every_command_is_completed():
    script = '. "$0"; COMP_WORDS=("$1" ""); COMP_CWORD=1; _smsbridge "$1"; echo ${COMPREPLY[@]}'
    offered = subprocess.check_output(["bash", "-c", script, LINUX / "completion.bash", binary()],
                                      text=True)
    assert offered.split() == ["--help", "--version", *commands()]

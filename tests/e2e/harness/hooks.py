"""A shell script for hooks and their peers, which records what it was given."""
import dataclasses
from pathlib import Path

from . import PATIENCE, wait_until


@dataclasses.dataclass
class Run:
    arguments: list
    variables: dict


class Script:
    """`then` is more shell, which runs once the record is written. $HERE is its folder."""

    def __init__(self, folder, then=""):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True)
        self.path = self.folder / "on-sms"
        self.write(then)

    def write(self, then):
        draft = self.folder / "draft"
        draft.write_text(f"""#!/bin/sh
HERE='{self.folder}'
{{ printf '%s\\0' $# "$@"; cat /proc/$$/environ; }} >"$HERE/$$.new"
mv "$HERE/$$.new" "$HERE/$(date +%s%N).run"
{then}
""")
        draft.chmod(0o755)
        draft.replace(self.path)

    def runs(self):
        found = []
        for path in sorted(self.folder.glob("*.run")):
            count, *words = path.read_bytes().decode(errors="replace").split("\0")[:-1]
            found.append(Run(words[:int(count)],
                             dict(word.split("=", 1) for word in words[int(count):])))
        return found

    def wait(self, count=1, timeout=PATIENCE):
        wait_until(lambda: len(self.runs()) >= count, lambda: f"{count} runs: {self.runs()}",
                   timeout)
        return self.runs()


def wait_problem(gateway, code):
    def found(status):
        return [each for each in status["attention"] if each["code"] == code]

    return found(gateway.wait_status(found, code))[0]


def wait_no_problem(gateway):
    gateway.wait_status(lambda status: not status["attention"], "no problem")

"""A set of spool folders, as an application uses them."""
import os
from pathlib import Path

from . import wait_until

KINDS = ("outgoing", "sent", "failed", "incoming")


class Folders:
    def __init__(self, root):
        self.root = Path(root)
        for kind in KINDS:
            setattr(self, kind, self.root / kind)
            getattr(self, kind).mkdir(parents=True)

    def serve(self, gateway, format, **settings):
        """Makes these the folders of [spool old]."""
        paths = {kind: getattr(self, kind) for kind in KINDS}
        gateway.set("spool old", format=format, **{**paths, **settings})
        return self

    def drop(self, name, content):
        """Writes the file elsewhere, and moves it in."""
        draft = self.root / "draft"
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.rename(self.outgoing / name)

    def names(self, kind):
        return sorted(name for name in os.listdir(self.root / kind) if not name.startswith("."))

    def files(self, kind):
        return {name: (self.root / kind / name).read_bytes() for name in self.names(kind)}

    def wait(self, kind, count):
        """{name: content}, once there are that many."""
        wait_until(lambda: len(self.names(kind)) >= count,
                   lambda: f"{count} files in {kind}, which has {self.names(kind)[:30]}")
        return self.files(kind)

    def taken(self):
        """The files that smsbridge has taken, and that have no outcome yet."""
        return [path.name for path in self.outgoing.glob(".smsbridge/*.*")]


def split_smstools(content):
    """({header: value}, the bytes after the blank line)"""
    head, _, text = content.partition(b"\n\n")
    return dict(line.strip().split(": ", 1) for line in head.decode().split("\n")), text

"""A real ZooKeeper on loopback, and a client to write to it."""
import ctypes
import socket
import subprocess
from contextlib import suppress

from . import free_port, spawn, wait_until

_EPHEMERAL = 1


class ZooKeeper:
    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.process = None
        folder.mkdir()
        (folder / "zoo.cfg").write_text(
            f"dataDir={folder}\nclientPortAddress=127.0.0.1\nclientPort={self.port}\n"
            "admin.enableServer=false\nforceSync=no\npreAllocSize=64\n"
            "tickTime=100\nmaxSessionTimeout=3000\n")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        with open(self.folder / "server.log", "ab") as log:
            self.process = spawn(
                ["java", "-Xmx64m", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
                 "-cp", "/usr/share/java/zookeeper.jar",
                 "org.apache.zookeeper.server.ZooKeeperServerMain", self.folder / "zoo.cfg"],
                stdout=log, stderr=subprocess.STDOUT)
        wait_until(self._serves, lambda: f"ZooKeeper: {(self.folder / 'server.log').read_text()}")
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def _serves(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 1) as link:
            link.sendall(b"srvr")
            return b"Mode: standalone" in link.makefile("rb").read()
        return False


class Session:
    """A client, for a `with`. Its ephemeral nodes end with it."""

    def __init__(self, zookeeper):
        self._library = ctypes.CDLL("libzookeeper_mt.so.2")
        self._library.zoo_set_debug_level(0)
        self._library.zookeeper_init.restype = ctypes.c_void_p
        self._handle = ctypes.c_void_p(self._library.zookeeper_init(
            f"127.0.0.1:{zookeeper.port}".encode(), None, 3000, None, None, 0))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._library.zookeeper_close(self._handle)

    def create(self, path, text="", ephemeral=False):
        anyone = ctypes.byref(ctypes.c_char.in_dll(self._library, "ZOO_OPEN_ACL_UNSAFE"))
        self._write(self._library.zoo_create, path, text, anyone, _EPHEMERAL * ephemeral, None, 0)

    def set(self, path, text):
        self._write(self._library.zoo_set, path, text, -1)

    def exists(self, path):
        return self._library.zoo_exists(self._handle, path.encode(), 0, None) == 0

    def _write(self, call, path, text, *rest):
        result = call(self._handle, path.encode(), text.encode(), len(text.encode()), *rest)
        assert result == 0, f"ZooKeeper answered {result} for {path}"

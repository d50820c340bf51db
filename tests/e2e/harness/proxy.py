"""A loopback TCP proxy that fails as networks do."""
import re
import socket
import struct
import threading
from collections import Counter
from contextlib import suppress


class Trap:
    """Waits for a connection that sends each of `patterns` in turn, and then sets `sprung`."""

    def __init__(self, patterns, delivered):
        self.delivered = delivered
        self.sprung = threading.Event()
        self._patterns = [re.compile(pattern, re.DOTALL) for pattern in patterns]
        self._matched = Counter()

    def catches(self, link, request):
        self._matched[link] += bool(self._patterns[self._matched[link]].search(request))
        return self._matched[link] == len(self._patterns)


class _Link:
    def __init__(self, client):
        self.client = client
        self.server = None
        self.forgotten = False
        self.trap = None  # one that has caught a request, and waits for the reply

    def cut(self):
        for end in filter(None, (self.client, self.server)):
            with suppress(OSError):
                end.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                end.shutdown(socket.SHUT_RDWR)


class Proxy:
    """
    Passes `port` on to the loopback port `target`, which may be changed at any time.

    stall()   holds everything back, new connections too, and resume() delivers it late.
    refuse()  closes every connection, new ones too, until resume().
    drop()    closes the present connections.
    forget()  makes the present connections silent for ever: neither end is told anything.

    stall(), forget(), resume() is a firewall that has rebooted.
    """

    def __init__(self, target):
        self.target = target
        self.requests = 0  # pieces of data from clients
        self._links = []
        self._traps = []
        self._threads = []
        self._refusing = False
        self._lock = threading.RLock()
        self._flowing = threading.Event()
        self._flowing.set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._start(self._accept)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def stall(self):
        self._flowing.clear()
        return self

    def refuse(self):
        self._refusing = True
        return self.drop()

    def resume(self):
        self._refusing = False
        self._flowing.set()
        return self

    def drop(self):
        with self._lock:
            for link in self._links:
                link.cut()
        return self

    def forget(self):
        with self._lock:
            for link in self._links:
                link.forgotten = True
        return self

    def swallow_reply(self, *patterns):
        """
        The request that completes `patterns` (regular expressions, as bytes) reaches the server,
        and its connection is then forgotten. Patterns cannot see through TLS.
        """
        return self._set(Trap(patterns, delivered=True))

    def swallow_request(self, *patterns):
        """The same, but that request does not reach the server."""
        return self._set(Trap(patterns, delivered=False))

    def close(self):
        self.refuse()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._threads[0].join()
        self.drop()
        self._flowing.set()
        for thread in self._threads:
            thread.join()
        self._listener.close()
        for link in self._links:
            self._release(link)

    def _set(self, trap):
        with self._lock:
            self._traps.append(trap)
        return trap

    def _start(self, job, *arguments):
        thread = threading.Thread(target=job, args=arguments, daemon=True)
        self._threads = [*self._threads[:1], *(t for t in self._threads[1:] if t.is_alive()),
                         thread]
        thread.start()

    def _accept(self):
        with suppress(OSError):
            while True:
                link = _Link(self._listener.accept()[0])
                with self._lock:
                    self._links.append(link)
                self._start(self._serve, link)

    def _serve(self, link):
        self._flowing.wait()
        with suppress(OSError):
            if not self._refusing and not link.forgotten:
                link.server = socket.create_connection(("127.0.0.1", self.target))
                for end in link.client, link.server:
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                replies = threading.Thread(target=self._pump, daemon=True,
                                           args=(link, link.server, link.client, self._see_reply))
                replies.start()
                self._pump(link, link.client, link.server, self._see_request)
                replies.join()
        if not link.forgotten:
            with self._lock:
                self._links.remove(link)
                self._release(link)

    def _pump(self, link, source, sink, see):
        with suppress(OSError):
            while data := source.recv(1 << 20):
                self._flowing.wait()
                if not link.forgotten:
                    see(link, data)
                if not link.forgotten:
                    sink.sendall(data)
        self._flowing.wait()
        if not link.forgotten:
            link.cut()

    def _see_request(self, link, data):
        with self._lock:
            self.requests += 1
            traps = [] if link.trap else self._traps
            if trap := next((trap for trap in traps if trap.catches(link, data)), None):
                self._traps.remove(trap)
                link.trap = trap
        if link.trap and not link.trap.delivered:
            self._see_reply(link, b"")

    @staticmethod
    def _see_reply(link, _):
        if link.trap:
            link.forgotten = True
            link.trap.sprung.set()

    @staticmethod
    def _release(link):
        for end in filter(None, (link.client, link.server)):
            end.close()

"""A loopback TCP proxy that fails as networks do."""
import re
import socket
import struct
import threading
from contextlib import suppress


class Trap:
    """Waits for a request. `sprung` is set once it has caught one."""

    def __init__(self, pattern, answer, delivered):
        self.pattern = re.compile(pattern, re.DOTALL)
        self.answer = answer and re.compile(answer, re.DOTALL)
        self.delivered = delivered
        self.sprung = threading.Event()


class _Link:
    def __init__(self, client):
        self.client = client
        self.server = None
        self.forgotten = False
        self.trap = None  # one that has seen its request, and waits for the answer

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
        self.accepted = 0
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

    def swallow_reply(self, pattern=b"", answer=None):
        """
        The next request that matches the bytes `pattern` reaches the server, and its connection is
        then forgotten. With `answer`, that happens only at the first reply from then on that
        matches it. Patterns cannot see through TLS.
        """
        return self._set(Trap(pattern, answer, delivered=True))

    def swallow_request(self, pattern):
        """The connection is forgotten just before the next request that matches."""
        return self._set(Trap(pattern, None, delivered=False))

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
                    self.accepted += 1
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
            trap = next((trap for trap in self._traps if trap.pattern.search(data)), None)
            if trap and trap.delivered:
                link.trap = trap
            elif trap:
                self._spring(link, trap)

    def _see_reply(self, link, data):
        with self._lock:
            trap = link.trap
            if trap in self._traps and (not trap.answer or trap.answer.search(data)):
                self._spring(link, trap)

    def _spring(self, link, trap):
        self._traps.remove(trap)
        link.forgotten = True
        trap.sprung.set()

    @staticmethod
    def _release(link):
        for end in filter(None, (link.client, link.server)):
            end.close()

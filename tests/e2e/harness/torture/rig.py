"""The nodes, their databases, modems and links, and the record that is kept of them."""
import time
from pathlib import Path

from .. import wait_until
from ..audit.record import Customer, Interruption, Record
from ..gateway import Gateway
from ..outboxes import OUTBOXES
from ..proxy import Proxy
from ..simulator import Simulator
from .links import IN_FLIGHT, Link
from .traffic import Application, Traffic

NODE_TIMEOUT = 3
MAX_ATTEMPTS = 3
CUSTOMERS = ("shop", "clinic")
SETTLING_SECONDS = 180


class Rig:
    """`stack` takes it down. Each node reaches the database server through a proxy of its own."""

    def __init__(self, stack, folder, databases, options, fake_clocks):
        self.options = options
        nodes = range(options.nodes)
        self.server = databases[0].server
        self.applications = [Application(name, OUTBOXES[options.layout](database).create())
                             for name, database in zip(CUSTOMERS, databases)]
        names = [each.name for each in self.applications]
        modems = options.nodes * options.modems
        self.links = [stack.enter_context(Link(folder, node, modems + node))
                      for node in nodes if options.links]
        self.record = Record(
            {name: Customer({f"m{modem}" for node in nodes
                             for modem in self._modems_open_to(name, node)}
                            | {link.name for link in self.links}) for name in names},
            {f"m{modem}": names[modem % options.modems * len(names) // options.modems]
             for modem in range(modems + len(self.links))},
            MAX_ATTEMPTS, time.time() - time.monotonic())
        self.record.windows = {link.name: IN_FLIGHT for link in self.links}
        self.simulator = stack.enter_context(Simulator(
            folder, modems=modems, send_ms=5, keep_reports=True, reset_ms=100))
        self.proxies = [stack.enter_context(Proxy(self.server.port)) for _ in nodes if self.server]
        self.nodes = [stack.enter_context(Gateway(folder / f"node{node}")) for node in nodes]
        for node in nodes:
            self._configure(node)
            if fake_clocks:
                self._fake_clock(node)
        self.traffic = Traffic(self.record, self.applications, self.simulator, self.links, options)

    def modems_of(self, node):
        return range(node * self.options.modems, (node + 1) * self.options.modems)

    def channels_of(self, node):
        return [*self.modems_of(node), *(link.number for link in self.links[node:node + 1])]

    def _modems_open_to(self, customer, node):
        """Of each node's modems, the first is the shop's, the last the clinic's, others shared."""
        modems = self.modems_of(node)
        if len(self.applications) == 1:
            return modems
        return modems[:-1] if customer == CUSTOMERS[0] else modems[1:]

    def _configure(self, node):
        gateway = self.nodes[node]
        gateway.set("service", node_timeout=f"{NODE_TIMEOUT}s")
        gateway.set("sending", look_ahead="2s", max_attempts=MAX_ATTEMPTS)
        gateway.set("receiving", opt_out_keywords="STOP")
        for modem in self.modems_of(node):
            gateway.set(f"modem m{modem}", device=self.simulator.devices[modem],
                        inbox=self.record.inboxes[f"m{modem}"], send_timeout="3s",
                        command_timeout="2s", check_interval="1s", reset_interval="0s")
        links = self.links[node:node + 1]
        for link in links:
            gateway.set(f"smpp {link.name}", **link.settings, inbox=self.record.inboxes[link.name])
        for each in self.applications:
            modems = [f"m{modem}" for modem in self._modems_open_to(each.name, node)]
            modems += [link.name for link in links]
            gateway.set(f"database {each.name}", timeout="2s", **each.outbox.settings(),
                        url=self._url(each.database, node),
                        modems=modems if self.applications[1:] else None)

    def _url(self, database, node):
        if not self.server:
            return database.url
        return database.url_at(self.proxies[node].port) + "?sslmode=disable"

    def _fake_clock(self, node):
        [library] = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
        self.nodes[node].wrapper = [
            "env", f"LD_PRELOAD={library}", f"FAKETIME_TIMESTAMP_FILE={self.set_clock(node, 0)}",
            "FAKETIME_NO_CACHE=1", "FAKETIME_DONT_FAKE_MONOTONIC=1",
            "FAKETIME_FORCE_MONOTONIC_FIX=0", "ASAN_OPTIONS=verify_asan_link_order=0"]

    def set_clock(self, node, offset):
        """That node's process alone sees the wall clock so many seconds ahead."""
        draft = self.nodes[node].folder / "clock.new"
        draft.write_text(f"{offset:+d}\n")
        return draft.replace(draft.with_suffix(""))

    def start(self):
        self.nodes[0].migrate()
        for node in self.nodes:
            node.start().wait_modems()
        self.wait_together()

    def together(self):
        """Whether each node is connected to each database, and sees any other alive there."""
        def sees_all(database):
            return database["connected"] and (
                not self.nodes[1:] or [node["alive"] for node in database["nodes"]] == [True] * 2)

        return all(status and all(map(sees_all, status["databases"]))
                   for status in (node.status() for node in self.nodes))

    def wait_together(self):
        wait_until(self.together, lambda: f"the nodes: {[node.status() for node in self.nodes]}")

    def interrupt(self, modems, began, orderly=False, ended=None):
        ended = ended or time.monotonic()
        for name in (f"m{modem}" for modem in modems):
            self.record.interruptions[name] += [Interruption(began, ended, orderly)
                                                for _ in range(self.record.windows.get(name, 1))]

    def _read_air(self):
        events = self.simulator.take_events()
        for link in self.links:
            events += link.take_as_modem()
            # A centre that ends the connection at a part takes the others in flight with it.
            for at in link.take_cuts():
                self.interrupt([link.number], at, ended=at)
        self.record.see(events)

    def attend(self):
        """Keeps the record up to date, and the traffic going."""
        self._read_air()
        self.traffic.watch()
        self.traffic.go_on()

    def _quiet(self):
        if any(each["waiting"] or each["unacknowledged"] for each in map(Link.state, self.links)):
            return False
        modems = self.simulator.control("state")
        return all(each.rows[id].may_wait for each in self.applications
                   for id in each.outbox.unfinished()) and not any(
            each["reports_pending"] or each["waiting"] or each["slots_used"] for each in modems)

    def settle(self):
        """Whatever is still unfinished after this shows among the findings."""
        end = time.monotonic() + SETTLING_SECONDS
        while not self._quiet() and time.monotonic() < end:
            self._read_air()
            self.traffic.watch()
            time.sleep(0.2)
        self.wait_together()
        time.sleep(1)  # for the last reports to be read
        for node in self.nodes:
            node.wait_status(lambda status: all(each["connected"] and not each["unwritten"]
                                                for each in status["databases"]), "its results")
        for node in self.nodes:
            node.stop()
        self._read_air()
        self.traffic.read_tables()

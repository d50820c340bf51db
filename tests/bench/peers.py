"""
Debian's other SMS gateways, each at its fastest settings, on the modem of a simulator.
Each NAME_on(engine, simulator) gives a sender that has already sent one message.
"""
import itertools
import os
import signal
import socket
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from frame import TEXT, empty_database, scratch
from harness import PATIENCE, free_port, spawn, wait_until
from harness.layouts import add, create_gammu


class Peer:
    def __init__(self, name, process, send):
        self.name, self.pid, self.send = name, process.pid, send

    def send_many(self, messages):
        for recipient, body in messages:
            self.send(recipient, body)

    def warmed_up(self, simulator):
        self.send("+15555550100", TEXT)
        simulator.wait_for_air(1)
        return self


@contextmanager
def daemon(folder, *command):
    log = folder / f"{Path(command[0]).name}.out"
    with open(log, "wb") as output:
        process = spawn(command, cwd=folder, stdout=output, stderr=output, start_new_session=True)
    try:
        yield process
    except Exception:
        print(log.read_text(errors="replace")[-4000:])
        raise
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def gammu_on(engine, simulator):
    """gammu-smsd on PostgreSQL or MariaDB, a process for each modem. One alone loops busily."""
    with scratch() as folder, empty_database(engine) as database, ExitStack() as stack:
        create_gammu(database)
        driver = "native_mysql" if engine == "mysql" else "native_pgsql"
        pause = int(len(simulator.devices) > 1)
        pids = []

        def send(recipient, body, **columns):
            # With the default times, a row would wait for the clock's next whole second.
            add(database, "outbox", DestinationNumber=recipient, TextDecoded=body, CreatorID="",
                SendingDateTime="2020-01-01", SendingTimeOut="2020-01-01", **columns)

        for name, device in ((f"m{n}", device) for n, device in enumerate(simulator.devices)):
            (folder / name).write_text(
                f"[gammu]\ndevice = {device}\nconnection = at\n"
                f"[smsd]\nservice = sql\ndriver = {driver}\nlogfile = stderr\nPhoneID = {name}\n"
                f"host = 127.0.0.1:{database.server.port}\ndatabase = {database.name}\n"
                f"user = {database.user}\npassword = {database.password}\n"
                f"LoopSleep = {pause}\nCommTimeout = {pause}\nStatusFrequency = 0\nReceive = 0\n"
                "CheckSecurity = 0\nCheckBattery = 0\nCheckSignal = 0\nCheckNetwork = 0\n")
            process = stack.enter_context(daemon(folder, "gammu-smsd", "--config", folder / name))
            pids.append(process.pid)
            send("+15555550100", TEXT, SenderID=name)
        simulator.wait_for_air(len(pids))
        peer = Peer("Gammu", process, send)
        peer.pids = pids
        yield peer


@contextmanager
def smstools_on(_engine, simulator):
    """smstools3, which takes files in a folder, holding the radio link."""
    with scratch() as folder:
        spools = ("outgoing", "checked", "incoming")
        for spool in spools:
            (folder / spool).mkdir()
        (folder / "smsd.conf").write_text(
            "".join(f"{spool} = {folder / spool}\n" for spool in spools) +
            f"devices = modem\npidfile = {folder}/pid\ninfofile = {folder}/info\n"
            "delaytime = 1\ndelaytime_mainprocess = 1\nloglevel = 4\n"
            f"[modem]\ndevice = {simulator.device}\ninit = AT+CMMS=2\nincoming = no\n"
            "rtscts = no\ncheck_network = 0\nsend_delay = 0\n")
        numbers = itertools.count()

        def send(recipient, body):
            draft = folder / f"{next(numbers):07}"
            draft.write_text(f"To: {recipient.lstrip('+')}\n\n{body}")
            draft.rename(folder / "outgoing" / draft.name)

        with daemon(folder, "/usr/sbin/smsd", "-t", f"-c{folder}/smsd.conf") as process:
            yield Peer("smstools3", process, send).warmed_up(simulator)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def kannel_on(_engine, simulator):
    """Kannel, which takes HTTP requests, holding the radio link."""
    admin, boxes, http = free_port(), free_port(), free_port()
    with scratch() as folder, ExitStack() as stack:
        config = folder / "kannel.conf"
        config.write_text(
            f"group = core\nadmin-port = {admin}\nadmin-interface = 127.0.0.1\n"
            f"admin-password = bench\nsmsbox-port = {boxes}\nsmsbox-interface = 127.0.0.1\n\n"
            f"group = smsc\nsmsc = at\nmodemtype = plain\ndevice = {simulator.device}\n"
            "speed = 115200\n\n"
            "group = modems\nid = plain\nname = plain\nenable-mms = true\nsendline-sleep = 0\n"
            'init-string = "AT+CNMI=2,2,0,1,0"\n\n'
            f"group = smsbox\nbearerbox-host = 127.0.0.1\nsendsms-port = {http}\n"
            "sendsms-interface = 127.0.0.1\nglobal-sender = 1\n\n"
            "group = sendsms-user\nusername = bench\npassword = bench\n")
        for program, port in (("bearerbox", boxes), ("smsbox", http)):
            command = (f"/usr/sbin/{program}", "-v", "2", config)
            process = stack.enter_context(daemon(folder, *command))
            wait_until(lambda: listens(port), program)
        client = build_opener(ProxyHandler({}))

        def send(recipient, body):
            query = urlencode({"user": "bench", "pass": "bench", "to": recipient, "text": body})
            client.open(f"http://127.0.0.1:{http}/cgi-bin/sendsms?{query}",
                        timeout=PATIENCE).close()

        yield Peer("Kannel", process, send).warmed_up(simulator)


PEERS = (gammu_on, smstools_on, kannel_on)

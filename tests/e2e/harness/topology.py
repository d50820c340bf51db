"""What stands around a database server: replicas, pgbouncer and certificates."""
import shutil
import subprocess

from . import PATIENCE, free_port, spawn, wait_until
from .databases import PASSWORD, USER
from .servers import MysqlServer, PostgresServer, unprivileged


class _Pair:
    """
    A primary with one database, and a replica that follows it.

        with replicated("postgres") as pair:
            pair.catch_up().stop_following()  # it lags from here on
            pair.primary.kill()
            pair.promote()  # pair.copy is pair.database as the replica has it
    """

    def __enter__(self):
        try:
            self.database = self.primary.start().create_database()
            self._follow()
        except BaseException:
            self.__exit__()
            raise
        self.copy = self.replica.database_type(self.replica, self.database.name)
        return self.catch_up()

    def __exit__(self, *_):
        for name in "database", "copy":
            if hasattr(self, name):
                getattr(self, name).close()
        try:
            self.replica.remove()
        finally:
            self.primary.remove()

    @staticmethod
    def _run(server, *statements):
        with server.admin() as admin:
            for sql in statements:
                admin.execute(sql)

    @staticmethod
    def _value(server, sql, *values):
        with server.admin() as admin:
            return admin.value(sql, *values)


class PostgresPair(_Pair):
    def __init__(self):
        self.primary, self.replica = PostgresServer(), PostgresServer()

    def _follow(self):
        source = f"host=127.0.0.1 port={self.primary.port} user=admin password={PASSWORD}"
        self.replica.prepare().run_tool("pg_basebackup", "--dbname", source, "--pgdata",
                                        self.replica.data, "--write-recovery-conf", "--no-sync",
                                        "--checkpoint=fast", "--no-manifest")
        self.replica.start()

    def catch_up(self):
        position = self._value(self.primary, "SELECT pg_current_wal_flush_lsn()")
        wait_until(lambda: self._value(self.replica, "SELECT pg_last_wal_replay_lsn() >= ?",
                                       position), "the replica to catch up")
        return self

    def stop_following(self):
        self._run(self.replica, "ALTER SYSTEM SET primary_conninfo = ''", "SELECT pg_reload_conf()")
        followers = "SELECT count(*) FROM pg_stat_replication"
        wait_until(lambda: not self._value(self.primary, followers), "the replica to disconnect")
        return self

    def demote(self):
        """The primary takes no more writes, and keeps its connections."""
        self._run(self.primary, "ALTER SYSTEM SET default_transaction_read_only = on",
                  "SELECT pg_reload_conf()")
        wait_until(lambda: self._value(self.primary, "SHOW transaction_read_only") == "on")
        return self

    def promote(self):
        assert self._value(self.replica, "SELECT pg_promote()")
        return self


class MysqlPair(_Pair):
    def __init__(self):
        self.primary = MysqlServer({"log_bin": "binlog", "server_id": 1})
        self.replica = MysqlServer({"server_id": 2, "read_only": "on", "relay_log": "relay",
                                    "slave_skip_errors": 1396})  # Each made its own users.
        self.mariadb = self.primary.is_mariadb

    def _follow(self):
        change, source = ("MASTER", "MASTER") if self.mariadb else ("REPLICATION SOURCE", "SOURCE")
        self._run(self.replica.start(),
                  f"CHANGE {change} TO {source}_HOST = '127.0.0.1', {source}_USER = 'admin', "
                  f"{source}_PORT = {self.primary.port}, {source}_PASSWORD = '{PASSWORD}'"
                  + ("" if self.mariadb else ", GET_SOURCE_PUBLIC_KEY = 1"), "START REPLICA")

    def catch_up(self):
        with self.primary.admin() as admin:
            [log] = admin.query("SHOW MASTER STATUS" if self.mariadb else "SHOW BINARY LOG STATUS")
        waited = self._value(self.replica, "SELECT MASTER_POS_WAIT(?, ?, ?)", log["File"],
                             log["Position"], PATIENCE)
        assert waited is not None and waited >= 0, f"it does not follow:\n{self.replica.log()}"
        return self

    def stop_following(self):
        self._run(self.replica, "STOP REPLICA")
        return self

    def demote(self):
        """The primary takes no more writes, and keeps its connections."""
        self._run(self.primary, "SET GLOBAL read_only = ON")
        return self

    def promote(self):
        self._run(self.replica, "STOP REPLICA", "RESET REPLICA ALL", "SET GLOBAL read_only = OFF")
        return self


def replicated(engine):
    return {"postgres": PostgresPair, "mysql": MysqlPair}[engine]()


class Pgbouncer:
    """In transaction mode, in front of a running PostgresServer, with few server connections."""

    def __init__(self, server, pool_size=3):
        self.server, self.pool_size = server, pool_size
        self.port = self.process = None

    def __enter__(self):
        program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
        folder = self.server.folder
        (folder / "users.txt").write_text(f'"{USER}" "{PASSWORD}"\n')
        self.server.own(folder / "users.txt")
        for _ in range(5):  # Another process may take the port first.
            self.port = free_port()
            (folder / "pgbouncer.ini").write_text(self._settings())
            self.server.own(folder / "pgbouncer.ini")
            with open(folder / "pgbouncer.log", "wb") as log:
                self.process = spawn([program, "pgbouncer.ini"], cwd=folder, stdout=log, stderr=log,
                                     **unprivileged())
            wait_until(lambda: self.process.poll() is not None or "process up" in self.log(),
                       self.log)
            if self.process.poll() is None:
                return self
        raise AssertionError(f"pgbouncer did not start:\n{self.log()}")

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def log(self):
        return (self.server.folder / "pgbouncer.log").read_text()

    def _settings(self):
        return "\n".join([
            "[databases]", f"* = host=127.0.0.1 port={self.server.port}",
            "[pgbouncer]", "listen_addr = 127.0.0.1", f"listen_port = {self.port}",
            "unix_socket_dir =", "auth_type = scram-sha-256", "auth_file = users.txt",
            "pool_mode = transaction", f"default_pool_size = {self.pool_size}",
            "server_round_robin = 1", "server_login_retry = 0.2", ""])


def make_certificate(folder, name, host="127.0.0.1", issuer=None, rsa=False):
    """Gives the paths of a new certificate and its key. Without `issuer`, it is an authority."""
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    kind = ["rsa:2048"] if rsa else ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command = ["openssl", "req", "-x509", "-newkey", *kind,
               "-nodes", "-days", "2", "-out", certificate, "-keyout", key, "-subj", f"/CN={name}"]
    if issuer:
        command += ["-CA", issuer[0], "-CAkey", issuer[1], "-addext", f"subjectAltName=IP:{host}",
                    "-addext", "basicConstraints=CA:FALSE"]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


def with_tls(server, authority, host="127.0.0.1"):
    """Gives a server that is not started yet a certificate for `host`."""
    certificate, key = make_certificate(server.prepare().folder, "server", host, authority)
    trusted = shutil.copy(authority[0], server.folder / "authority.pem")
    for path in certificate, key, trusted:
        server.own(path)
    if server.engine == "postgres":
        server.settings.update(ssl="on", ssl_cert_file=certificate, ssl_key_file=key,
                               ssl_ca_file=trusted)
    else:
        server.settings.update(ssl_cert=certificate, ssl_key=key, ssl_ca=trusted)
    return server

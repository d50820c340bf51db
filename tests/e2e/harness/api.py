"""A client of the HTTP API. It checks every answer against docs/openapi.json."""
import http.client
import itertools
import json
import re
from contextlib import closing
from urllib.parse import urlencode

import jsonschema

from . import PATIENCE, ROOT, wait_until

DESCRIPTION = json.loads((ROOT / "docs/openapi.json").read_text())
PASSWORD = "correct horse battery"

_names = itertools.count(1)


def _whole(path):
    return path if path.startswith("/") else f"/api/v1/{path}"


def operation_of(method, path):
    for pattern, operations in DESCRIPTION["paths"].items():
        if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", pattern), path) and method in operations:
            return operations[method]
    return None


def _check_against_description(method, path, status, media, content):
    operation = operation_of(method.lower(), path)
    if status < 400:
        assert operation, f"{method} {path} is not described"
        response = operation["responses"][str(status)]
    else:
        response = operation and operation["responses"].get(str(status))
        response = response or DESCRIPTION["components"]["responses"]["Error"]
    schema = {**response["content"][media]["schema"], "components": DESCRIPTION["components"]}
    jsonschema.Draft202012Validator(schema).validate(content)


class Api:
    """Paths without a leading / are under /api/v1. Keyword arguments make the query."""

    def __init__(self, port, token=None, tls=None):
        self.port, self.tls = port, tls
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.status = self.reply_headers = None

    def connect(self):
        if self.tls:
            return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE,
                                               context=self.tls)
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def exchange(self, method, path, body, headers=None):
        """Gives the reply and its bytes, whatever they are."""
        with closing(self.connect()) as link:
            link.request(method, _whole(path), body,
                         {"Content-Type": "application/json", **self.headers, **(headers or {})})
            reply = link.getresponse()
            return reply, reply.read()

    def ask(self, method, path, body=None, expect=None, headers=None, **query):
        """Gives the content. Without `expect`, the status must be a success; 0 takes any."""
        path = _whole(path)
        if isinstance(body, (dict, list)):
            body = json.dumps(body)
        reply, content = self.exchange(method, f"{path}?{urlencode(query)}" if query else path,
                                       body, headers)
        content = content.decode(errors="surrogateescape")  # a workbook is no text
        self.status, self.reply_headers = reply.status, reply.headers
        assert reply.status < 300 if expect is None else expect in (0, reply.status), \
            f"{method} {path}: {reply.status} {content}"
        media = reply.headers.get_content_type()
        content = json.loads(content) if media == "application/json" else content
        if path.startswith(("/api/", "/metrics", "/healthz")):
            _check_against_description(method, path, reply.status, media, content)
        return content

    def get(self, path, **more):
        return self.ask("GET", path, **more)

    def post(self, path, body=None, **more):
        return self.ask("POST", path, body, **more)

    def send(self, body="Hello", recipient="+15555550123", **fields):
        return self.post("messages", {"recipient": recipient, "body": body, **fields})

    def walk(self, path, **query):
        """The rows of every page."""
        rows, after = [], ""
        while after is not None:
            page = self.get(path, after=after, **query)
            after = page.pop("next")
            rows += page.popitem()[1]
        return rows

    def wait_status(self, id, *statuses):
        def look():
            row = self.get(f"messages/{id}")
            return row["status"] in statuses and row

        return wait_until(look, lambda: f"{statuses} in {self.get(f'messages/{id}')}")

    def sign_in(self, name, password=PASSWORD):
        session = self.post("session", {"name": name, "password": password})
        self.headers = {"Cookie": self.reply_headers["Set-Cookie"].split(";")[0],
                        "X-CSRF-Token": session["csrf_token"]}
        return self


def port_of(gateway):
    """Of a gateway that has started."""
    return int(re.findall(r"http: listening on \S+:(\d+)", gateway.log())[-1])


def new_token(gateway, *options):
    return gateway.command("token", "add", f"token{next(_names)}", *options).stdout.strip()


def api_of(gateway, role="admin", *options):
    """Starts the gateway if need be."""
    if not gateway.running:
        gateway.start()
    return Api(port_of(gateway), new_token(gateway, "--role", role, *options))

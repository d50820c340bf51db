"""Changing the configuration file through the API."""
from .api import api_of


class Settings:
    """Sections are named as in the file: "sending", or "modem m0"."""

    def __init__(self, gateway, api=None):
        self.api = api or api_of(gateway)
        self.path = gateway.config_path

    def read(self):
        return self.api.get("settings")

    def values(self, section):
        kind, _, name = section.partition(" ")
        return next(each["values"] for each in self.read()["sections"]
                    if (each["kind"], each["name"] or "") == (kind, name))

    def post(self, section, action="", expect=None, **body):
        kind, _, name = section.partition(" ")
        body = {"version": self.read()["version"], **({"name": name} if name else {}), **body}
        return self.api.post(f"settings/{kind}{action}", body, expect=expect)

    def set(self, section, **values):
        return self.post(section, values=values)

    def add(self, section, **values):
        return self.post(section, values=values, add=True)

    def remove(self, section):
        return self.post(section, "/remove")

    def test(self, section, add=False, **values):
        return self.post(section, "/test", values=values, add=add)

    def refusal(self, section, action="", **body):
        """The field and the reason. The file must stay as it was."""
        before = self.path.read_bytes()
        answer = self.post(section, action, expect=0, **body)
        assert 400 <= self.api.status < 500, answer
        assert self.path.read_bytes() == before
        return answer.get("field", "").removeprefix("values."), answer.get("reason")

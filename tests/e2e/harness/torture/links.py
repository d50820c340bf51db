"""A node's SMPP link, which the record knows as one more modem."""
from ..centre import QUEUE_FULL, THROTTLED, Centre

IN_FLIGHT = 4
BAD_RECIPIENT, NO_CREDIT, BARRED = 0x0B, 0x401, 0x402
# The answers of a modem that mean the same.
_ANSWERS = {0: "+CMGS", None: None, BAD_RECIPIENT: "+CMS ERROR: 1", BARRED: "+CMS ERROR: 21"}
# These cost a row nothing, so the audit must find no failure that they explain.
_NO_TRY = (THROTTLED, QUEUE_FULL, NO_CREDIT)
# Each node's centre spells its receipts in another way.
_HABITS = [{"answer_id": "upper_hex", "receipt_id": "padded_decimal", "receipt": "text"},
           {"answer_id": "uuid", "receipt_id": "upper_uuid", "report_before_answer": True}]


class Link(Centre):
    def __init__(self, folder, node, number):
        super().__init__(folder, answer_ms=20, empty_status=NO_CREDIT, **_HABITS[node])
        self.number, self.name = number, f"m{number}"
        self._recipients = {}
        self._cuts = []

    @property
    def settings(self):
        return {**self.link, "in_flight": IN_FLIGHT, "no_credit_status": NO_CREDIT,
                "send_timeout": "3s", "reconnect_delay": "1s"}

    def take_as_modem(self):
        """The lines since the last take, as a modem's record has them."""
        for event in self.take_events():
            serial = event.get("serial")
            event.update(modem=self.number, sim=self.name, reference=serial, pdu_us=event["us"])
            if event["event"] == "report":
                yield {**event, "status": 0 if event["state"] == "DELIVRD" else 0x41,
                       "recipient": self._recipients.get(serial)}
            elif event["event"] in ("sent", "refused") and event["answer"] not in _NO_TRY:
                self._recipients[serial] = event["recipient"]
                if event["answer"] is None:
                    self._cuts.append(event["us"] / 1e6)
                yield {**event, "answer": _ANSWERS[event["answer"]]}

    def take_cuts(self):
        """When it ended a connection in place of an answer."""
        cuts, self._cuts = self._cuts, []
        return cuts

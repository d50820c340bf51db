"""How busy a modem is kept that takes 0.6 s a part, and 1.4 s more if the link was not held."""
import time

from frame import heading, messages, report, rig, scaled, smsbridge_on
from peers import PEERS

SEND, LINK = 0.6, 1.4
LEAD_IN = 5


def share_of_limit(sender_on, modems):
    """The sender's name, and the percent of the time that its modems spend sending a backlog."""
    seconds = scaled(30, least=3)
    with rig(sender_on, "postgres", modems=modems, send_ms=round(SEND * 1000),
             link_ms=round(LINK * 1000)) as (sender, simulator):
        sender.send_many(messages(modems * round((LEAD_IN + seconds) / SEND + 10)))
        opens = time.monotonic() + LEAD_IN
        time.sleep(LEAD_IN + seconds + SEND + LINK)
        ends = [part["sent_us"] / 1e6 for part in simulator.air()]
    busy = sum(max(min(end, opens + seconds) - max(end - SEND, opens), 0) for end in ends)
    return sender.name, 100 * busy / (seconds * modems)


def main():
    heading("Share of the radio's limit, on postgres")
    ours = {modems: share_of_limit(smsbridge_on, modems)[1] for modems in (1, 64, 256)}
    for modems, share in ours.items():
        report(f"{modems} modem{'s' * (modems > 1)}", share, "%", at_least=99)
    for peer in PEERS:
        report("1 modem", ours[1], "%", share_of_limit(peer, 1))


if __name__ == "__main__":
    main()

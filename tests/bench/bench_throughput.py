"""Parts a second through modems that answer at once. The peers ask for no delivery reports."""
from functools import partial

from frame import heading, report, rig, scaled, sending_rate, smsbridge_on
from harness.servers import ENGINES
from peers import PEERS


def rate(sender_on, engine, modems, count, **columns):
    with rig(sender_on, engine, modems=modems) as (sender, simulator):
        sender.send_many = partial(sender.send_many, **columns)
        return sender.name, sending_rate(sender, simulator, count, scaled(30, least=5))


def main():
    heading("Modems that answer at once")
    peers = [rate(peer, "postgres", 1, scaled(300)) for peer in PEERS]
    for name, figure in peers:
        print(f"({name}: {figure:.3g} /s)")
    best = max(peers, key=lambda peer: peer[1])
    for engine in ENGINES:
        for manner, columns in (("", {}), (", no reports", {"want_report": False})):
            ours = partial(rate, smsbridge_on, engine, **columns)
            report(f"{engine}: 1 modem{manner}", ours(1, scaled(20_000))[1], "/s", best,
                   at_least=1000)
            report(f"{engine}: 64 modems{manner}", ours(64, scaled(100_000))[1], "/s",
                   at_least=10_000)


if __name__ == "__main__":
    main()

"""Parts a second through modems that answer at once, with delivery reports for smsbridge alone."""
from frame import heading, report, rig, scaled, sending_rate, smsbridge_on
from harness.servers import ENGINES
from peers import PEERS


def rate(sender_on, engine, modems, count):
    with rig(sender_on, engine, modems=modems) as (sender, simulator):
        return sender.name, sending_rate(sender, simulator, count, scaled(30, least=5))


def main():
    heading("Modems that answer at once")
    peers = [rate(peer, "postgres", 1, scaled(300)) for peer in PEERS]
    for name, figure in peers:
        print(f"({name}: {figure:.3g} /s)")
    best = max(peers, key=lambda peer: peer[1])
    for engine in ENGINES:
        report(f"{engine}: 1 modem", rate(smsbridge_on, engine, 1, scaled(20_000))[1], "/s", best,
               at_least=1000)
        report(f"{engine}: 64 modems", rate(smsbridge_on, engine, 64, scaled(100_000))[1], "/s",
               at_least=10_000)


if __name__ == "__main__":
    main()

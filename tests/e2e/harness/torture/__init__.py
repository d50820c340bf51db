"""Nodes work through messages while faults strike; docs/torture.md describes the method."""
import random
import shutil
import sys
import time
from collections import Counter
from contextlib import ExitStack

from .. import audit
from .faults import KINDS, Fault
from .rig import Rig

# Messages that may wait ahead of the modems before the next fault's share is queued.
BACKLOG = 400
# How often a kind of fault that met nothing is tried again at the end.
SECOND_CHANCES = 10


def _draw(name, dice, options):
    return Fault(KINDS[name], dice.randrange(options.nodes),
                 dice.randrange(options.nodes * options.modems), dice.randrange(options.customers),
                 random.Random(dice.random()))


def _plan(names, dice, options):
    """Each kind once, and the rest by weight. Those that leave long retries behind come early."""
    drawn = names + dice.choices(names, [KINDS[name].weight for name in names],
                                 k=max(options.faults - len(names), 0))
    places = {index: dice.random() * (0.3 if KINDS[name].lingers and index < len(names) else 1)
              for index, name in enumerate(drawn)}
    return [_draw(drawn[index], dice, options) for index in sorted(places, key=places.get)]


def _next_free(waiting, active):
    """A fault that has to wait keeps later ones from its targets, so that its turn comes."""
    taken = {target for fault in active for target in fault.targets}
    for fault in waiting[:20]:
        if not fault.targets & taken:
            return fault
        taken |= fault.targets
    return None


def _strike(rig, waiting, share, end):
    """Each fault comes as the modems work through its share of the messages."""
    record, active, armed, mark = rig.record, [], None, 0
    while waiting or active or armed:
        rig.attend()
        if time.monotonic() > end:
            waiting, armed = [], None
        if not armed and len(record.messages) - record.reached <= BACKLOG \
                and (armed := _next_free(waiting, active)):
            waiting.remove(armed)
            mark = len(record.messages) + share // 4
            rig.traffic.queue(share)
            if waiting and len(waiting) % 100 == 0:
                print(f"{len(waiting)} faults to go, {record.reached} messages", file=sys.stderr)
        if armed and record.reached >= mark:
            active.append(armed)
            armed = None
        active = [fault for fault in active if fault.advance(rig)]
        time.sleep(0.02)


def torture(folder, databases, options):
    """Takes a database for each customer. Returns the findings, and lines on what was done."""
    began = time.monotonic()
    dice = random.Random(f"faults {options.seed}")
    names = [name for name, kind in KINDS.items() if options.layout in kind.layouts
             and (databases[0].server or not kind.needs_server)
             and (options.links or kind.scope != "centre")
             and name in (options.only or KINDS) and name not in options.without]
    with ExitStack() as stack:
        rig = Rig(stack, folder, databases, options, fake_clocks="step_clock" in names)
        record = rig.record
        record.planned = names
        rig.start()
        faults = _plan(names, dice, options)
        share = -(-options.messages // len(faults))
        for _ in range(SECOND_CHANCES + 1):
            _strike(rig, faults, share, began + options.seconds)
            faults = [_draw(name, dice, options) for name in names if not record.struck[name]]
        rig.settle()
        findings = audit.findings(record)
        if findings:
            shutil.copy(rig.simulator.air_path, folder)
            for link in rig.links:
                shutil.copy(link.air_path, folder / f"air-{link.name}.jsonl")
    waits = sorted(each.tries[-1].at - each.due_at for each in record.messages
                   if each.outcome.status == "delivered" and each.tries) or [0]
    tallies = {"faults": record.struck, "air": record.figures, "rows": Counter(
        " ".join(filter(None, dict.fromkeys([each.outcome.status, each.outcome.error_code])))
        for each in record.messages)}
    return findings, [
        f"{databases[0].engine}, seed {options.seed}: {record.struck.total()} faults over "
        f"{len(record.messages)} messages out and {len(record.incoming)} in, "
        f"in {time.monotonic() - began:.0f} s",
        *(f"  {name}: " + ", ".join(f"{n} {what}" for what, n in tally.most_common())
          for name, tally in tallies.items()),
        f"  waits of delivered rows: median {waits[len(waits) // 2]:.1f} s, "
        f"longest {waits[-1]:.1f} s"]

import json

import msgspec

from tickreel.cli.common import AsJson, Reel
from tickreel.cli.terminal import fail, print_facts, print_line, print_traceback
from tickreel.errors import Damaged, Unsupported
from tickreel.reel.reader import ReelFile
from tickreel.reel.series.layout import Layout, lay_out
from tickreel.reel.slices import Slice
from tickreel.reel.survey import survey
from tickreel.reports.facts import reel_facts
from tickreel.reports.takes import layout_facts
from tickreel.sim.crashes import stored_traceback
from tickreel.sim.credentials.masks import blank_encoded
from tickreel.sim.values import decode
from tickreel.sim.values.json_form import to_json_form

EXAMPLES = ("tickreel info run.reel", "tickreel info run.reel --json")


def run(path: Reel, as_json: AsJson = False) -> None:
    """Show what a reel or a series holds, without running a program."""
    if (layout := lay_out(path)) is not None:
        _show_series(layout, as_json=as_json)
        return
    with ReelFile(path) as reel:
        found, header = survey(reel), reel.header
        facts = reel_facts(reel, found)
    failure = found.failure
    if not as_json:
        print_facts(facts)
        if raised := found.crash or failure:
            print_traceback(stored_traceback(raised.traceback))
        return
    data = {
        "program": {"name": header.program, "revision": header.revision, "source": header.source},
        "kind": header.kind,
        "config": to_json_form(decode(blank_encoded(header.config))),
        "seed": to_json_form(reel.seed),
        "rate": header.rate,
        "first_tick": found.first_tick,
        "ticks": found.ticks,
        "seconds": found.seconds,
        "inputs": found.inputs,
        "requests": found.requests,
        "results": len(found.deliveries),
        "jobs_pending": len(found.pending),
        "calls": found.calls,
        "episodes": found.episodes,
        "notes": found.notes,
        "checkpoints": found.checkpoints,
        "stored_states": found.stored_states,
        "ending": None if found.seal is None else found.seal.ending,
        "crash": found.crash and {"tick": found.crash.tick, "type": found.crash.type},
        "error": failure and {"tick": found.last_tick, **msgspec.structs.asdict(failure)},
        "unfinished_tick": found.unfinished and found.unfinished.tick,
        "python": header.python,
        "platform": header.platform,
        "tickreel": header.tickreel,
        "bytes": reel.size,
    }
    print_line(json.dumps(data))


def _show_series(layout: Layout, *, as_json: bool) -> None:
    for flaw in layout.flaws:
        if flaw.verdict != "incomplete":
            fail(flaw.message)
    for take in layout.takes:
        if take.slice is not None:
            _check_take(take.number, take.slice)
    if as_json:
        takes = [
            {"number": take.number, **msgspec.to_builtins(take.member)} for take in layout.takes
        ]
        joins = msgspec.to_builtins(layout.joins)
        print_line(json.dumps({"name": layout.name, "takes": takes, "joins": joins}))
    else:
        print_facts(layout_facts(layout))


def _check_take(number: int, take: Slice) -> None:
    try:
        with ReelFile(take) as reel:
            survey(reel)
    except (Damaged, Unsupported) as error:
        fail(f"Take {number:,}: {error}")

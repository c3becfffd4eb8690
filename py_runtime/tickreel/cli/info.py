import json
from typing import Annotated

import typer

from tickreel.cli.common import Reel
from tickreel.cli.terminal import print_facts, print_line
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import survey
from tickreel.replay.views.facts import reel_facts
from tickreel.sim.values.json_form import to_json_form

EXAMPLES = ("tickreel info run.reel", "tickreel info run.reel --json")


def run(
    path: Reel,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show a reel's header and counts, without running its program."""
    with ReelFile(path) as reel:
        found, header = survey(reel), reel.header
    if not as_json:
        print_facts(reel_facts(reel, found))
        return
    data = {
        "program": {"name": header.program, "revision": header.revision, "source": header.source},
        "config": to_json_form(reel.config),
        "seed": to_json_form(reel.seed),
        "rate": header.rate,
        "first_tick": found.first_tick,
        "ticks": found.ticks,
        "seconds": found.seconds,
        "inputs": found.inputs,
        "requests": found.requests,
        "results": len(found.deliveries),
        "jobs_pending": len(found.pending),
        "notes": found.notes,
        "checkpoints": found.checkpoints,
        "stored_states": found.stored_states,
        "ending": None if found.seal is None else found.seal.ending,
        "crash": found.crash and {"tick": found.crash.tick, "type": found.crash.type},
        "python": header.python,
        "platform": header.platform,
        "tickreel": header.tickreel,
        "bytes": reel.size,
    }
    print_line(json.dumps(data))

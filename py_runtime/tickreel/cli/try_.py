import json
from pathlib import Path
from typing import Annotated

import typer

from tickreel.cli.terminal import out, plain, print_line
from tickreel.cli.worlds import naming
from tickreel.reel.limits import MAX_TICKS

EXAMPLES = ("tickreel try lantern.json --touches 3", "tickreel try dice.json --seed 7 --json")


def run(
    path: Annotated[Path, typer.Argument(metavar="SCRIPT", help="A script or a graph.")],
    touches: Annotated[int, typer.Option(min=0, max=MAX_TICKS, metavar="N", help="How often.")] = 1,
    seed: Annotated[int, typer.Option(metavar="N", help="Gives other random numbers.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON a touch.")] = False,
) -> None:
    """Run a script or graph on one object, and show its state after each touch."""
    from tickreel.room.behavior.trial import bind_alone, touch_repeatedly
    from tickreel.room.world.reading import read_document

    with naming(path):
        behavior = bind_alone(read_document(path), for_touches=True)
    for number, touch in enumerate(touch_repeatedly(behavior, touches, seed), start=1):
        if as_json:
            print_line(json.dumps(touch))
            continue
        line = f"{number:>{len(str(touches))}}  {touch['finish']:8}  {json.dumps(touch['state'])}"
        out.print(plain(f"{line}  {touch['fault']}", "red") if touch["fault"] else plain(line))

"""Writes the site and the reels that the journeys use into the folder that it is given."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import tickreel
from tickreel.native.packing.wheels import write_wheel
from tickreel.reel.series import Member, write_series
from tickreel.room import Room
from tickreel.room.importer import import_maps
from tickreel.room.setup import record_room, set_up

HERE, OUT = Path(__file__).parent, Path(sys.argv[1])
WHEEL = OUT / "pace-1-py3-none-any.whl"
write_wheel(WHEEL, "pace", {"pace.py": b"STRIDE = 0.046875\n"})
sys.path += [str(WHEEL), str(HERE.parents[1] / "tests" / "support")]

import counters  # noqa: E402
from depot import ORDERS, Depot  # noqa: E402
from garden import MARKUP, Garden  # noqa: E402
from maps import tiles, write_map  # noqa: E402
from mosaic import Mosaic  # noqa: E402
from needy import Needy, Sketchy  # noqa: E402
from walker import Walker  # noqa: E402


def record(name, program, ticks, dt=None, **settings):
    with tickreel.record(program, OUT / f"{name}.reel", **settings) as run:
        for _ in range(ticks):
            run.step([1], dt)


def answer(request):
    if request == "fail":
        raise ConnectionError("no line")
    return f"I see roses.\n\nAnd {MARKUP}"


def record_garden(name, program):
    path, executors = OUT / f"{name}.reel", {"ask": answer}
    with tickreel.record(program, path, executors=executors, checkpoint_every=100) as run:
        for number in range(1, 301):
            run.step(["wave"] if number == 5 else [])
            run.wait()
            if number == 30:
                run.note("chat", f"Hello {MARKUP}", actor=2)


record_garden("garden", Garden)
record_garden("stranger", type("Stranger", (Garden,), {}))
record("counter", counters.Counter, 100, dt=0.5)
record("older", type("Counter", (counters.Counter,), {"revision": "0"}), 10)
record("slow", counters.Slow, 30_000)
record("slow-to-draw", counters.SlowToDraw, 3000)
record("hangs", counters.Hangs, 100)
record("dies", counters.Dies, 100)
record("drifts", counters.Drifts, 1000)
record("bad-draw", counters.BadDraw, 10)
record("chatty", counters.Chatty, 2000)
record("mosaic", Mosaic, 1)
record("needy", Needy, 10)
record("sketchy", Sketchy, 10)
record("reads", counters.Reads, 10)
record("dot", counters.Dot, 100)
with tickreel.record(counters.Dot, OUT / "dot-ahead.reel") as run:
    for number in range(1, 101):
        run.step([6 if number == 42 else 1])
with tickreel.record(Depot, OUT / "depot.reel", rate=8, checkpoint_every=20) as run:
    for number in range(1, 41):
        run.step(ORDERS.get(number, []))

rules = (HERE / "walker.py").read_bytes()
write_wheel(OUT / "walker-1-py3-none-any.whl", "walker", {"walker.py": rules})
write_wheel(OUT / "tiles-1-py3-none-any.whl", "tiles", {"tiles-1.data/data/tiles.txt": b""})
(OUT / "broken-1-py3-none-any.whl").write_text("not an archive")
record("walker", Walker, 50)
with suppress(KeyError):
    record("crashes", counters.Crashes, 100)
with suppress(ZeroDivisionError), tickreel.record(counters.Counter, OUT / "error.reel") as run:
    for _ in range(12):
        run.step([1])
    frames_a_second = 1 / 0

division = {"let": "x", "value": {"op": "div", "args": [1, 0]}}
faulty = {"kind": "custom-response", "script": {"format": 1, "hooks": {"onInteract": [division]}}}
world = {
    "format": 1,
    "places": {"yard": {"tiles": ["...."] * 3, "spawn": [0, 0]}},
    "objects": {"lamp": {"kind": "prop", "at": [2, 1], "behavior": faulty}},
}
record_room(OUT / "faulty-world.reel", set_up(world, Room), ticks=400, bots=3, seed=0)

town = write_map(OUT / "town.tmj", tiles("p...", ".r..", "...."))
record_room(OUT / "tiled.reel", set_up(import_maps([town]).world, Room), ticks=60, bots=1, seed=0)

takes = []
with tickreel.Run(Garden, executors={"ask": answer}) as run:
    for number, name in enumerate(["Dusk", MARKUP, "Night", "Dawn"]):
        first, path = run.tick, OUT / f"take-{number}.reel"
        run.start_recording(path)
        for _ in range(20):
            run.step()
            run.wait()
        run.stop_recording()
        facts = {"name": name, "first_tick": first, "last_tick": run.tick}
        takes.append((Member(status="present", recovered=number == 1, **facts), path))
takes[2] = Member(name="Night", status="removed", first_tick=40, last_tick=60), None
write_series(OUT / "holed.series", "Dusk", takes)

whole = (OUT / "counter.reel").read_bytes()
(OUT / "unsealed.reel").write_bytes(whole[:-10])
(OUT / "damaged.reel").write_bytes(whole[:-10] + bytes([whole[-10] ^ 1]) + whole[-9:])
(OUT / "report.json").write_text('{"verdict": "verified"}')

names = ["Counter", "Slow", "Hangs", "Dies", "Crashes", "Drifts", "BadDraw", "Chatty", "Calls"]
names += ["Dot", "Reads", "SlowToDraw"]
programs = ["garden.py:Garden", "needy.py:Needy", *(f"counters.py:{name}" for name in names)]
programs += ["mosaic.py:Mosaic", "depot.py:Depot"]
command = [sys.executable, "-m", "tickreel", "site", OUT / "site", "--with", WHEEL]
command += ["--data", "floor.txt", *(f"--program={program}" for program in programs)]
paths = os.pathsep.join(filter(None, [str(WHEEL), os.environ.get("PYTHONPATH")]))
subprocess.run(command, cwd=HERE, env={**os.environ, "PYTHONPATH": paths}, check=True)

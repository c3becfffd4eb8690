"""What a watch and a reading of all variables add to a replay of pygame's aliens.

Usage: python benchmarks/app_variables.py [TICKS]
"""

import importlib.util
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tickreel.backend.app_fields import evaluate
from tickreel.programs.classes import described
from tickreel.reel.reader import ReelFile
from tickreel.replay.playback import Playback
from tickreel.sim.engine import Engine

WATCH = "SCORE + len(main.aliens) + main.player.rect.x"
_PROCESSOR_TIME = "__import__('time').process_time()"
WAYS: dict[str, Callable[[Engine], object]] = {
    "replay alone": lambda engine: None,
    "with a watch": lambda engine: engine.sim.ask(evaluate, WATCH, engine.number),
    "with all variables": Engine.shown,
}


def record(folder: Path, ticks: int) -> tuple[Path, Path]:
    """The bot soon loses, so the player of this copy is never killed."""
    spec = importlib.util.find_spec("pygame")
    assert spec is not None and spec.origin is not None
    examples = Path(spec.origin).with_name("examples")
    shutil.copytree(examples / "data", folder / "data")
    main, reel = folder / "aliens.py", folder / "aliens.reel"
    main.write_text((examples / "aliens.py").read_text().replace("player.kill()", "pass"))
    options = ["-o", str(reel), "--seed", "1", "--bot", "--ticks", str(ticks)]
    command = [sys.executable, "-m", "tickreel", "run", *options, str(main)]
    subprocess.run(command, check=True, capture_output=True)
    return main, reel


def milliseconds_a_tick(main: Path, path: Path, look: Callable[[Engine], object]) -> float:
    """The processor time of this process and the app's."""
    with described(main) as [program], ReelFile(path) as reel:
        playback = Playback(reel, program)
        playback.advance()
        engine = playback.engine
        assert engine is not None
        start = time.process_time() + engine.sim.ask(evaluate, _PROCESSOR_TIME, 0)
        while playback.walk.upcoming:
            playback.advance()
            look(engine)
        playback.require_match()
        end: float = time.process_time() + engine.sim.ask(evaluate, _PROCESSOR_TIME, 0)
        return 1000 * (end - start) / (playback.tick - 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        files = record(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 2400)
        with ReelFile(files[1]) as recorded:
            print(f"{recorded.last_tick:,} ticks")
        for name, way in WAYS.items():
            print(f"{name:<20} {milliseconds_a_tick(*files, way):.2f} ms a tick")

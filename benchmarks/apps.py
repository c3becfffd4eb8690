"""What recording costs `pygame.examples.aliens`, played in a real window at its own pace.

Install Xvfb and xdotool, and run `python benchmarks/apps.py`. It takes 13 minutes, and exits with 1
if a target is missed.

The game starts again whenever it is lost. For the cost of a frame, it runs with and without
Tickreel on one seed, and gets keys that it ignores, so that both play the same frames.
"""

import argparse
import contextlib
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tickreel.reel.reader import ReelFile
from tickreel.reel.ticks import Walk

TARGET_MILLISECONDS = 0.3
TARGET_KILOBYTES = 400
TARGET_SPEED = 20
TICKREEL = [sys.executable, "-m", "tickreel"]
GAMES = """
import random, sys, time
from pygame.examples import aliens

games, seconds = map(float, sys.argv[1:])
random.seed(1)
end, start = time.monotonic() + seconds, time.process_time()
while games and time.monotonic() < end:
    aliens.main()
    games -= 1
print(time.process_time() - start, file=sys.stderr)
"""


@contextlib.contextmanager
def x_server():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def play(command, keys):
    """Presses or lets go of a key five times a second. Returns the games' processor time."""
    choices, held = random.Random(1), set()
    with x_server() as display:
        env = os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11"}
        env |= {"SDL_AUDIODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
        with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as game:
            while game.poll() is None:
                held ^= {key := choices.choice(keys)}
                action = "keydown" if key in held else "keyup"
                subprocess.run(["xdotool", action, key], env=env, check=True)
                time.sleep(choices.uniform(0.05, 0.35))
            said = game.stderr.read()
    if game.returncode:
        sys.exit(said)
    return next(float(line) for line in said.splitlines() if line[:1].isdigit())


def recording(*arguments):
    return [*TICKREEL, "run", "--replace", "games.py", *map(str, arguments)]


def counts():
    """The reel's frames and inputs."""
    with ReelFile(Path("games.reel")) as reel:
        ticks = [(tick.screen is not None, len(tick.inputs)) for tick in Walk(reel, 0)]
    return [sum(each) for each in zip(*ticks, strict=True)]


def cost_of_a_frame(repeats):
    plain, recorded = [], []
    for _ in range(repeats):
        plain.append(play([sys.executable, "games.py", "3", "inf"], "xyz"))
        recorded.append(play(recording(3, "inf"), "xyz"))
    frames, _ = counts()
    before, after = (min(times) / frames * 1000 for times in (plain, recorded))
    print(f"A frame takes {before:.2f} ms, and {after:.2f} ms while recording ({frames} frames).")
    return after - before <= TARGET_MILLISECONDS


def long_play(minutes):
    play(recording("inf", minutes * 60), ["Left", "Right", "space"])
    frames, inputs = counts()
    kilobytes = Path("games.reel").stat().st_size / 1000
    print(f"{minutes:g} minutes, {frames:,} frames and {inputs:,} inputs take {kilobytes:.0f} kB.")
    start = time.perf_counter()
    subprocess.run([*TICKREEL, "verify", "games.reel", "--program", "games.py"], check=True)
    took = time.perf_counter() - start
    speed = minutes * 60 / took
    print(f"They verify in {took:.1f} s, which is {speed:.0f} times real time.")
    return kilobytes <= TARGET_KILOBYTES * minutes / 10 and speed >= TARGET_SPEED


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--repeats", type=int, default=4)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("games.py").write_text(GAMES)
        is_cheap = not options.repeats or cost_of_a_frame(options.repeats)
        is_small = not options.minutes or long_play(options.minutes)
    return 0 if is_cheap and is_small else 1


if __name__ == "__main__":
    sys.exit(main())

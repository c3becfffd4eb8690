"""A program for the journeys of the library and of starting. As a script, it records its reels."""

import contextlib
import decimal
import os
import sys
import tempfile
from pathlib import Path

IN_BROWSER = sys.platform == "emscripten"
is_recording = False
NOTES = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - it stays open


class Climber:
    def __init__(self, pace=1, trouble=None):
        self.pace, self.trouble, self.height, self.is_warm = pace, trouble, 0, False

    def step(self, tick):
        self.height += self.pace
        if tick.number % 10 == 0:
            tick.end_episode(score=self.height)
        if tick.number == 15 and self.trouble:
            getattr(self, self.trouble)()

    def draw(self, scene):
        scene.plot("height", self.height)

    def slip(self):
        raise KeyError("the secret ledge")

    def stumble(self):
        raise KeyError("the secret root")

    def vanish(self):
        if not is_recording:
            os._exit(3)

    def vanish_in_browser(self):
        if IN_BROWSER:
            os._exit(3)

    # These three match only in a Python that has run one of them before.
    def remember(self):
        self.is_warm = is_recording or decimal.DefaultContext.prec == 7
        decimal.DefaultContext.prec = 7
        print("Output is no reason for a new Python.")

    def write_down(self):
        self.is_warm = is_recording or Path("/warm").exists()
        if IN_BROWSER:
            Path("/warm").touch()

    def overwrite(self):
        self.is_warm = is_recording or NOTES.read() == b"warm"
        NOTES.seek(0)
        NOTES.write(b"warm")
        NOTES.seek(0)


if __name__ == "__main__":
    import tickreel

    is_recording, folder = True, Path(sys.argv[1])
    reels = {
        "fast/run.reel": {"pace": 3},
        "slow/run.reel": {"pace": 1},
        "<img src=x onerror=hacked=1> #1 100%.reel": {"pace": 2},
        "stuck.reel": {"trouble": "vanish_in_browser"},
        "z-vanish.reel": {"trouble": "vanish"},
        "stumble.reel": {"trouble": "stumble"},
    }
    for trouble in ("slip", "remember", "write_down", *sys.argv[2:]):
        reels |= {f"{trouble}-{number}.reel": {"trouble": trouble} for number in (1, 2)}
    for name, config in reels.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        recording = tickreel.record(Climber, folder / name, config=config)
        with contextlib.suppress(KeyError), recording as run:
            for _ in range(20):
                run.step()
    (folder / "broken.reel").write_text("not a reel")
    (folder / "notes.txt").write_text("not listed")

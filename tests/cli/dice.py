"""The program of the command tests. Its config makes it misbehave, but only in a replay."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import tickreel

is_recording = False


def as_a_library(call):
    """Replay stops the processes that the program's own code starts, and not a library's."""
    code = compile(call, "site-packages/helpers.py", "eval")
    return eval(code, {"__name__": "helpers", "os": os, "subprocess": subprocess})


class Dice:
    jobs = [tickreel.Job("double", request=int, result=int)]

    def __init__(self, trouble=None, key="total", word="replayed", crash=False):
        self.trouble, self.key, self.word, self.crash = trouble, key, word, crash
        self.total, self.extra = 0, {}

    def step(self, tick):
        self.total += sum(tick.inputs)
        if tick.number == 2:
            tick.request("double", 21)
        if tick.number == 7 and self.trouble and not is_recording:
            getattr(self, self.trouble)()
        if tick.number == 9 and self.crash:
            raise KeyError(self.word)

    def snapshot(self):
        return {self.key: self.total, "kinds": ({(1, 2): b"a"}, {3}), **self.extra}

    def cheat(self):
        self.total += 100

    def rewrite(self):
        self.total = 0
        self.extra = {"word": self.word}

    def scatter(self):
        self.extra = {f"field{number}": number for number in range(300)}

    def chatter(self):
        print("printed")
        os.write(1, b"written\n")
        print("unfinished", end="")

    def hang(self):
        self._start_helper()
        re.match(r"(a+)+b", "a" * 100)  # in C, where no other thread gets a turn

    def leave(self):
        self._start_helper()
        os._exit(3)

    def fork_and_die(self):
        if as_a_library("os.fork()") == 0:
            time.sleep(600)
        os.kill(os.getpid(), signal.SIGKILL)

    def meet(self):
        """Waits until another reel has got here too."""
        Path(f"{os.getpid()}.here").touch()
        while len(list(Path().glob("*.here"))) < 2:
            time.sleep(0.01)

    def hang_once(self):
        if not Path("stuck.pids").exists():
            self.hang()

    def _start_helper(self):
        command = [sys.executable, "-c", "import time; time.sleep(600)"]
        helper = as_a_library(f"subprocess.Popen({command!r}, stderr=subprocess.DEVNULL)")
        draft = Path(f"{os.getpid()}.stuck")  # two versions may get stuck at once
        draft.write_text(f"{os.getpid()} {helper.pid}")
        draft.rename("stuck.pids")

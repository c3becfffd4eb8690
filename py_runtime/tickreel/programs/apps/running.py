"""One run of an app in this process, which gathers what each tick's digest covers."""

import abc
import functools
import hashlib
import os
import re
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple, NoReturn

from tickreel.calls import install as install_calls
from tickreel.errors import BadValue
from tickreel.outside import (
    clocks,
    console,
    cores,
    files,
    interception,
    pygame,
    seeds,
    unrecorded,
    web_pages,
)
from tickreel.outside.calls import waits
from tickreel.outside.calls.turns import Calls
from tickreel.outside.files.names import user_folders
from tickreel.outside.readings import Readings
from tickreel.outside.surroundings import Mode, Surroundings, TickEnding, current, on_any_thread
from tickreel.programs import crash_line
from tickreel.programs.apps.main_file import MainFile
from tickreel.programs.reads import MAX_FILES, MISSING, checksum
from tickreel.sim.credentials import blank
from tickreel.sim.credentials.stand_ins import SEEN, hidden_in, without
from tickreel.sim.values import decode, encode_for_storage

_ADDRESS = re.compile(r"(?<= at 0x)[0-9A-Fa-f]+")
_RECENT_OUTPUT = 2000
_LONGEST_TRANSCRIPT = 1_000_000  # of one tick; the digest covers the rest too


class TickEnd(NamedTuple):
    """What an app did during a tick. `output` is the tick's own, and `printed` a hash of it all."""

    ending: TickEnding
    printed: str
    random: int
    values: dict[str, bytes]
    screen: bytes | None
    output: str
    left_out: dict[str, str]
    has_drawn: bool
    calls: int

    def state(self) -> dict[str, Any]:
        """What the tick's digest covers."""
        state: dict[str, Any] = {
            "ends_at": self.ending,
            "printed": self.printed,
            "random": self.random,
        }
        if self.calls:
            state["calls"] = self.calls
        if self.values:
            state["values"] = {name: decode(value) for name, value in self.values.items()}
        return state


def tick(**values: object) -> None:
    """Ends a tick of the app that is being recorded. Replay must arrive at the same `values`.

    Outside a recording, it does nothing.
    """
    if (app := current()) is not None:
        app.end_tick("tick", values=values)


@functools.cache
def _notice_sudden_exit() -> None:
    real = os._exit

    @functools.wraps(real)
    def _exit(status: int) -> NoReturn:
        if isinstance(app := on_any_thread(), RunningApp):
            app.end_suddenly(status)
        real(status)

    os._exit = sys.modules[os.name]._exit = _exit  # type: ignore[attr-defined]


class RunningApp(Surroundings):
    """What a recording and a replay share. Between ticks, the app stands in `paused_in`."""

    def __init__(
        self, mode: Mode, readings: Readings, calls: Calls, seed: int, main: MainFile
    ) -> None:
        super().__init__(mode, readings, seed, main.path.parent)
        self.calls, calls.between_calls = calls, self._end_call_tick
        self._has_own_ticks = False
        self.main = main
        self.paused_in: FrameType | None = None
        # Where the app and its player's files happen to lie is no part of the run.
        places = {str(folder): f"<{name}>" for name, folder in reversed(user_folders().items())}
        places[str(self.folder)] = "."
        self._places = sorted(places.items(), key=lambda place: -len(place[0]))
        self._printed = hashlib.blake2b(digest_size=16)
        self._has_printed = False
        self._thread_lines = console.Lines()
        self._output: list[str] = []
        self._output_length = 0
        self._random_at_start = 0
        self._left_out_so_far = 0

    @property
    def has_threads(self) -> bool:
        return self.calls.threads.exist

    def start(self) -> None:
        """From now on, what this thread reads from outside goes through the readings."""
        interception.install()
        install_calls()
        waits.wrap_sleep()
        clocks.install()
        console.install(blank)
        cores.install()
        unrecorded.install()
        web_pages.install()
        _notice_sudden_exit()
        files.start(self)
        self.activate()
        pygame.install()
        seeds.seed_all(self)
        self._random_at_start = seeds.progress()

    def start_afresh(self, readings: Readings) -> None:
        """Forgets what the app has read and printed so far."""
        readings.on_full, self.readings = self.readings.on_full, readings
        self._printed, self._has_printed = hashlib.blake2b(digest_size=16), False
        self._output, self._output_length, self._thread_lines = [], 0, console.Lines()
        self.start()

    @abc.abstractmethod
    def _finish_tick(self, end: TickEnd) -> None:
        """Returns when the next tick may begin."""

    @abc.abstractmethod
    def end_suddenly(self, status: int) -> None:
        """The app has called `os._exit`."""

    def end_tick(
        self,
        ending: TickEnding,
        *,
        screen: bytes | None = None,
        values: Mapping[str, object] | None = None,
    ) -> None:
        console.follow_output(self)
        self.is_paused, self.paused_in = True, sys._getframe(1)
        try:
            self.calls.end_tick(is_frame=ending in ("frame", "tick", "polling"))
            if self.calls.threads.exist:
                self._sum_up_threads(ending)
            self._finish_tick(self._sum_up(ending, screen, values or {}))
        finally:
            self.is_paused, self.paused_in = False, None
        self._has_own_ticks |= ending in ("frame", "input", "tick")
        if ending in ("frame", "tick", "polling"):
            self.calls.give_turns_at_start()

    def _sum_up_threads(self, ending: TickEnding) -> None:
        """Their lines count once the threads have been waited for, which a frame seldom does."""
        calls = self.calls
        if ending == "exit":
            calls.finish()
        if calls.threads.has_left_behind:
            unrecorded.RUNNING_ON.tell(self)
        is_settled = ending in ("call", "input", "exit") or calls.has_answered_thread
        calls.has_answered_thread = False
        if is_settled and (lines := self._thread_lines.take()):
            self._printed.update(lines)
            self._has_printed = True

    def _end_call_tick(self) -> None:
        if not self._has_own_ticks and on_any_thread() is self:
            self.end_tick("call")

    def end_with_exit(self, code: object) -> None:
        """Ends the last tick. `code` is what `sys.exit` got."""
        if isinstance(code, str):  # Python prints it
            console.follow_output(self)
            self.add_output(f"{code}\n")
        self.end_tick(
            "exit", values={"exit_code": code if isinstance(code, int) else int(bool(code))}
        )

    def checksums_of_crash(self, error: BaseException) -> dict[str, int]:
        """What the tick of a crash has in place of a digest."""
        if isinstance(error, RecursionError):  # where it strikes depends on the frames below
            return {}
        console.follow_output(self)
        with self.paused(), files.unwatched(self):
            line = crash_line.checksums_of_line(
                error, lambda frame: self.is_own_file(frame.f_code.co_filename)
            )
        state = f"{self._printed.hexdigest()} {seeds.progress()}"
        return {**line, "state": crash_line.checksum(state)}

    def add_output(self, text: str) -> None:
        if not text:
            return
        covered = _ADDRESS.sub("", text) if " at 0x" in text else text
        if os.sep in covered:
            covered = self.without_places(covered)
        covered = without(self.calls.secrets, covered)
        if threading.get_ident() == self.thread:
            self._printed.update(covered.encode(errors="surrogatepass"))
            self._has_printed = True
        else:
            self._thread_lines.add(covered, self.calls.callers.current.kept)
        if self.mode == "bot":
            self.recent_output = (self.recent_output + text)[-_RECENT_OUTPUT:]
        elif self.mode == "replay" and self._output_length < _LONGEST_TRANSCRIPT:
            text = without(SEEN, text)
            self._output.append(text[: _LONGEST_TRANSCRIPT - self._output_length])
            self._output_length += len(text)

    def without_places(self, text: str) -> str:
        for folder, name in self._places:
            if folder in text and len(folder) > 1:
                text = text.replace(folder, name)
        return text

    def note_read(self, path: str, place: str | None = None) -> None:
        if path in self.files_read or len(self.files_read) >= MAX_FILES:
            return
        if not os.path.lexists(place or path):
            self.files_read[path] = MISSING
        elif not Path(place or path).is_dir():
            summed = checksum(place or path)
            if summed is not None or place in (None, path):  # else the reel has supplied it
                self.files_read[path] = summed

    def deactivate(self) -> None:
        super().deactivate()
        files.finish(self)

    def _sum_up(
        self, ending: TickEnding, screen: bytes | None, values: Mapping[str, object]
    ) -> TickEnd:
        encoded = {}
        for name in sorted(values):
            try:
                data, _ = encode_for_storage(values[name], name)
                encoded[name] = hidden_in(self.calls.secrets, data)
            except BadValue as error:
                self.left_out.setdefault(f"values.{name}", "a value that a reel cannot hold")
                why = str(error).removesuffix(".")
                self.say_once(f"tickreel.tick() leaves out {name}, since {why}.")
        output, self._output, self._output_length = "".join(self._output), [], 0
        is_news, self._left_out_so_far = (
            len(self.left_out) > self._left_out_so_far,
            len(self.left_out),
        )
        random = seeds.progress()
        return TickEnd(
            ending,
            self._printed.hexdigest() if self._has_printed else "",
            random,
            encoded,
            screen,
            output,
            dict(self.left_out) if is_news else {},
            has_drawn=random != self._random_at_start,
            calls=self.calls.checksum,
        )

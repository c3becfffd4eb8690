"""Keeps an input for each distinct fault, so that a fuzzer can carry on."""

import signal
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

# Of the processor's time, so that a busy machine does not look like a hang.
MOST_SECONDS = 5


class Hang(KeyboardInterrupt):
    """Replay takes any other exception for a crash of the program."""


class Faults:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self._folder = folder
        signal.signal(signal.SIGPROF, _interrupt)

    @contextmanager
    def noting(self, data: bytes) -> Iterator[None]:
        signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
        try:
            yield
        except (Exception, Hang) as error:
            self._keep(data, error)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def _keep(self, data: bytes, error: BaseException) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        last = ([each for each in frames if "tickreel" in each.filename] or frames)[-1]
        path = self._folder / f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
        print(f"FAULT {path}", flush=True)
        if not path.exists():
            path.write_bytes(data)
            report = "".join(traceback.format_exception(error))
            path.with_suffix(".txt").write_text(report, errors="backslashreplace")


def _interrupt(number: int, frame: FrameType | None) -> None:
    raise Hang

"""What runs in an app's own Python in the browser. `apps` is the other end."""

import os
import pickle
import sys
from typing import Any

from tickreel.browser import threads
from tickreel.browser.event_loop import use_standard_loop
from tickreel.browser.imports import LargeImports
from tickreel.browser.turns import Turns
from tickreel.errors import Unsupported
from tickreel.outside.missing_modules import StandInFinder
from tickreel.programs.apps.replaying import Refused, ReplayedApp
from tickreel.sim.progress import listening

_NO_SUCH_THREADS = (
    "The app starts a thread without the threading module, which the browser cannot do; replay it "
    "with --native on `tickreel studio` or `tickreel export`."
)


def replay(turns: Turns) -> None:
    """Serves one replay, for as long as it gets turns."""
    from pyodide.ffi import can_run_sync

    answer = b""
    leave = [os._exit]  # in a list, where the wrappers of a replay do not replace it

    def take_turns(message: bytes) -> bytes:
        if (request := turns.take(message)) is None:
            leave[0](0)  # no handler of the app's can catch this, and it frees the stack
        return request or b""

    def send(message: object) -> None:
        nonlocal answer
        answer = pickle.dumps(message)

    def receive() -> Any:
        return pickle.loads(take_turns(answer))

    def sign_of_life() -> None:
        if can_run_sync():  # it cannot while a compiled module is starting, and imports another
            take_turns(b"")

    launch, stand_ins, recorded_on = receive()
    send(None)
    sys.meta_path[:] = [LargeImports(), *sys.meta_path, StandInFinder(stand_ins)]
    use_standard_loop(recorded_on)
    threads.install()
    os.chdir(launch.main.path.parent)  # unless the reel leads to another folder that is here
    with listening(sign_of_life):
        _BrowserApp(launch, receive, send).run()


class _BrowserApp(ReplayedApp):
    """An app whose failure may tell of the browser, and not of its rules."""

    def end(self, error: BaseException | None) -> None:
        if isinstance(error, RuntimeError) and "can't start new thread" in str(error):
            self._stop(Refused(Unsupported(_NO_SUCH_THREADS)))
        super().end(error)

"""Replays an app in a second Python within the worker, which shares no module or file with this.

`app_side` is the other end, and studio/python/app-python.ts carries the messages.
"""

import gc
import pickle
from collections.abc import Callable, Mapping
from typing import Any

from tickreel.browser.turns import Turns
from tickreel.errors import Interrupted, Unsupported
from tickreel.outside.missing_modules import MissingModule
from tickreel.programs.apps.replaying import Launch
from tickreel.sim.progress import beat

_NO_STACK_SWITCHING = (
    "This browser cannot pause an app between its ticks, because it lacks WebAssembly's stack "
    "switching (JSPI); open the reel in a current Chrome, Edge or Firefox, or use `tickreel studio "
    "--native`."
)
_ENDED = "The app's Python stopped", "try the reel with tickreel verify, which has more memory"

_start_python: Callable[[Any], Any] | None = None
_stand_ins: Mapping[str, MissingModule] = {}
_recorded_on = ""


def prepare(
    start_python: Callable[[Any], Any] | None,
    stand_ins: Mapping[str, MissingModule],
    recorded_on: str,
) -> None:
    """`start_python` is the worker's, and None in a browser without stack switching."""
    global _start_python, _stand_ins, _recorded_on
    _start_python, _stand_ins, _recorded_on = start_python, stand_ins, recorded_on


def require_stack_switching() -> None:
    if _start_python is None:
        raise Unsupported(_NO_STACK_SWITCHING)


def connect(launch: Launch) -> "_Link":
    require_stack_switching()
    gc.collect()  # an abandoned playback in a cycle would keep its whole Python
    link = _Link()
    link.exchange((launch, _stand_ins, _recorded_on))
    return link


class _Link:
    """The way to an app's Python. An empty answer is a sign of life."""

    def __init__(self) -> None:
        from pyodide.ffi import JsException, run_sync

        assert _start_python is not None
        self._turns = turns = Turns()
        try:
            turns.post = run_sync(_start_python(turns.deliver))
        except JsException:
            raise Interrupted(*_ENDED) from None

    def exchange(self, message: object, /) -> Any:
        answer = self._turns.take(pickle.dumps(message))
        while answer == b"":
            beat()
            answer = self._turns.take(b"")
        if answer is None:
            raise Interrupted(*_ENDED)
        return pickle.loads(answer)

    def close(self) -> None:
        """Without a message, the app's Python ends."""
        if (post := vars(self._turns).pop("post", None)) is not None:
            post()
            self._turns.deliver.destroy()

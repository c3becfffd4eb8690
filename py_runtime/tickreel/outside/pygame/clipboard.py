"""The clipboard. What another program put there may be a password, so that is never recorded.

A bot and a replay have a clipboard of their own, which holds what the game has put there.
"""

from typing import Any

from tickreel.outside.pygame.answers import answer
from tickreel.outside.pygame.patches import replaces
from tickreel.outside.rebinding import Function
from tickreel.outside.surroundings import Surroundings

_TEXT = "text"
_NOT_RECORDED = (
    "The game reads the clipboard, which is not recorded; if it computes with that, the reel will "
    "not verify."
)


def _own(app: Surroundings) -> dict[str, Any]:
    own: dict[str, Any] = app.kept.setdefault(_own, {})
    return own


@replaces("scrap.put", "scrap.put_text")
def _put(app: Surroundings, real: Function, *arguments: Any) -> None:
    answer(app, "clipboard", lambda: real(*arguments) if app.mode == "play" else None)
    _own(app)[arguments[0] if len(arguments) == 2 else _TEXT] = arguments[-1]


@replaces("scrap.get", "scrap.get_text")
def _get(app: Surroundings, real: Function, *kind: str) -> Any:
    own = _own(app).get(kind[0]) if kind else _own(app).get(_TEXT, "")
    found = real(*kind) if app.mode == "play" else own
    if app.readings.state("clipboard is another's", lambda: found != own, False):
        app.left_out["clipboard"] = "what another program put there"
        app.say_once(_NOT_RECORDED)
    return found


@replaces("scrap.init", "scrap.get_init", "scrap.set_mode", "scrap.lost")
@replaces("scrap.has_text", "scrap.contains", "scrap.get_types")
def _ask(app: Surroundings, real: Function, *arguments: Any) -> Any:
    name, own = real.__name__, _own(app)
    unshared = {
        "get_init": True,
        "lost": False,
        "has_text": bool(own.get(_TEXT)),
        "contains": any(each in own for each in arguments),
        "get_types": [kind for kind in own if kind != _TEXT],
    }
    is_shared = app.mode == "play"
    return answer(
        app, f"scrap.{name}", lambda: real(*arguments) if is_shared else unshared.get(name)
    )

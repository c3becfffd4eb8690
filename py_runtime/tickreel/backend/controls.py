"""A pygame app's inputs as a person would tell them: keys, clicks and the pointer."""

from typing import Any

from msgspec import Struct

from tickreel.sim.values.text import show, storable

_MOST_HOLDS, _MOST_POINTS = 100_000, 250_000
_LONGEST_NAME = 40
_BUTTONS = {1: "click", 2: "middle click", 3: "right click"}
_WHEEL_BUTTONS = 4, 5  # pygame sends each turn of the wheel as these clicks too
_MOTIONS = "MOUSEMOTION", "FINGERMOTION", "JOYAXISMOTION", "CONTROLLERAXISMOTION", "JOYBALLMOTION"


class Hold(Struct, array_like=True):
    """A key or button that is down from tick `first` to `last`."""

    name: str
    first: int
    last: int
    is_mouse: bool


class Controls(Struct):
    """What a person did with a game. The `pointer` has a tick, x and y for each move."""

    holds: list[Hold]
    pointer: list[tuple[int, int, int]]


class ControlLog:
    """The collector of an app's controls. Its events come from a reel, and may have any shape."""

    def __init__(self) -> None:
        self._controls = Controls([], [])
        self._down: dict[str, Hold] = {}

    def add(self, tick: int, inputs: list[Any]) -> list[str]:
        """Gives the words for those that are worth a marker, which mere motion is not."""
        return [words for each in inputs if (words := self._follow(tick, each))]

    def controls(self, last_tick: int) -> Controls:
        for hold in self._down.values():
            hold.last = max(hold.first, last_tick)
        return self._controls

    def _follow(self, tick: int, event: Any) -> str | None:
        kind = event.get("event") if type(event) is dict else None
        if type(kind) is not str:
            return show(event, 400)
        at = self._point(tick, event.get("pos")) if kind.startswith("MOUSE") else ""
        button, is_down = _button_of(event), kind.endswith("DOWN")
        if kind in _MOTIONS or (kind.startswith("MOUSEBUTTON") and button in _WHEEL_BUTTONS):
            return None
        if kind in ("MOUSEBUTTONDOWN", "MOUSEBUTTONUP") and button is not None:
            name = _BUTTONS.get(button, f"click of button {button}")
            self._hold(tick, name, is_down=is_down, is_mouse=True)
            return f"{name}{at}" if is_down else None
        if key := _key_name(kind, event):
            self._hold(tick, key, is_down=is_down, is_mouse=False)
            return f"{key} {'down' if is_down else 'up'}"
        return _other_words(kind, event)

    def _point(self, tick: int, position: Any) -> str:
        match position:
            case [int(x), int(y)] if max(abs(x), abs(y)) < 2**31:
                pointer = self._controls.pointer
                if pointer and pointer[-1][0] == tick:
                    pointer.pop()
                if len(pointer) < _MOST_POINTS:
                    pointer.append((tick, x, y))
                return f" at {x}, {y}"
        return ""

    def _hold(self, tick: int, name: str, *, is_down: bool, is_mouse: bool) -> None:
        if not is_down:
            if (hold := self._down.pop(name, None)) is not None:
                hold.last = max(hold.first, tick - 1)
        elif name not in self._down and len(self._controls.holds) < _MOST_HOLDS:
            self._down[name] = Hold(name, tick, tick, is_mouse)
            self._controls.holds.append(self._down[name])


def _button_of(event: dict[Any, Any]) -> int | None:
    button = event.get("button")
    return button if type(button) is int and 0 <= button < 1000 else None


def _key_name(kind: str, event: dict[Any, Any]) -> str | None:
    key, button = event.get("key"), _button_of(event)
    if kind in ("KEYDOWN", "KEYUP") and type(key) in (str, int):
        if type(key) is int:
            return f"key {show(key, _LONGEST_NAME)}"
        # "up down" would be a riddle.
        return f"{key} arrow" if key in ("up", "down") else storable(str(key), _LONGEST_NAME)
    if kind.startswith(("JOYBUTTON", "CONTROLLERBUTTON")) and button is not None:
        return f"button {button}"
    return None


def _other_words(kind: str, event: dict[Any, Any]) -> str:
    match kind, event:
        case "MOUSEWHEEL", {"y": int(turn)} if turn:
            return "wheel up" if turn > 0 else "wheel down"
        case "TEXTINPUT", {"text": str(text)}:
            return f"typed {show(text, 200)}"
        case "QUIT" | "WINDOWCLOSE", _:
            return "window closed"
    details = {name: value for name, value in event.items() if name not in ("event", "reading")}
    return (
        f"{storable(kind, _LONGEST_NAME).lower()} {show(details, 200) if details else ''}".rstrip()
    )

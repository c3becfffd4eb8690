"""Events as a reel holds them: by name, and without the attributes that go without saying."""

import string
from collections.abc import Sequence
from typing import Any

import pygame

from tickreel.outside.pygame.answers import as_tuples, plain

Record = dict[str, Any]

_CONSTANTS: dict[str, Any] = vars(pygame.constants)
_FROM_SCANCODE = 1 << 30
_TYPES = {
    name: value
    for name, value in _CONSTANTS.items()
    if type(value) is int and 0 < value < pygame.USEREVENT
    if pygame.event.event_name(value).upper() == name
}
_TYPE_NAMES = {value: name for name, value in _TYPES.items()}
KEYS = {name[2:].lower(): value for name, value in _CONSTANTS.items() if name.startswith("K_")}
_KEY_NAMES = {value: name for name, value in sorted(KEYS.items(), reverse=True)}
_SCANCODES = {
    key: _CONSTANTS.get(f"KSCAN_{name.upper()}", 0) if key < _FROM_SCANCODE else key % 512
    for name, key in KEYS.items()
}
_BY_A_PERSON = (
    *("QUIT", "WINDOWCLOSE", "KEY", "TEXTINPUT", "MOUSE", "FINGER", "MULTIGESTURE", "DROP"),
    *("JOYAXIS", "JOYBALL", "JOYHAT", "JOYBUTTON", "CONTROLLERAXIS", "CONTROLLERBUTTON"),
)
INPUT_TYPES = {
    value
    for name, value in _TYPES.items()
    if name.startswith(_BY_A_PERSON) and name != "KEYMAPCHANGED"
}
_PRINTABLE = set(string.ascii_letters + string.digits + string.punctuation + " ")
_HAS_CLICKS = getattr(pygame, "IS_CE", False) and pygame.version.vernum >= (2, 5, 7)
_WHERE: Record = {"touch": False, "window": None}
_CLICK: Record = {"pos": (0, 0), "button": 1, "touch": False}
_CLICK |= {"clicks": 1, "window": None} if _HAS_CLICKS else _WHERE
_USUAL: dict[int, Record] = {
    pygame.TEXTINPUT: {"text": "", "window": None},
    pygame.MOUSEMOTION: {"pos": (0, 0), "rel": (0, 0), "buttons": (0, 0, 0), **_WHERE},
    pygame.MOUSEBUTTONDOWN: _CLICK,
    pygame.MOUSEBUTTONUP: _CLICK,
}
_ALWAYS_SHOWN = "button", "pos"


def type_name(kind: int) -> str | int:
    """The numbers differ between pygame and pygame-ce."""
    if kind >= pygame.USEREVENT:
        return f"USEREVENT+{kind - pygame.USEREVENT}"
    return _TYPE_NAMES.get(kind, kind)


def type_of(record: Record) -> int:
    name = record["event"]
    if type(name) is str and name.startswith("USEREVENT+"):
        return pygame.USEREVENT + int(name.partition("+")[2])
    return name if type(name) is int else _TYPES.get(name, pygame.NOEVENT)


def key_name(key: int) -> str | int:
    is_letter = 127 < key < 0xD800 and chr(key).isprintable()
    return _KEY_NAMES.get(key) or (chr(key) if is_letter else key)


def key_of(name: str | int) -> int:
    if isinstance(name, int):
        return name
    return int(KEYS.get(name, ord(name) if len(name) == 1 else 0))


def scancode_of(key: int) -> int:
    """On a US keyboard."""
    return int(_SCANCODES.get(key, 0))


def _usual(kind: int, key: object) -> Record:
    if kind in (pygame.KEYDOWN, pygame.KEYUP) and isinstance(key, int):
        text = chr(key) if 0 < key < 128 else ""
        return {"unicode": text, "key": key, "mod": 0, "scancode": scancode_of(key), "window": None}
    return _USUAL.get(kind, {})


def can_hold(value: object) -> bool:
    if type(value) is tuple:
        return all(map(can_hold, value))
    if type(value) is int:
        return abs(value) < 2**63
    if type(value) is str:
        return value.encode(errors="ignore").decode() == value
    return value is None or type(value) in (bool, float, bytes)


def record_of(event: Any, windows: Sequence[object]) -> Record:
    """It names the attributes that it lacks under `without`."""
    record: Record = {"event": type_name(event.type)}
    usual = _usual(event.type, event.dict.get("key"))
    for name, value in event.dict.items():
        if name == "key" and "key" in usual:
            record[name] = key_name(int(value))
        elif name == "window" and value is not None and event.type < pygame.USEREVENT:
            record[name] = windows.index(value) if value in windows else None
        elif name in ("event", "reading", "without") or not can_hold((name, value)):
            record.setdefault("without", []).append(str(name))
        elif name in _ALWAYS_SHOWN or name not in usual or usual[name] != value:
            record[name] = plain(value)
    return record


def event_of(record: Record, windows: Sequence[object]) -> Any:
    kind = type_of(record)
    given = {name: as_tuples(value) for name, value in record.items()}
    del given["event"]
    if kind in (pygame.KEYDOWN, pygame.KEYUP):
        given.pop("typed", None)
        if "key" in given:
            given["key"] = key_of(given["key"])
    if kind < pygame.USEREVENT and type(index := given.get("window")) is int:
        given["window"] = windows[index] if index < len(windows) else None
    given.pop("without", None)
    return pygame.event.Event(kind, _usual(kind, given.get("key")) | given)


def text_implied_by(record: Record) -> Record | None:
    """A key that types a character is one input, though SDL sends a second event for the text."""
    if record.get("event") != "KEYDOWN" or not record.get("typed", True) or "key" not in record:
        return None
    key = key_of(record["key"])
    text = record.get("unicode", chr(key) if 0 < key < 128 else "")
    if text not in _PRINTABLE:
        return None
    where = {"window": record["window"]} if "window" in record else {}
    return {"event": "TEXTINPUT", "text": text, **where}


def without_implied_text(records: list[Record]) -> list[Record]:
    kept, waiting = [], records[::-1]
    while waiting:
        kept.append(record := waiting.pop())
        if (text := text_implied_by(record)) is None:
            continue
        if waiting and waiting[-1] == text:
            waiting.pop()
        else:
            record["typed"] = False
    return kept

"""Travelers' names: what shows of one, and which ones look alike.

The host settles a name before it becomes an input, because Unicode's tables vary between Pythons.
"""
# ruff: noqa: RUF001

import re
import secrets
import unicodedata

from tickreel.room.rules.intents import LONGEST_NAME

NAMELESS = "Traveler"
_MOST_MARKS = 4  # on one letter; a taller stack covers other people's text
_COUNTED_UP_TO = 30

_JOINERS = "\u200c\u200d"
_EMOJI_STYLE = "\ufe0f"
_BLANK = re.compile("[\\s\u115f\u1160\u2800\u3164\uffa0\U0001d159]")
# Besides the categories of controls and formats.
_INVISIBLE = re.compile(
    "[\u034f\u17b4\u17b5\u180b-\u180f\u2065\ufe00-\ufe0f\ufff0-\ufffc\U000e0000-\U000e0fff]"
)
_SMALL_CAPITAL = re.compile(r"LATIN LETTER SMALL CAPITAL (\w)")

# For each character, those that pass for it in either case. I and l look alike in many fonts.
_LOOK_ALIKES = {
    "a": "аαɑ", "b": "вьβ", "c": "сϲ", "d": "ԁ", "e": "еε", "g": "ɡԍ", "h": "нһη", "j": "јϳȷ",
    "k": "кκĸ", "l": "i1|ıɩǀіӏι", "m": "мμ", "n": "νո", "o": "0оοօ", "p": "рρ", "q": "ԛ", "s": "ѕ",
    "t": "тτ", "u": "ս", "v": "ѵ", "w": "ԝ", "x": "хχ×", "y": "уүυ", "z": "ζ", "3": "з",
    "'": "`‘’ʹʻʼ′", "-": "‐‒–—―−",
}  # fmt: skip
_FOLDED = {ord(each): plain for plain, alike in _LOOK_ALIKES.items() for each in alike}
# Among Latin letters, these pass for another letter than their capitals do.
_AMONG_LATIN = str.maketrans("νυγ", "vuy")


def visible_name(asked: str | None) -> str:
    """Without what cannot be seen or turns text around. It is empty if nothing would show."""
    text = unicodedata.normalize("NFC", _BLANK.sub(" ", asked or ""))
    kept, marks = "", 0
    for index, each in enumerate(text):
        last = kept[-1:] or " "
        if _is_invisible(each):
            if _shapes_its_neighbours(last, each, text[index + 1 : index + 2] or " "):
                kept += each
        elif not unicodedata.category(each).startswith("M"):
            kept, marks = kept + each, 0
        elif last != " " and marks < _MOST_MARKS:
            kept, marks = kept + each, marks + 1
    return " ".join(kept.split())[:LONGEST_NAME].rstrip(" " + _JOINERS)


def name_key(name: str) -> str:
    """It is the same for names that differ only in case, spacing or look-alike letters."""
    text = unicodedata.normalize("NFKD", visible_name(name) or NAMELESS)
    if re.search("[A-Za-z]", text):
        text = text.translate(_AMONG_LATIN)
    letters = (_plain(each) for each in text if each != " " and not _is_invisible(each))
    return "".join(letters).casefold().translate(_FOLDED).replace("rn", "m")


def names_to_try(asked: str | None) -> list[str]:
    """The name itself, and then numbered ones. The last are random, so that a search is short."""
    name = visible_name(asked) or NAMELESS
    numbers = [*range(2, _COUNTED_UP_TO), *(secrets.randbelow(10**size) for size in (3, 4, 6, 9))]
    return [name, *(f"{name[: LONGEST_NAME - len(str(n)) - 1].rstrip()} {n}" for n in numbers)]


def notice_of_change(asked: str | None, given: str) -> str | None:
    """What to tell a player whose name is not the one that they asked for."""
    if given == unicodedata.normalize("NFC", asked or "").strip(" "):
        return None
    if not (visible := visible_name(asked)):
        return f"Your name had nothing that shows, so you are “{given}”."
    if visible == given:
        return f"Your name had extra spaces or hidden characters, so you are “{given}”."
    return f"Another traveler has a name like “{visible}”, so you are “{given}”."


def _is_invisible(character: str) -> bool:
    return unicodedata.category(character) in ("Cc", "Cf") or bool(_INVISIBLE.match(character))


def _shapes_its_neighbours(before: str, invisible: str, after: str) -> bool:
    """Persian, the scripts of India and emoji are spelt with some invisible characters."""
    if invisible == _EMOJI_STYLE:
        return unicodedata.category(before) == "So"
    is_between = not (before.isascii() or after.isascii() or _is_invisible(after))
    return invisible in _JOINERS and is_between and before not in _JOINERS


def _plain(character: str) -> str:
    small_capital = _SMALL_CAPITAL.fullmatch(unicodedata.name(character, ""))
    return small_capital[1] if small_capital else character

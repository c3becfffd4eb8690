"""Reading the JSON files that people write: scripts, worlds and charts."""

import hashlib
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tickreel.errors import Unsupported, UsageError
from tickreel.sim.authored.json_size import JsonSize, gc_paused
from tickreel.sim.authored.mismatch import TypeMismatch
from tickreel.sim.authored.wording import is_text
from tickreel.sim.values.paths import json_path
from tickreel.sim.values.text import quote

T = TypeVar("T")

MAX_NESTING = 100
MAX_NUMBER = 2**53  # up to here, every reader of JSON gets the same whole numbers

_UNPRINTABLE = "it holds half of a surrogate pair, or a number of thousands of digits"
_SPACE = " \t\r\n"
_KNOWN_NUMBERS = 2048  # the numbers that come by the million are short, and so are few
_NEEDING_NOTHING = {int, bool, type(None)}
_SYNTAX_PROBLEMS = {
    "Expecting value": "a value is missing or misspelt here; put text in double quotes",
    "Expecting property name": "a key in double quotes is expected here",
    "Expecting ':'": "a colon is expected here",
    "Expecting ','": "a comma or a closing bracket is expected here",
    "Extra data": "more follows the end of the JSON; remove it, or check the brackets before it",
    "Unterminated string": "this string never ends; close it with a double quote",
    "Invalid control": "a string holds a line break or tab; close it, or write \\n or \\t",
    "Invalid \\": "this is not an escape of JSON; write \\\\ for a backslash",
}


class Invalid(UsageError):
    """Something authored is wrong at `path`, or at `line` and `column` if it is not JSON."""

    def __init__(
        self, path: str, problem: str, line: int | None = None, column: int | None = None
    ) -> None:
        position = "" if line is None else f"line {line}, column {column}"
        super().__init__(": ".join(part for part in (path, position, problem) if part))
        self.path = path
        self.problem = problem
        self.line = line
        self.column = column


def nested(error: Invalid, prefix: str) -> Invalid:
    """The same problem, seen from a document that holds this one at `prefix`."""
    dot = "." if prefix and error.path and not error.path.startswith("[") else ""
    return Invalid(prefix + dot + error.path, error.problem, error.line, error.column)


@contextmanager
def within(prefix: str) -> Iterator[None]:
    """The block checks the part of a document that stands at `prefix`."""
    try:
        yield
    except Invalid as error:
        raise nested(error, prefix) from None


class ParsedJson:
    """A file of sound syntax, whose sizes can be looked at before the slower checks of `value`.

    In `raw`, an object is a tuple of its pairs, so that a repeated key can be named with its path.
    """

    def __init__(self, data: bytes | str, *, max_bytes: int, max_values: int) -> None:
        text = _text_of(data, max_bytes)
        size = JsonSize(text, max_values)
        self.values = size.values
        self.check_values(max_values)
        # Before parsing: in Pyodide, the parser's recursion ends the interpreter.
        if (position := size.first_deeper_than(MAX_NESTING)) is not None:
            problem = f"the JSON is nested more than {MAX_NESTING} levels deep; flatten it"
            raise _invalid_at(text, position, problem)
        try:
            with gc_paused():
                self.raw = json.loads(
                    text,
                    object_pairs_hook=tuple,
                    parse_int=lru_cache(_KNOWN_NUMBERS)(_integer),
                    parse_float=lru_cache(_KNOWN_NUMBERS)(_number),
                    parse_constant=lambda _: math.nan,
                )
        except json.JSONDecodeError as error:
            raise _syntax_error(error) from None

    def check_values(self, most: int) -> None:
        if self.values > most:
            raise Invalid("", f"the file holds more than {most:,} values; make it smaller")

    def value(self) -> Any:
        """It can be taken only once."""
        parsed, self.raw = self.raw, None
        with gc_paused():
            return _checked(parsed)


def read_json(data: bytes | str, *, max_bytes: int) -> Any:
    """Parses a file. Keys come back sorted, and whole numbers as `int` however they are written."""
    return ParsedJson(data, max_bytes=max_bytes, max_values=len(data) + 1).value()


def read_json_file(path: Path, *, max_bytes: int) -> Any:
    with path.open("rb") as file:
        return read_json(file.read(max_bytes + 1), max_bytes=max_bytes)


def refuse_newer(data: object, noun: str) -> None:
    """Comes before the other checks, because a newer file may have another shape."""
    version = data.get("format") if isinstance(data, dict) else None
    if type(version) is int and version > 1:
        raise Unsupported(f"The {noun} has format {version}; update Tickreel to open it.")


def canonical(value: object) -> str:
    """Compact JSON with sorted keys."""
    return json.dumps(
        value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False
    )


def content_hash(value: object, size: int = 8) -> str:
    """A hash of `canonical(value)` in `size` bytes, as hex. Reels and worlds store these."""
    return hashlib.blake2b(canonical(value).encode(), digest_size=size).hexdigest()


def convert(value: object, type: type[T]) -> T:
    """`msgspec.convert`, whose complaint becomes an `Invalid` that an author can act on."""
    try:
        return msgspec.convert(value, type)
    except msgspec.ValidationError as error:
        raise _explained(error, value, type) from None
    except ValueError:  # msgspec could not put the value into its message
        raise Invalid("", _UNPRINTABLE) from None


def _explained(error: msgspec.ValidationError, value: object, wanted: object) -> Invalid:
    try:
        mismatch = TypeMismatch(value, wanted, str(error))
        if isinstance(error.__cause__, Invalid):  # from a __post_init__
            return nested(error.__cause__, json_path("", *mismatch.steps))
        return Invalid(*mismatch.explain())
    except ValueError:
        return Invalid("", _UNPRINTABLE)


def _text_of(data: bytes | str, max_bytes: int) -> str:
    size = len(data.encode(errors="surrogatepass") if isinstance(data, str) else data)
    if size > max_bytes:
        raise Invalid("", f"the file is larger than {max_bytes:,} bytes; make it smaller")
    if isinstance(data, str):
        return data.removeprefix("\ufeff")
    try:
        return data.decode(json.detect_encoding(data), "surrogatepass")
    except UnicodeDecodeError:
        raise Invalid("", "the file is not Unicode text; save it as UTF-8") from None


def _integer(digits: str) -> int | float:
    # int() is slow on thousands of digits, and then refuses them in words of its own.
    return int(digits) if len(digits) <= 20 and abs(int(digits)) <= MAX_NUMBER else math.inf


def _number(digits: str) -> int | float:
    """Like `_integer`, it gives infinity for what is too large."""
    number = float(digits)
    if abs(number) > MAX_NUMBER:
        return math.inf
    return int(number) if number.is_integer() else number


def _checked(value: Any) -> Any:
    """Arrays are changed in place."""
    kind = type(value)
    if kind is tuple:
        return _checked_object(value) if value else {}
    if kind is list:
        for index, item in enumerate(value):
            if type(item) not in _NEEDING_NOTHING:
                try:
                    value[index] = _checked(item)
                except Invalid as error:
                    raise nested(error, json_path("", index)) from None
    elif kind is str and not (value.isascii() or is_text(value)):
        raise Invalid("", "this string holds half of a surrogate pair; write the whole character")
    elif kind is float and math.isnan(value):
        raise Invalid("", "JSON has no NaN or Infinity; write a finite number")
    elif kind is float and value == math.inf:
        raise Invalid("", f"this number is too large; stay within ±{MAX_NUMBER:,}")
    return value


def _checked_object(pairs: tuple[tuple[str, Any], ...]) -> dict[str, Any]:
    entries = {}
    for key, item in sorted(pairs, key=itemgetter(0)):
        try:
            if _checked(key) in entries:
                raise Invalid("", f"the key {quote(key)} is a duplicate; keep only one")
            entries[key] = _checked(item)
        except Invalid as error:
            raise nested(error, json_path("", key)) from None
    return entries


def _syntax_error(error: json.JSONDecodeError) -> Invalid:
    text = error.doc
    if not text.strip(_SPACE):
        return Invalid("", "the file is empty; write a JSON object in it")
    return _invalid_at(text, *_diagnosis(text, error.pos, error.msg))


def _invalid_at(text: str, position: int, problem: str) -> Invalid:
    line = text.count("\n", 0, position) + 1
    column = position - text.rfind("\n", 0, position)
    return Invalid("", problem, line, column)


def _diagnosis(text: str, position: int, message: str) -> tuple[int, str]:
    """Where the mistake is and what it is, whichever version of Python found it."""
    before, rest = text[:position].rstrip(_SPACE), text[position:]
    trailing_comma = "JSON does not allow a trailing comma; remove it"
    if message.startswith("Illegal trailing comma"):  # Python 3.13 and later point at the comma
        return position, trailing_comma
    if before.endswith(",") and rest.startswith(("]", "}")):
        return len(before) - 1, trailing_comma
    if rest.startswith(("//", "/*", "#")):
        return position, "JSON does not allow a comment; remove it"
    if not rest:
        return len(before), "the file ends too early; close every bracket"
    for start, problem in _SYNTAX_PROBLEMS.items():
        if message.startswith(start):
            return position, problem
    return position, "this is not JSON"

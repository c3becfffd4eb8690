"""What the answers of calls look like in a reel."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from tickreel.errors import BadValue, Damaged
from tickreel.outside.calls.events import Outcome
from tickreel.sim.credentials.stand_ins import MARK
from tickreel.sim.values import decode, load

HTTP, FUNCTION = "http", "function "
# In a request, for an argument of which nothing is known but its class.
UNREAD = "<unread "
_Line = Annotated[str, Meta(pattern=r"\A[\t -\xff]*\Z")]
_Name = Annotated[str, Meta(pattern=r"\A[^\0\ud800-\udfff]{1,300}\Z")]


class StoredHead(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A response. Without a `body`, that follows in parts. `signs_in` is for a session's cookie."""

    status: Annotated[int, Meta(ge=100, le=999)]
    reason: _Line
    headers: list[tuple[_Line, _Line]]
    body: bytes | None = None
    signs_in: bool = False


class StoredError(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """An exception. `error` names its class and then the bases.

    `inner` has the arguments and attributes that are exceptions, by their number or name.
    `responses` has the status and text of those that are responses.
    """

    error: Annotated[list[_Name], Meta(min_length=1, max_length=100)]
    text: str
    arguments: list[Any]
    attributes: dict[str, Any]
    inner: "dict[str, StoredError]" = {}
    responses: dict[str, tuple[int, str]] = {}


def as_plain(record: Struct) -> Any:
    return msgspec.to_builtins(record, builtin_types=[bytes])


def head_in(value: bytes) -> StoredHead | None:
    """None if it holds an exception instead."""
    stored = _loaded(value)
    return None if type(stored) is dict and "error" in stored else _converted(stored, StoredHead)


def error_in(value: bytes) -> StoredError:
    error: StoredError = _converted(_loaded(value), StoredError)
    return error


def check_answer(name: str, outcome: Outcome, value: bytes, *, is_first: bool) -> None:
    """Raises Damaged, since a program could catch the error of a later look, and go on."""
    if outcome == "closed":
        is_sound = not is_first and not value
    elif name == HTTP and is_first and (head := head_in(value)) is not None:
        expected = "part" if head.body is None else "ok" if head.status < 400 else "failed"
        is_sound = outcome == expected
    elif name == HTTP and outcome != "failed":
        is_sound = not is_first and type(decode(value)) is bytes
    elif outcome != "failed":
        is_sound = bool(value) or (outcome == "ok" and name.startswith(FUNCTION))
        if value:
            decode(value)
    elif name == HTTP or name.startswith(FUNCTION):
        is_sound = bool(error_in(value))
    else:  # a job's outcome and error
        is_sound = bool(_converted(_loaded(value), tuple[str, str | None]))
    if not is_sound:
        raise Damaged("a call's answer is malformed")


def may_be_reused(name: str, outcome: Outcome, value: bytes, *, is_first: bool) -> bool:
    """A real server refuses a stand-in, and an error may pass."""
    if name != HTTP or not is_first or outcome == "failed":
        return MARK.encode() not in value
    head = head_in(value)
    if head is None or head.status >= 400 or head.signs_in or MARK.encode() in (head.body or b""):
        return False
    return not any(MARK in each for name, each in head.headers if name.lower() != "set-cookie")


def _loaded(value: bytes) -> Any:
    try:
        return load(value)
    except BadValue:
        raise Damaged("a call's answer is malformed") from None


def _converted(stored: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(stored, kind, builtin_types=[bytes])
    except (msgspec.ValidationError, RecursionError, UnicodeError):
        raise Damaged("a call's answer is malformed") from None

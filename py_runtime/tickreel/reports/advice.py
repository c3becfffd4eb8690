"""Advice that depends on who reads it.

A message is written for a caller in Python, with the phrases here. Whatever shows it to another
reader passes it through `worded_for`.
"""

import re
from typing import Literal, NamedTuple

# `page` has the studio open. `recipient` was sent an HTML file, and has no code and no terminal.
Reader = Literal["command", "page", "recipient"]


class Phrase(NamedTuple):
    """One piece of advice in each reader's terms. None stands for the wording before it."""

    python: str
    command: str | None = None
    page: str | None = None
    recipient: str | None = None


_ASK = "ask whoever sent it"
_ONCE = "or once in pyproject.toml as `programs` under [tool.tickreel]"


def _on_naming(python: str, command: str) -> Phrase:
    """On the page, the banner goes on to say how that edition gets a program."""
    return Phrase(python, command, "")


_PHRASES = (
    _on_naming(
        "; pass its class in programs=[...]", f"; add it with --program FILE.py:CLASS, {_ONCE}"
    ),
    _on_naming(
        "; pass the app's file in programs=[...]",
        f"; name its file or module with --program, {_ONCE}",
    ),
    Phrase(
        "pass the reel's own in programs=[...]",
        "give the reel's own with --program or in pyproject.toml",
        "choose the reel's own",
        f"{_ASK} for a page with the reel's own",
    ),
    Phrase(
        "pass that revision in programs=[...], replay under this one with any_revision=True, or "
        "bring the reel to it with tickreel.update()",
        "add that revision with --program, replay under this one with --any-revision, or bring "
        "the reel to it with `tickreel update`",
        "use the installed revision, or bring the reel to it with `tickreel update`",
        f"{_ASK} for a page with that revision",
    ),
    Phrase(
        ", so pass any_revision=True if that is the same app, renamed",
        ", so add --any-revision if that is the same app, renamed",
        ", so use the installed revision if that is the same app, renamed",
        "",
    ),
    Phrase(
        "pass a function that returns it, as in programs=[make_env]",
        f"name a function that returns it with --program FILE.py:make_env, {_ONCE}",
        "start the studio with a function that returns it: "
        "`tickreel studio --program FILE.py:make_env`",
        f"{_ASK} for a page with the function that makes it",
    ),
    Phrase(
        "pass the operator's Room class in programs=[...]",
        "pass the operator's file with --operator",
        "start the studio with the operator's file: `tickreel studio --operator FILE.py`",
        f"{_ASK} for a page with the room's operator",
    ),
    Phrase(
        " If only the look has changed, pass ignore_picture=True to exit_code().",
        " If only the look has changed, add --ignore-picture.",
        "",
    ),
    Phrase(
        ", so record in a `with tickreel.record(...)` block, or call run.close() at the end",
        page=", so its end may be missing",
    ),
    Phrase(", which `tickreel doctor` helps to find", recipient=""),
    Phrase(" (`tickreel doctor` names the lines)", recipient=""),
    Phrase(", so `tickreel update` can renew the reel", recipient=""),
    Phrase("; `tickreel verify` runs it", recipient=""),
    Phrase(", or use --native", recipient=""),
    Phrase("so pack it with --data", recipient=f"so {_ASK} for a page that has it"),
    Phrase("so add it with --with", recipient=f"so {_ASK} for a page that has it"),
    Phrase(
        "so copy the whole file or record again", recipient=f"so {_ASK} if there is a whole one"
    ),
    Phrase(", so record again for a whole reel", recipient=", so its end may be missing"),
    Phrase(
        "open the reel with the source that recorded it",
        recipient=f"{_ASK} for a page with the source that recorded it",
    ),
    Phrase("; resume the reel to debug that tick", recipient=""),
    Phrase("; export the reel as .jsonl to see that tick's inputs", recipient=""),
    Phrase("; call run.step() while recording", recipient=""),
)

# What a user named is quoted, and is never taken for advice or for code.
_QUOTED = r"""(?<!\w)(?:'[^']*'|"[^"]*")"""
_TYPED = r"`(?:tickreel|git|zip|python|with) [^`]+`|(?<![\w-])--[a-z]+(?:-[a-z]+)*"
_CODE = re.compile(rf"{_QUOTED}|({_TYPED}|(?<!\w)`(?:\w+|if __name__[^`]+)`)")
_COMMAND = re.compile(rf"{_QUOTED}|({_TYPED})")
_CLAUSE = re.compile(rf"(?:{_QUOTED}|`[^`]*`|[^.;]|[.;](?! ))+[.;]?")


def worded_for(reader: Reader, message: str) -> str:
    for phrase in _PHRASES:
        message = message.replace(phrase.python, _wording(phrase, reader))
    return _without_commands(message) if reader == "recipient" else message


def split_code(message: str) -> list[str]:
    """Text and code by turns, beginning with text. The code has lost its backticks."""
    parts, end = [], 0
    for found in _CODE.finditer(message):
        if found[1]:
            parts += [message[end : found.start()], found[1].strip("`")]
            end = found.end()
    return [*parts, message[end:]]


def _wording(phrase: Phrase, reader: Reader) -> str:
    last = Phrase._fields.index(reader)
    return next(each for each in reversed(phrase[: last + 1]) if each is not None)


def _without_commands(message: str) -> str:
    """A message says what happened before it advises, so its first clause always stays."""
    first, *others = _CLAUSE.findall(message) or [""]
    kept = [each for each in others if not any(_COMMAND.findall(each))]
    if len(kept) == len(others):
        return message
    return f"{''.join([first, *kept]).rstrip('.;')}. Tell whoever sent it."

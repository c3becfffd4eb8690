"""How two requests or two answers differ, as the fields of a report. Texts get a diff."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

from tickreel.reports.chats.answers import ChatAnswer, Returned, chat_answer
from tickreel.reports.chats.messages import ChatMessage, MessageReader
from tickreel.reports.chats.prompts import encoded_items, find_messages, setup_of
from tickreel.reports.chats.shapes import fields, items, text, written
from tickreel.reports.chats.streams import events_in
from tickreel.reports.diff import differences
from tickreel.reports.report import Field
from tickreel.reports.text_diff import changes, diff_of
from tickreel.sim.values import decode
from tickreel.sim.values.paths import format_path
from tickreel.sim.values.removed import REMOVED
from tickreel.sim.values.text import show, storable

_MOST_MESSAGES, _MOST_VALUES, _LONGEST_VALUE = 5, 20, 2000
_IDS = frozenset(["id", "call_id", "tool_call_id", "tool_use_id", "previous_response_id"])
# What a model's server makes anew for each answer.
_INCIDENTAL = _IDS | {
    *("created", "created_at", "completed_at", "system_fingerprint", "responseId", "createTime"),
    *("usage", "usageMetadata", "signature", "thoughtSignature", "encrypted_content"),
    *("total_duration", "load_duration", "prompt_eval_duration", "eval_duration"),
}
_OF_PIECES = "index", "sequence_number", "obfuscation", "role"
_TEXT_KEYS = (
    "content",
    "text",
    "delta",
    "response",
    "arguments",
    "partial_json",
    "thinking",
    "reasoning",
    "reasoning_content",
)


def request_changes(
    old: bytes, new: bytes, subject: str, tick: int, *, is_http: bool, with_ids: bool = True
) -> list[Field]:
    """Without `with_ids`, two chats that differ only in the ids of tool calls give nothing."""
    one, other = _chat_in(old, is_http), _chat_in(new, is_http)
    if one is None or other is None:
        return _value_fields(decode(old), decode(new), f"{subject}: request", tick)
    found = _text_fields(f"{subject}: system prompt", tick, one[0], other[0])
    found += islice(_message_fields(one[1], other[1], subject, tick), _MOST_MESSAGES)
    found += _value_fields(one[2], other[2], f"{subject}: request", tick, _IDS)
    ignored = frozenset[str]() if with_ids else _IDS
    return found or _value_fields(decode(old), decode(new), f"{subject}: request", tick, ignored)


def answer_changes(old: Returned, new: Returned, subject: str, tick: int) -> list[Field]:
    """A chat's ids, times and counts of tokens are no difference, and neither is any header."""
    one, other = (chat_answer(each, MessageReader()) for each in (old, new))
    path = f"{subject}: answer"
    found = _text_fields(f"{subject}: error", tick, old.error, new.error)
    if not (one.messages or other.messages):
        found += _value_fields(old.value, new.value, path, tick)
        return found or _value_fields(old.status, new.status, f"{subject}: status", tick)
    for first, second in islice(zip_longest(one.messages, other.messages), _MOST_MESSAGES):
        found += _text_fields(path, tick, _text_of(first), _text_of(second))
    found = found or _text_fields(f"{subject}: error", tick, one.error, other.error)
    found = found or _value_fields(one.ending, other.ending, f"{subject}: reason to stop", tick)
    if not found and old.is_streamed and new.is_streamed:  # its pieces may be cut otherwise
        return _value_fields(_beside_text(old, one), _beside_text(new, other), path, tick)
    return found or _value_fields(old.value, new.value, path, tick, _INCIDENTAL)


def request_as_text(name: str, request: bytes, *, is_http: bool) -> str:
    """For a call that has no counterpart. Of a chat, it gives the newest message."""
    if (chat := _chat_in(request, is_http)) is None:
        return f"{name}\n{show(decode(request), _LONGEST_VALUE)}"
    _, messages, _ = chat
    return f"message {len(messages):,} ({messages[-1].role}):\n{messages[-1].as_text()}"


def combined_diff(found: list[Field]) -> list[str] | None:
    """For a job, whose request or result is one field. None unless all that differs is a text."""
    if not found or not all(field.diff for field in found):
        return None
    titles = [storable(field.path.partition(": ")[2], 200) for field in found]
    return [
        line
        for title, x in zip(titles, found, strict=True)
        for line in (f"@{title}", *(x.diff or ()))
    ]


def _beside_text(returned: Returned, answer: ChatAnswer) -> dict[str, Any]:
    """What else a stream's events hold, such as sources or a picture, by the name of its key."""
    found: defaultdict[str, set[str]] = defaultdict(set)
    value = returned.value
    pairs = [("", each) for each in (events_in(value) if isinstance(value, str) else items(value))]
    for key, item in pairs:
        if key in _INCIDENTAL or key in _OF_PIECES:
            continue
        if isinstance(item, dict | list | tuple):
            pairs += [(str(name), each) for name, each in fields(item).items()]
            pairs += [(key, each) for each in items(item)]
        elif item is not None and key not in _TEXT_KEYS:
            found[key].add(text(item) or written(item))
    texts = list(map(_text_of, answer.messages))
    return {"choices": texts} | {key: sorted(found[key]) for key in sorted(found)}


def _chat_in(request: bytes, is_http: bool) -> tuple[str | None, list[ChatMessage], Any] | None:
    """Its system prompt, its messages, and all else."""
    reader, found, messages = MessageReader(), find_messages(request), []
    if found is not None:
        encoded = list(encoded_items(found.data, found.start, found.length))
        messages = [reader.message(decode(each)) for each in encoded]
        request = found.rest(found.start + sum(map(len, encoded)))
    setup = setup_of(decode(request), found and found.steps, reader, is_http=is_http)
    if setup.prompt is not None:
        messages = [setup.prompt]
    return (_text_of(setup.system), messages, setup.others) if messages else None


def _message_fields(
    olds: list[ChatMessage], news: list[ChatMessage], subject: str, tick: int
) -> Iterator[Field]:
    for start, end, new_start, new_end in changes(olds, news):
        for step, pair in enumerate(zip_longest(olds[start:end], news[new_start:new_end])):
            number = 1 + step + (new_start if pair[0] is None else start)
            speakers = dict.fromkeys(f"{each.role} {each.name}".strip() for each in pair if each)
            who = storable(", then ".join(speakers), 100)
            path = f"{subject}: message {number:,}" + (f" ({who})" if who else "")
            texts = list(map(_text_of, pair))
            if len(speakers) > 1:
                texts = [f"{name}: {said}" for name, said in zip(speakers, texts, strict=True)]
            yield from _text_fields(path, tick, *texts)


def _text_of(message: ChatMessage | None) -> str | None:
    return None if message is None else message.as_text()


def _text_fields(path: str, tick: int, old: str | None, new: str | None) -> list[Field]:
    if old == new:
        return []
    sides = [REMOVED if each is None else each for each in (old, new)]
    return [Field(path, tick, sides[0], sides[1], diff=diff_of(old, new))]


def _value_fields(
    old: Any, new: Any, root: str, tick: int, ignored: frozenset[str] = frozenset()
) -> list[Field]:
    found = (each for each in differences(old, new) if ignored.isdisjoint(each.steps))
    listed = []
    for each in islice(found, _MOST_VALUES):
        listed.append(Field(format_path(each.steps, root), tick, *each[1:]))
        texts = each.before, each.after
        if all(type(x) is str for x in texts) and any(len(x.split(None, 1)) > 1 for x in texts):
            listed[-1].diff = diff_of(*texts)
    return listed

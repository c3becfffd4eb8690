"""What came back for a call or a job: its value, and the messages and tokens in that."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from tickreel.errors import TickreelError
from tickreel.outside.calls.events import Answered
from tickreel.reports.chats.messages import ChatMessage, MessageReader, Part, is_message
from tickreel.reports.chats.shapes import at, fields, items, parsed, text, written
from tickreel.reports.chats.streams import events_in, joined
from tickreel.sim.values import decode

UNREADABLE = "The reel's copy of this cannot be read."

_TOKENS_IN = "prompt_tokens", "input_tokens", "promptTokenCount", "prompt_eval_count"
_TOKENS_OUT = "completion_tokens", "output_tokens", "candidatesTokenCount", "eval_count"
# Anthropic and Gemini count these apart.
_MORE_IN, _MORE_OUT = (
    ("cache_read_input_tokens", "cache_creation_input_tokens"),
    ("thoughtsTokenCount",),
)
_COUNTS = frozenset([*_TOKENS_IN, *_TOKENS_OUT, *_MORE_IN, *_MORE_OUT])
_ENDINGS = "finish_reason", "stop_reason", "finishReason", "done_reason"


@dataclass
class Returned:
    """An answer without its headers. A stream's `value` is its whole text, or a list of items."""

    value: Any = None
    error: str | None = None
    status: int | None = None
    is_streamed: bool = False


@dataclass
class ChatAnswer:
    """What a model said. `ending` is its own word for why it stopped."""

    messages: list[ChatMessage] = field(default_factory=list)
    model: str = ""
    ending: str = ""
    tokens_in: int | None = None
    tokens_out: int | None = None
    error: str | None = None


def returned_by(answers: Sequence[Answered], *, is_http: bool) -> Returned:
    try:
        values = [decode(each.value) for each in answers if each.value]
    except TickreelError:
        return Returned(error=UNREADABLE)
    found = Returned(is_streamed=bool(answers) and answers[0].outcome == "part")
    if values and answers[-1].outcome == "failed" and "status" not in fields(values[-1]):
        found.error = _exception_in(values.pop())
    if is_http and values and type(status := at(values[0], "status")) is int:
        chunks = [at(values[0], "body"), *values[1:]]
        found.value = _body(b"".join(each for each in chunks if isinstance(each, bytes)))
        found.status = status if 0 <= status < 1000 else None
        if answers[0].outcome == "failed":
            found.error = f"{found.status} {text(at(values[0], 'reason'))}".strip()
    elif found.is_streamed:
        found.value = "".join(values) if all(type(each) is str for each in values) else values
    elif values:
        found.value = values[0]
    return found


def chat_answer(returned: Returned, reader: MessageReader) -> ChatAnswer:
    """It has no messages unless the answer has a form that is known."""
    value, answer = returned.value, ChatAnswer()
    if returned.status is None and isinstance(value, str):
        return ChatAnswer([reader.message(value, "assistant")])
    events = events_in(value) if isinstance(value, str) else items(value) or [value]
    counts: dict[str, int] = {}
    said: dict[int, list[Part]] = {}
    for whole in joined(events):
        for index, message in _messages_in(whole):
            said.setdefault(index, []).extend(reader.message(message).parts)
        for usage in (whole, fields(whole.get("usage")), fields(whole.get("usageMetadata"))):
            counts |= {key: n for key, n in usage.items() if key in _COUNTS and _is_count(n)}
        holders = whole, at(whole, "choices", 0), at(whole, "candidates", 0)
        endings = [fields(holder).get(key) for holder in holders for key in _ENDINGS]
        answer.ending = text(*endings, at(whole, "incomplete_details", "reason"), answer.ending)
        answer.model = text(whole.get("model"), whole.get("modelVersion"), answer.model)
        if error := whole.get("error"):
            answer.error = text(error, at(error, "message")) or written(error)
    answer.messages = [ChatMessage("assistant", tuple(_run_on(each))) for each in said.values()]
    answer.tokens_in = _total(counts, _TOKENS_IN, _MORE_IN)
    answer.tokens_out = _total(counts, _TOKENS_OUT, _MORE_OUT)
    return answer


def _messages_in(whole: dict[Any, Any]) -> Iterator[tuple[int, Any]]:
    """Each with the number of the choice that it belongs to."""
    for index, choice in enumerate(items(whole.get("choices") or whole.get("candidates"))):
        if said := at(choice, "message") or at(choice, "content") or at(choice, "text"):
            yield index, said
    if whole.get("object") == "response":
        yield from ((0, each) for each in items(whole.get("output")))
    elif is_message(whole):
        yield 0, whole
    elif is_message(whole.get("message")):
        yield 0, whole["message"]
    elif "done" in whole and isinstance(whole.get("response"), str):
        yield 0, whole["response"]


def _run_on(parts: list[Part]) -> Iterator[Part]:
    for kind, alike in groupby(parts, lambda part: part.kind):
        if kind in ("text", "thinking"):
            yield Part(kind, "".join(part.text for part in alike))
        else:
            yield from alike


def _is_count(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**32


def _total(counts: dict[str, int], names: Sequence[str], more: Sequence[str]) -> int | None:
    count = next((counts[name] for name in names if name in counts), None)
    return None if count is None else count + sum(counts.get(name, 0) for name in more)


def _body(data: bytes) -> Any:
    try:
        source = data.decode()
    except UnicodeDecodeError as error:
        if error.reason != "unexpected end of data":  # a stream may break off within a letter
            return data
        source = data.decode(errors="replace")
    value = parsed(source)
    return source if value is None else value


def _exception_in(stored: Any) -> str:
    """A function or a library raised it, or else it is the outcome and error of `tick.call`."""
    name, said = text(at(stored, "error", 0)).rpartition(".")[2], text(at(stored, "text"))
    if name:
        return f"{name}: {said}" if said else name
    return text(at(stored, 1), text(at(stored, 0)).replace("_", " ")) or written(stored)

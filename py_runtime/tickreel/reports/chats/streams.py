"""Puts the events of a streamed answer together, into the form of one that came whole."""

import re
from collections.abc import Iterable
from typing import Any

from tickreel.reports.chats.shapes import at, fields, items, parsed, text

_LINE_ENDS = re.compile(r"[\r\n]+")


def events_in(body: str) -> list[Any]:
    """Of server-sent events, or of JSON values that stand one on a line."""
    lines = (line.removeprefix("data:").lstrip() for line in _LINE_ENDS.split(body))
    return [event for line in lines if line.startswith("{") and (event := parsed(line))]


def joined(events: Iterable[Any]) -> list[Any]:
    """Whole answers, to be read one after another. Events that are no deltas stay as they are."""
    choices: dict[int, _Deltas] = {}
    blocks: dict[int, _Deltas] = {}
    outputs: dict[int, list[str] | dict[Any, Any]] = {}
    others = []
    for event in map(fields, events):
        kind = text(event.get("type"))
        if any("delta" in fields(each) for each in items(event.get("choices"))):
            for choice in items(event["choices"]):
                choices.setdefault(_index(choice), _Deltas()).add_choice(fields(choice))
            others.append({**event, "choices": []})
        elif kind in ("content_block_start", "content_block_delta"):
            delta = fields(event.get("content_block") or event.get("delta"))
            blocks.setdefault(_index(event), _Deltas()).add(delta)
        elif kind.startswith("response."):
            _add_output(outputs, event)
            others.append(fields(event.get("response")))
        elif kind in ("message_start", "message_delta"):
            others.append({**event, **fields(event.get("message") or event.get("delta"))})
            others[-1].pop("message", None)
        else:
            others.append(event)
    if choices:
        others.append({"choices": [each.choice() for _, each in sorted(choices.items())]})
    if blocks:
        others.append({"role": "assistant", "content": [each.block() for each in blocks.values()]})
    if outputs:
        whole = [each if isinstance(each, dict) else "".join(each) for each in outputs.values()]
        others.append({"object": "response", "output": whole})
    return others


def _add_output(outputs: dict[int, list[str] | dict[Any, Any]], event: dict[Any, Any]) -> None:
    """The last event of a response repeats all of it, so these count only if that never came."""
    index = _index(event, "output_index")
    if event["type"] == "response.output_item.done":
        outputs[index] = fields(event.get("item"))
    elif event["type"] == "response.output_text.delta":
        if isinstance(said := outputs.setdefault(index, []), list):
            said.append(text(event.get("delta")))
    elif items(at(event, "response", "output")):
        outputs.clear()


def _index(value: Any, key: str = "index") -> int:
    index = at(value, key)
    return index if type(index) is int else 0


class _Deltas:
    """The pieces of one choice, block or tool call."""

    def __init__(self) -> None:
        self._first: dict[Any, Any] = {}
        self._texts: dict[str, list[str]] = {}
        self._calls: dict[int, _Deltas] = {}
        self._ending = ""

    def add(self, delta: dict[Any, Any]) -> None:
        for key, value in delta.items():
            if key in ("type", "role", "id") or not isinstance(value, str):
                self._first[key] = self._first.get(key) or value
            else:
                self._texts.setdefault(key, []).append(value)

    def add_choice(self, choice: dict[Any, Any]) -> None:
        self.add(delta := fields(choice.get("delta")))
        self._ending = text(choice.get("finish_reason"), self._ending)
        for call in (*items(delta.get("tool_calls")), delta.get("function_call")):
            if fields(call):
                function = fields(at(call, "function")) or fields(call)
                deltas = self._calls.setdefault(_index(call), _Deltas())
                deltas.add({"id": at(call, "id"), **function})

    def block(self) -> dict[Any, Any]:
        whole = self._first | {key: "".join(texts) for key, texts in self._texts.items()}
        return whole | {"input": whole["partial_json"]} if whole.get("partial_json") else whole

    def choice(self) -> dict[str, Any]:
        calls = {"tool_calls": [each.block() for each in self._calls.values()]}
        message = self.block() | calls | {"role": "assistant", "function_call": None}
        return {"message": message, "finish_reason": self._ending}

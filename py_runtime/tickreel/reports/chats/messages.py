"""One message of a chat, in the forms of OpenAI, Anthropic, Gemini and Ollama."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from tickreel.reports.chats.shapes import at, fields, items, parsed, text, written
from tickreel.sim.values.nodes import unwrap
from tickreel.sim.values.text import counted

PartKind = Literal["text", "value", "thinking", "tool_call", "tool_result", "attachment", "error"]
SYSTEM_ROLES = "system", "developer"

_ROLES = {"model": "assistant", "ai": "assistant", "human": "user", "function": "tool"}
_ATTACHMENTS = "image", "audio", "video", "file", "document"
_ID_KEYS = "call_id", "tool_call_id", "tool_use_id", "id"
_CONTENT_KEYS = "content", "parts", "text"
_LONGEST_ADDRESS = 120


class Part(Struct, frozen=True, array_like=True):
    """One piece of a message. `label` names its tool, or its place in a plain value."""

    kind: PartKind
    text: str
    label: str = ""


class ChatMessage(Struct, frozen=True):
    """One message, without ids. A value that is no chat has no role."""

    role: str
    parts: tuple[Part, ...]
    name: str = ""

    def as_text(self) -> str:
        return "\n".join(map(_as_text, self.parts))


def _as_text(part: Part) -> str:
    if part.kind in ("text", "value"):
        return f"{part.label}: {part.text}" if part.label else part.text
    heading = f"{part.kind.replace('_', ' ')} {part.label}".strip()
    return f"[{heading}] {part.text}"


def is_message(value: Any) -> bool:
    found = fields(value)
    if text(found.get("role")):
        return any(key in found for key in (*_CONTENT_KEYS, "tool_calls", "function_call"))
    kind = text(found.get("type"))
    is_gemini = "text" in fields(at(found, "parts", 0))
    return is_gemini or kind == "function_call_output" or (kind in _ROLES and "content" in found)


def tool_call(name: str, arguments: Any) -> Part:
    """Arguments read the same whether they came as JSON's text or as a value."""
    if isinstance(arguments, str) and (value := parsed(arguments)) is not None:
        arguments = value
    shown = arguments if isinstance(arguments, str) else written(arguments or {})
    return Part("tool_call", shown, name)


class MessageReader:
    """The reader of messages. It remembers tool calls, so that a result can name its tool."""

    def __init__(self) -> None:
        self._tools: dict[str, str] = {}

    def message(self, value: Any, role: str = "") -> ChatMessage:
        """`role` is for a value that names none."""
        found = fields(value)
        kind, name = text(found.get("type")), text(found.get("name"))
        if not is_message(value) or kind == "function_call_output":
            parts = tuple(self.parts(value))
            if kind.endswith(("_call", "_call_output", "reasoning")):
                role = "tool" if kind.endswith("output") else "assistant"
            return ChatMessage(role, parts)
        role = text(found.get("role"), kind, role, "user")
        if (role := _ROLES.get(role, role)) == "tool":
            return ChatMessage(role, tuple(self._result(found, found.get("content"))))
        return ChatMessage(role, tuple(self._parts_of_message(found)), name)

    def parts(self, content: Any) -> Iterator[Part]:
        content = unwrap(content)
        if isinstance(content, list | tuple) and all(fields(x) or text(x) for x in content):
            for block in content:
                yield from self.parts(block)
        elif isinstance(content, dict):
            yield from self._block(content)
        elif isinstance(content, str):
            yield from [Part("text", content)] * bool(content)
        elif content is not None:
            yield Part("value", written(content))

    def _parts_of_message(self, found: dict[Any, Any]) -> Iterator[Part]:
        if thought := text(*map(found.get, ("reasoning_content", "reasoning", "thinking"))):
            yield Part("thinking", thought)
        for key in (*_CONTENT_KEYS, "refusal"):
            yield from self.parts(found.get(key))
        for image in items(found.get("images")):
            yield _attachment("image", {"data": image})
        if audio := fields(found.get("audio")):
            yield _attachment("audio", audio)
        for call in (*items(found.get("tool_calls")), found.get("function_call")):
            if fields(call):
                yield self._call(fields(call), fields(at(call, "function")) or fields(call))

    def _block(self, block: dict[Any, Any]) -> Iterator[Part]:
        kind = text(block.get("type"))
        if kind in ("tool_use", "server_tool_use", "function_call", "custom_tool_call"):
            yield self._call(block, block)
        elif kind.endswith(("tool_result", "call_output")):
            yield from self._result(block, block.get("content", block.get("output")))
        elif kind.endswith(("thinking", "reasoning")) or block.get("thought") is True:
            summary = [text(at(each, "text")) for each in items(block.get("summary"))]
            yield Part(
                "thinking", text(block.get("thinking"), block.get("text"), "\n".join(summary))
            )
        elif call := fields(block.get("functionCall") or block.get("function_call")):
            yield self._call(call, call)
        elif result := fields(block.get("functionResponse") or block.get("function_response")):
            yield from self._result(result, result.get("response"))
        elif noun := next((each for each in _ATTACHMENTS if each in kind), None):
            yield _attachment(noun, block)
        elif not block.keys().isdisjoint(("inlineData", "inline_data", "fileData", "file_data")):
            yield _attachment("file", block)
        elif isinstance(said := block.get("text", block.get("refusal")), str) and (
            kind or block.keys() <= {"text", "thoughtSignature"}
        ):
            yield from self.parts(said)
        else:
            yield Part("value", written(block))

    def _call(self, call: dict[Any, Any], function: dict[Any, Any]) -> Part:
        name = text(function.get("name"))
        self._tools[text(*map(call.get, _ID_KEYS))] = name
        keys = "arguments", "input", "args"
        return tool_call(name, next((function[key] for key in keys if key in function), None))

    def _result(self, result: dict[Any, Any], content: Any) -> Iterator[Part]:
        called = self._tools.get(text(*map(result.get, _ID_KEYS)))
        name = text(result.get("name"), result.get("tool_name"), called)
        name += " (failed)" if result.get("is_error") is True else ""
        for part in list(self.parts(content)) or [Part("text", "")]:
            yield part if part.kind == "attachment" else Part("tool_result", part.text, name)


def _attachment(noun: str, block: dict[Any, Any]) -> Part:
    """Its type and size, or its address, and never its data."""
    flat = {key: value for each in (block, *block.values()) for key, value in fields(each).items()}
    kind = text(*map(flat.get, ("media_type", "mimeType", "mime_type", "format")))
    keys = "url", "image_url", "fileUri", "file_uri", "filename", "file_id"
    address, data = text(*map(flat.get, keys)), text(flat.get("data"), flat.get("result"))
    if address.startswith("data:"):
        opening, _, data = address.partition(",")
        kind, address = opening.removeprefix("data:").partition(";")[0], ""
    size = counted(len(data.rstrip("=")) * 3 // 4, "byte") if data else ""
    facts = (each[:_LONGEST_ADDRESS] for each in (kind, address, size) if each)
    return Part("attachment", ", ".join(facts), "image" if kind.startswith("image") else noun)

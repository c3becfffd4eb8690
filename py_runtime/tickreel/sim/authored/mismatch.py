"""Turns an error of `msgspec.convert` into a real path and an author's words.

Such an error has only its English text. tests/sim/test_authored_files.py pins each form read here.
"""

import json
import re
from typing import Any

import msgspec
from msgspec import inspect

from tickreel.sim.authored.wording import kind_of, suggest
from tickreel.sim.values.paths import json_path
from tickreel.sim.values.text import quote

_PLACE = re.compile(r" - at (`key` in )?`\$([^`]*)`$")
_STEP = re.compile(r"\[\.\.\.\]|\[(\d+)\]|\.([^.\[]+)")
_TYPE_WORDS = {
    "int": "a whole number",
    "float": "a number",
    "str": "a string",
    "bool": "true or false",
    "array": "an array",
    "object": "an object",
}
_BOUND_WORDS = {
    "<=": "at most ",
    ">=": "at least ",
    "<": "less than ",
    ">": "more than ",
    None: "",
}
_WITH_FIELDS = (inspect.StructType, inspect.DataclassType, inspect.TypedDictType)


class TypeMismatch:
    """The part of a document that does not fit its type. `steps` lead to it."""

    def __init__(self, document: object, wanted: Any, message: str) -> None:
        self._document = document
        self._wanted = wanted
        self._message = message
        self._value: Any = document
        self._options = _options(inspect.type_info(wanted), document)
        self.steps: list[str | int] = []
        place = _PLACE.search(message)
        self._complaint = message[: place.start()] if place else message
        self._in_key = bool(place and place[1])
        if place:
            self._follow(place[2])

    def explain(self) -> tuple[str, str]:
        """The path and the problem."""
        path = json_path("", *self.steps)
        if found := re.fullmatch(r"Object contains unknown field `(.*)`", self._complaint, re.S):
            advice = suggest(found[1], self._field_names())
            return json_path(path, found[1]), f"unknown field {quote(found[1])}; {advice}"
        if found := re.fullmatch(r"Object missing required field `(.*)`", self._complaint):
            return path, self._missing(found[1])
        if self._complaint.startswith(("Invalid enum value", "Invalid value")):
            return path, self._unknown_choice()
        problem = _reworded(self._complaint, self._value)
        return path, f"as a key, this {problem}" if self._in_key else problem

    def _follow(self, place: str) -> None:
        for step in _STEP.finditer(place):
            if step[1]:
                self._enter(int(step[1]))
            else:
                self._enter(step[2] or self._failing_key())
        if self._in_key:
            key = self._failing_key()
            self.steps.append(key)
            self._value = key
            dicts = [option for option in self._options if isinstance(option, inspect.DictType)]
            self._options = [kind for option in dicts for kind in _options(option.key_type, key)]

    def _enter(self, step: str | int) -> None:
        self.steps.append(step)
        try:
            self._value = self._value[step]
        except (LookupError, TypeError):  # not parsed JSON, so only msgspec's path is known
            self._value = None
        inner = [_inner_type(option, step) for option in self._options]
        self._options = [kind for each in inner if each for kind in _options(each, self._value)]

    def _failing_key(self) -> Any:
        """msgspec names no key of a dict, so this halves the entries until one is left."""
        if not isinstance(self._value, dict) or not self._value:
            return "..."
        entries = list(self._value.items())

        def only(start: int, stop: int) -> object:
            return _replaced(self._document, self.steps, dict(entries[start:stop]))

        start, stop = 0, len(entries)
        while stop - start > 1:
            middle = (start + stop) // 2
            start, stop = (start, middle) if self._recurs(only(start, middle)) else (middle, stop)
        # The other entries go, or one with the same mistake would mislead the search further in.
        self._document = only(start, stop)
        return entries[start][0]

    def _recurs(self, document: object) -> bool:
        try:
            msgspec.convert(document, self._wanted)
        except msgspec.ValidationError as error:
            return str(error) == self._message
        return False

    def _field_names(self) -> list[str]:
        records = [option for option in self._options if isinstance(option, _WITH_FIELDS)]
        return [field.encode_name for record in records for field in record.fields]

    def _missing(self, name: str) -> str:
        problem = f"the field {quote(name)} is missing"
        structs = [option for option in self._options if isinstance(option, inspect.StructType)]
        tags = [str(struct.tag) for struct in structs if struct.tag_field == name]
        return f"{problem}; {suggest('', tags, 'add it')}"

    def _unknown_choice(self) -> str:
        choices: list[object] = []
        for option in self._options:
            if isinstance(option, inspect.LiteralType):
                choices += option.values
            elif isinstance(option, inspect.EnumType):
                choices += [member.value for member in option.cls]
        if isinstance(self._value, str):
            names = [choice for choice in choices if isinstance(choice, str)]
            return f"unknown value {quote(self._value)}; {suggest(self._value, names)}"
        listed = " or ".join(json.dumps(choice) for choice in choices)
        return f"unknown value {self._value}; use {listed}"


def _options(kind: inspect.Type, value: object) -> list[inspect.Type]:
    """The members of a union that `value` may have been meant as."""
    if isinstance(kind, inspect.Metadata):
        return _options(kind.type, value)
    if not isinstance(kind, inspect.UnionType):
        return [kind]
    members = [option for member in kind.types for option in _options(member, value)]
    tagged: list[inspect.Type] = [
        member
        for member in members
        if isinstance(member, inspect.StructType) and isinstance(value, dict)
        if member.tag_field and value.get(member.tag_field) == member.tag
    ]
    return tagged or members


def _inner_type(kind: inspect.Type, step: str | int) -> inspect.Type | None:
    if isinstance(kind, inspect.DictType):
        return kind.value_type
    if isinstance(kind, inspect.CollectionType):
        return kind.item_type
    if isinstance(kind, inspect.TupleType) and isinstance(step, int):
        return kind.item_types[step]
    if isinstance(kind, inspect.StructType) and step == kind.tag_field:
        tags: Any = (kind.tag,)
        return inspect.LiteralType(tags)
    if isinstance(kind, _WITH_FIELDS):
        return next((field.type for field in kind.fields if field.encode_name == step), None)
    return None


def _replaced(document: Any, steps: list[str | int], value: object) -> object:
    if not steps:
        return value
    copy: Any = dict(document) if isinstance(document, dict) else list(document)
    copy[steps[0]] = _replaced(document[steps[0]], steps[1:], value)
    return copy


def _reworded(complaint: str, value: Any) -> str:
    if found := re.fullmatch(r"Expected `([^`]*)`, got `[^`]*`", complaint):
        wanted = " or ".join(_TYPE_WORDS.get(name, name) for name in found[1].split(" | "))
        got = value if type(value) in (int, float) else kind_of(value)
        return f"must be {wanted}, not {got}"
    if found := re.fullmatch(r"Expected `(?:int|float)` ([<>]=?) (\S+)", complaint):
        return f"must be {_BOUND_WORDS[found[1]]}{found[2].removesuffix('.0')}, not {value}"
    if found := re.match(r"Expected `(\w+)` of length (?:([<>]=) )?(\d+(?: to \d+)?)", complaint):
        one, many = ("character", "characters") if found[1] == "str" else ("entry", "entries")
        amount = f"{_BOUND_WORDS[found[2]]}{found[3]} {one if found[3] == '1' else many}"
        return f"must have {amount}, not {len(value)}" if value else f"must have {amount}"
    if found := re.fullmatch(r"Expected `str` matching regex '(.*)'", complaint):
        pattern = found[1].replace("\\\\", "\\")
        return f"must match the pattern {pattern}"
    return complaint

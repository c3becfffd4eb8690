"""Types that authors declare in JSON, for state and for jobs."""

from collections.abc import Mapping
from types import GenericAlias
from typing import Annotated, Any, Literal

import msgspec

from tickreel.script import Fault
from tickreel.script.data import checked_data
from tickreel.sim.authored import Invalid, convert, nested

MAX_DEPTH = 8
MAX_FIELDS = 64

Kind = Literal["any", "boolean", "integer", "number", "string", "array", "object"]

_PLAIN: dict[str, Any] = {"boolean": bool, "integer": int, "number": float}
_ZEROS: dict[str, Any] = {"boolean": False, "string": "", "array": []}
_FITTING_OPTIONS = {
    "min": ("integer", "number"),
    "max": ("integer", "number"),
    "max_length": ("string", "array"),
    "items": ("array",),
    "fields": ("object",),
}


class Schema(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The type of one value, as an author writes it."""

    type: Kind = "any"
    nullable: bool = False
    min: int | float | None = None
    max: int | float | None = None
    max_length: Annotated[int, msgspec.Meta(ge=0, le=2**31)] | None = None
    items: "Schema | None" = None
    fields: "dict[str, Schema] | None" = None
    default: Any = None


class StateType:
    """The fields of a behavior's state. Each is there in every state, and no other is."""

    def __init__(self, fields: Mapping[str, Schema]) -> None:
        self.fields = dict(sorted(fields.items()))
        self._type = _struct_of(self.fields, "state", 1)
        try:
            defaults = {name: _default_of(schema) for name, schema in self.fields.items()}
            self.default = self.checked(checked_data(defaults, ""))
        except Fault as fault:
            raise Invalid("state", f"a default does not fit; {fault.problem}") from None

    def checked(self, state: Any) -> dict[str, Any]:
        """The state with its fields in order."""
        check(state, self._type, "state")
        return {name: state[name] for name in self.fields}

    def carried_over(self, state: Mapping[str, Any]) -> dict[str, Any]:
        """An older state, without the fields that are gone and with defaults for the new ones."""
        return self.checked({name: state.get(name, value) for name, value in self.default.items()})


def check(value: Any, expected: Any, root: str) -> Any:
    try:
        return convert(value, expected)
    except Invalid as error:
        raise Fault("", str(nested(error, root))) from None


def type_of(schema: Schema, path: str, depth: int = 1) -> Any:
    """The type by which msgspec checks a value."""
    if depth > MAX_DEPTH:
        raise Invalid(path, f"types nest at most {MAX_DEPTH} deep")
    _check_options(schema, path)
    if schema.type == "any":
        return Any
    base: Any
    if schema.type == "object":
        base = _struct_of(schema.fields or {}, f"{path}.fields", depth + 1)
    elif schema.type == "array":
        items = GenericAlias(list, type_of(schema.items or Schema(), f"{path}.items", depth + 1))
        base = Annotated[items, msgspec.Meta(max_length=schema.max_length)]
    elif schema.type == "string":
        base = Annotated[str, msgspec.Meta(max_length=schema.max_length)]
    else:
        base = Annotated[_PLAIN[schema.type], msgspec.Meta(ge=schema.min, le=schema.max)]
    return base | None if schema.nullable else base


def _check_options(schema: Schema, path: str) -> None:
    for option, kinds in _FITTING_OPTIONS.items():
        if getattr(schema, option) is not None and schema.type not in kinds:
            raise Invalid(f"{path}.{option}", f"is only for the type {' or '.join(kinds)}")
    for option, bound in (("min", schema.min), ("max", schema.max)):
        if bound is not None and not abs(bound) <= 10**12:
            raise Invalid(f"{path}.{option}", "must be within ±1,000,000,000,000")
        if schema.type == "integer" and isinstance(bound, float):
            raise Invalid(f"{path}.{option}", "must be a whole number")
    if schema.min is not None and schema.max is not None and schema.min > schema.max:
        raise Invalid(path, "min is above max")


def _struct_of(fields: Mapping[str, Schema], path: str, depth: int) -> Any:
    if len(fields) > MAX_FIELDS:
        raise Invalid(path, f"has {len(fields)} fields; the limit is {MAX_FIELDS}")
    for name in fields:
        if not (name.isascii() and name.replace("-", "_").isidentifier()):
            raise Invalid(path, f"{name!r} cannot name a field; use letters, digits, - and _")
    # An author's name could be a keyword, or one of a struct's own attributes.
    names = {f"field{number}": name for number, name in enumerate(fields)}
    typed = [(key, type_of(fields[name], f"{path}.{name}", depth)) for key, name in names.items()]
    return msgspec.defstruct("object", typed, rename=names, forbid_unknown_fields=True)


def _default_of(schema: Schema) -> Any:
    if schema.default is not None or schema.nullable or schema.type == "any":
        return schema.default
    if schema.type == "object":
        return {name: _default_of(each) for name, each in (schema.fields or {}).items()}
    if schema.type in _ZEROS:
        return _ZEROS[schema.type]
    nearest = 0 if schema.min is None else max(0, schema.min)
    return nearest if schema.max is None else min(nearest, schema.max)

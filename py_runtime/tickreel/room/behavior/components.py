"""The public parts of an object that a hook may be granted."""

from typing import Annotated, Any, Literal, NamedTuple

import msgspec

FINISH = "MaterialSelection"
LABEL = "Label"


class _MaterialSelection(msgspec.Struct, forbid_unknown_fields=True):
    variant: Literal["active", "inactive"]


class _Label(msgspec.Struct, forbid_unknown_fields=True):
    text: Annotated[str, msgspec.Meta(max_length=80)]


class Component(NamedTuple):
    type: type
    default: dict[str, Any]


COMPONENTS = {
    LABEL: Component(_Label, {"text": ""}),
    FINISH: Component(_MaterialSelection, {"variant": "inactive"}),
}

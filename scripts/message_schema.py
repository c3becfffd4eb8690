"""Prints the JSON schema of what Python and one kind of page say to each other."""

import json
import sys
from typing import Any

import msgspec

from tickreel.backend.messages import Message, Question
from tickreel.room.health import Health
from tickreel.room.host import messages as host
from tickreel.room.intents import Action, Move
from tickreel.room.workshop.messages import Order, Reply

EXCHANGES: dict[str, dict[str, Any]] = {
    "studio": {"Question": Question, "Message": Message},
    "workshop": {"Order": Order, "Reply": Reply},
    "host": {
        "ToPlayer": host.ToPlayer,
        "FromPlayer": host.Hello | host.Say,
        "RoomIntent": Move | Action,
        # These have no tag, and msgspec takes only tagged structs in a union.
        "ToOwner": tuple[host.RoomView, host.Handoff, Health, host.Problem],
        "FromOwner": tuple[host.NewTake, host.Finish],
    },
}


def for_typescript(schema: Any) -> Any:
    """Spells tuples the older way, which is the only one that the generator knows."""
    if isinstance(schema, list):
        return [for_typescript(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    converted = {key: for_typescript(value) for key, value in schema.items()}
    if "prefixItems" in converted:
        converted["items"] = converted.pop("prefixItems")
        converted["additionalItems"] = False
    return converted


if __name__ == "__main__":
    roots = EXCHANGES[sys.argv[1]]
    schemas, definitions = msgspec.json.schema_components(roots.values())
    definitions |= dict(zip(roots, schemas, strict=True))
    any_root = [{"$ref": f"#/$defs/{name}"} for name in roots]
    print(json.dumps(for_typescript({"anyOf": any_root, "$defs": definitions})))

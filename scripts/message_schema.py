"""Prints the JSON schema of what the page and Python say to each other."""

import json
from typing import Any

import msgspec

from tickreel.replay.views.messages import Message, Question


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
    (question, message), definitions = msgspec.json.schema_components([Question, Message])
    definitions |= {"Question": question, "Message": message}
    either = [{"$ref": "#/$defs/Question"}, {"$ref": "#/$defs/Message"}]
    print(json.dumps(for_typescript({"anyOf": either, "$defs": definitions})))

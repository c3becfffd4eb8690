"""The base of the messages between Python and its pages.

The studio, the workshop and the host each list theirs in a `messages.py`, from which the pages'
TypeScript types are generated. A request is named by what the page wants done (`AskState`,
`SaveForm`), and a reply by a noun for what it holds (`StateView`, `SavedWorld`). The unions of
them are `<Page>Request` and `<Page>Reply`.
"""

import re

from msgspec import Struct


def _kebab_case(class_name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "-", class_name).lower()


class Message(Struct, tag_field="kind", tag=_kebab_case):
    """A JSON object whose `kind` follows from its class: `AskState` has "ask-state"."""

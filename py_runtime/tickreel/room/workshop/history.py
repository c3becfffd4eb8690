"""The undo history of a world, kept as patches so that it is small enough to store."""

from typing import Any

import msgspec
from msgspec import Struct

from tickreel.room.workshop.revision import Data

MAX_UNDO = 100


class Patch(Struct, omit_defaults=True):
    """What turns one JSON object into another. `keys` are the other's, if they differ."""

    keys: list[str] | None = None
    put: dict[str, Any] = {}
    within: dict[str, "Patch"] = {}

    @classmethod
    def between(cls, old: Data, new: Data) -> "Patch":
        patch = cls(keys=None if list(old) == list(new) else list(new))
        for key, value in new.items():
            # As text, since Python takes 1, 1.0 and True for equal, and ignores the order of keys.
            if key in old and msgspec.json.encode(old[key]) == msgspec.json.encode(value):
                continue
            if isinstance(value, dict) and isinstance(old.get(key), dict):
                patch.within[key] = cls.between(old[key], value)
            else:
                patch.put[key] = value
        return patch

    def applied_to(self, old: Data) -> Data:
        new = old | self.put | {key: each.applied_to(old[key]) for key, each in self.within.items()}
        return new if self.keys is None else {key: new[key] for key in self.keys}


class Edit(Struct):
    """An edit that `patch` undoes or redoes. That brings back the objects in `returning`."""

    name: str
    patch: Patch
    returning: list[str]

    @classmethod
    def between(cls, name: str, old: Data, new: Data) -> "Edit":
        returning = [id for id in new.get("objects", ()) if id not in old.get("objects", ())]
        return cls(name, Patch.between(old, new), returning)


class History(Struct):
    """The edits that lead to and from the world of one revision, the nearest last."""

    revision: str
    done: list[Edit] = []
    undone: list[Edit] = []

    @classmethod
    def read(cls, text: str, revision: str) -> "History":
        """It is empty if the text is not this revision's history, so that the world still opens."""
        try:
            history = msgspec.json.decode(text, type=cls)
        except (msgspec.DecodeError, RecursionError, UnicodeError):
            return cls(revision)
        return history if history.revision == revision else cls(revision)

    def record(self, edit: Edit, revision: str) -> None:
        self.revision, self.done, self.undone = revision, [*self.done, edit][-MAX_UNDO:], []

    @property
    def removed_objects(self) -> set[str]:
        """The ids of the objects that undoing can bring back."""
        return {id for edit in self.done for id in edit.returning}

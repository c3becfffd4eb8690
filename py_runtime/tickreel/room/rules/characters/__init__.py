"""The room's characters, each of which runs on a statechart."""

from tickreel.room.rules.characters.characters import Characters

__all__ = ["Characters"]

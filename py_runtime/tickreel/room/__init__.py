"""A multiplayer room that creators script with JSON."""

from tickreel.room.behavior.modules import Hook, Module, System
from tickreel.room.program import Room
from tickreel.room.rules.intents import Receipt
from tickreel.sim.authored import Invalid

__all__ = ["Hook", "Invalid", "Module", "Receipt", "Room", "System"]

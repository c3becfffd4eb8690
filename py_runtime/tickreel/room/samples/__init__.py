"""The room's sample worlds, each with the driver that records it."""

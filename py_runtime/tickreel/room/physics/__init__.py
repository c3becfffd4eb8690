"""Collisions, gravity and riding, which the rules use for everything that moves."""

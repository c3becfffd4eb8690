"""A multiplayer room that creators script with JSON."""

"""Paints a room on a scene, with the sprites of `art`. It changes no state."""

"""Packs a user's program, its data and its packages for the browser, and writes the site."""

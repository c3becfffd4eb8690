"""Editing a world and playing it, for the workshop's page. It runs in Pyodide."""

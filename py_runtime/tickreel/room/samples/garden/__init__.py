"""A portal, a plate, a chest, a Python module and a traveler who comes back."""

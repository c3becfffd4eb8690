"""Platforms, sliding gates and crates, and how all that moves meets them."""

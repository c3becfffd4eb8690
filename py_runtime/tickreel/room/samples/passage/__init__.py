"""Stepping stones, a ferry, a lift and a crate, and a crossing to another place."""

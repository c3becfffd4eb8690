"""Two travelers share a counter, and a telescope asks a catalog."""

"""The film: what a replay draws, in self-contained chunks that the page plays without Python."""

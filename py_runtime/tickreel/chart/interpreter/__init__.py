"""How one tick runs and commits, and how a rewind takes ticks back. See `transaction`."""

"""The files that pygame reads and writes without Python's `open`."""

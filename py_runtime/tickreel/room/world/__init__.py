"""The world: its file, its checks, and its layout as a tick needs it."""

"""New reels from old ones: cutting and resuming."""

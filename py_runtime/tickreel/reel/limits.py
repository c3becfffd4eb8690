"""What a reel may hold. The limits on single values are in `sim.values.wire`."""

MAX_FILE_BYTES = 2 * 2**30
MAX_FRAME_BYTES = 64 * 2**20
MAX_TICKS = 10_000_000
MAX_BLOCK_TICKS = 4096
MAX_STORED_STATES = 1_000_000

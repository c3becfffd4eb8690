"""The language's limits. Recorded reels depend on them, so they never change within a format."""

FORMAT = 1

# Checked when a script is compiled.
MAX_SOURCE_UNITS = 16_384
MAX_NODES = 512
MAX_LOCALS = 32

# These hold for source and for data.
MAX_DEPTH = 20
MAX_ENTRIES = 64
MAX_NUMBER = 10**12
MAX_DATA_UNITS = 8_192

# The budgets of one invocation of a hook.
MAX_STEPS = 1_024
MAX_COMMANDS = 8
MAX_ALLOCATION = 65_536

"""What a reader needs in order to be fuzzed."""

from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple


class Target(NamedTuple):
    """The paths are a scratch folder. `mutate` gives None for bytes that have lost their structure.

    `check` swallows the reader's own errors, so whatever it raises is a fault.
    """

    seeds: Callable[[Path], list[bytes]]
    mutate: Callable[[bytes, Random], bytes | None]
    check: Callable[[bytes, Path], None]

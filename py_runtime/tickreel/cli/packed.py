"""Tells what a command has packed."""

from tickreel.cli.common import print_packages
from tickreel.cli.terminal import err, plain
from tickreel.native.packing.site import Packed


def print_packed(packed: Packed) -> None:
    print_packages(packed.packages)
    if packed.files:
        err.print(plain(f"Packed your files: {', '.join(packed.files)}"))

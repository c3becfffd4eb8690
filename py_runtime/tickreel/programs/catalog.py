"""`programs.json`: what the person who wrote a site installed in it. Paths are relative to it."""

from msgspec import Struct

CATALOG_FILE = "programs.json"


class PackedProgram(Struct):
    """One program in a site.

    Its wheel unpacks into `folder`, within which `target` is `file.py:Class`.
    """

    name: str
    revision: str
    wheel: str
    folder: str
    target: str


class Catalog(Struct):
    """All that is installed in a site. `packages` are the wheels of the programs' dependencies."""

    programs: list[PackedProgram] = []
    packages: list[str] = []

"""What a reel lists of the files and packages that its run used. It serves messages only."""

from typing import Annotated

from msgspec import Meta, Struct

MAX_NAME = 200
MAX_NAMES = 512
_FEW = Meta(max_length=MAX_NAMES)

Name = Annotated[str, Meta(max_length=MAX_NAME)]


class Dependencies(Struct, frozen=True, omit_defaults=True):
    """Checksums of files and versions of packages, each by its name.

    `sources` are the files of the source fingerprint. A name in `files`
    that ends with a slash is one of Tickreel's own libraries.
    """

    sources: Annotated[dict[Name, int], _FEW] = {}
    files: Annotated[dict[Name, int], _FEW] = {}
    packages: Annotated[dict[Name, Name], _FEW] = {}

    def __bool__(self) -> bool:
        return bool(self.sources or self.files or self.packages)

    def __or__(self, later: "Dependencies") -> "Dependencies":
        files, packages = later.files | self.files, later.packages | self.packages
        is_full = max(len(files), len(packages)) > MAX_NAMES
        return self if is_full else Dependencies(self.sources, files, packages)

    def __sub__(self, known: "Dependencies") -> "Dependencies":
        return Dependencies(
            files={name: each for name, each in self.files.items() if name not in known.files},
            packages={
                name: each for name, each in self.packages.items() if name not in known.packages
            },
        )

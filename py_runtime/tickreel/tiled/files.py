"""Reading a map's files: documents in either format, and images."""

import base64
import hashlib
import json
import os
import sys
import unicodedata
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from tickreel.errors import UsageError
from tickreel.sim.authored.json_size import gc_paused
from tickreel.tiled import limits, schema
from tickreel.tiled.raster import admitted_size
from tickreel.tiled.tmx import read_xml

T = TypeVar("T")

_KINDS: dict[type, str] = {
    schema.RawMap: "map",
    schema.RawTileset: "tileset",
    schema.Template: "template",
}
_BEFORE_CONTENT = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"  # byte order marks and space
# Old JSON files do not say what they are, but each kind has a key that gives it away.
_TELLING_KEYS = {"layers": "map", "object": "template", "tilewidth": "tileset", "maps": "world"}

MISSING_IMAGE = "is missing, so"


class MapError(UsageError):
    """A map cannot be read. `path` is the file at fault: the map, a tileset or a template."""

    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(f"{path}: {problem}")
        self.path = path
        self.problem = problem


class ImageFile(NamedTuple):
    name: str
    width: int
    height: int


class MapFiles:
    """What has been read for one map, and what is worth telling its author."""

    def __init__(self, map_path: Path) -> None:
        self.map_path = map_path
        self.images: dict[str, bytes] = {}
        self.warnings: dict[str, None] = {}  # in order, each once
        self._known_images: dict[Path, ImageFile | None] = {}
        self._bytes = 0
        self._details = 0

    def warn(self, path: Path, problem: str) -> None:
        self.warnings[f"{path}: {problem}"] = None

    def count_details(self, amount: int) -> None:
        """Templates and groups multiply what a small file holds, so the total has a limit."""
        self._details += amount
        if self._details > limits.MAX_DETAILS:
            problem = f"the map has more than {limits.MAX_DETAILS:,} properties and corners"
            raise MapError(self.map_path, f"{problem}; split it")

    def document(self, path: Path, shape: type[T], named_in: Path | None = None) -> T:
        """The map, tileset or template at `path`, whichever `shape` is."""
        kind = _KINDS[shape]
        data = self._read(path)
        if data is None and named_in is None:
            is_folder = os.path.isdir(path)  # noqa: PTH112
            raise MapError(path, "this is a folder" if is_folder else "there is no such file")
        if data is None:
            problem = f"this {kind} is missing; {named_in} needs it"
            in_browser = sys.platform == "emscripten"
            remedy = (
                "pack it with --data" if in_browser else "put it there or locate it again in Tiled"
            )
            raise MapError(path, f"{problem}, so {remedy}")
        fields = _parse(path, data, kind)
        found = _kind_of(fields)
        if found != kind:
            known = found in _TELLING_KEYS.values()
            instead = f"a Tiled {found}, not a {kind}" if known else f"not a Tiled {kind}"
            raise MapError(path, f"this is {instead}")
        if kind == "map" and _count_objects(fields) > limits.MAX_OBJECTS:
            raise MapError(path, limits.TOO_MANY_OBJECTS)
        try:
            with gc_paused():
                return msgspec.convert(fields, shape, strict=False)
        except (msgspec.ValidationError, RecursionError, UnicodeError) as error:
            raise MapError(path, f"this {kind} is broken: {error}") from None

    def image(
        self, source: str, named_in: Path, if_missing: str = "plain colours stand in for it"
    ) -> ImageFile | None:
        """The image that a document names or embeds, or None with a warning if it is missing."""
        if source.startswith("data:"):
            try:
                data = base64.b64decode(source.partition(",")[2])
            except ValueError:
                raise MapError(named_in, "an embedded image is not base64") from None
            return self._keep(data, "an embedded image", named_in)
        path = beside(named_in, source)
        if path not in self._known_images:
            found = self._read(path)
            image = None if found is None else self._keep(found, f"the image {source}", named_in)
            self._known_images[path] = image
        if self._known_images[path] is None:
            self.warn(named_in, f"the image {source} {MISSING_IMAGE} {if_missing}")
        return self._known_images[path]

    def _keep(self, data: bytes, what: str, named_in: Path) -> ImageFile:
        try:
            size = admitted_size(data)
        except ValueError as error:
            raise MapError(named_in, f"{what} {error}") from None
        name = hashlib.blake2b(data, digest_size=12).hexdigest()
        self.images[name] = data
        return ImageFile(name, *size)

    def _read(self, path: Path) -> bytes | None:
        # Unlike Path.is_file, this is False for a name that no file could have.
        if not os.path.isfile(path):  # noqa: PTH113
            return None
        try:
            size = path.stat().st_size
            self._admit(path, size)
            with path.open("rb") as file:
                return file.read(size)
        except OSError as error:
            raise MapError(path, f"the file cannot be read ({error.strerror})") from None

    def _admit(self, path: Path, size: int) -> None:
        if size > limits.MAX_FILE_BYTES:
            problem = f"the file is past the limit of {limits.MAX_FILE_BYTES >> 20} MiB"
            raise MapError(path, f"{problem}; compress or split it")
        self._bytes += size
        if self._bytes > limits.MAX_TOTAL_BYTES:
            problem = f"the map's files are past the limit of {limits.MAX_TOTAL_BYTES >> 20} MiB"
            raise MapError(self.map_path, f"{problem} in all; split it")


def beside(document: Path, source: str) -> Path:
    """The file that `document` calls `source`, also if that was written on Windows or macOS."""
    name = source.replace("\\", "/")
    if not name.isascii():  # macOS spells an accent as a character of its own, and git does not
        spellings = name, *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))
        name = next((each for each in spellings if os.path.lexists(document.parent / each)), name)
    return Path(os.path.normpath(document.parent / name))


def _parse(path: Path, data: bytes, kind: str) -> Any:
    # Tiled goes by content too: people keep XML in .xml and JSON in .txt.
    first = data.lstrip(_BEFORE_CONTENT)[:1]
    if first not in (b"<", b"{"):
        what = "neither XML nor a JSON object" if first else "empty"
        raise MapError(path, f"this is not a Tiled {kind}: the file is {what}")
    try:
        with gc_paused():
            return read_xml(data) if first == b"<" else _read_json(data)
    except ValueError as error:
        raise MapError(path, str(error)) from None


def _read_json(data: bytes) -> Any:
    if data.count(b"{") + data.count(b"[") > limits.MAX_ELEMENTS:
        raise ValueError(f"the JSON has more than {limits.MAX_ELEMENTS:,} objects and arrays")
    try:
        return json.loads(data)
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    except UnicodeDecodeError:
        raise ValueError("the file is not Unicode text; save it as UTF-8") from None
    except ValueError as error:
        raise ValueError(f"the JSON is broken ({error})") from None


def _count_objects(map: dict[str, Any]) -> int:
    """Its types have not been checked yet, which takes long for so many."""

    def listed(owner: dict[str, Any], key: str) -> list[Any]:
        found = owner.get(key)
        return found if isinstance(found, list) else []

    count, groups = 0, [map]
    while groups:
        for layer in listed(groups.pop(), "layers"):
            if not isinstance(layer, dict):
                return count  # the check of types names it
            if layer.get("type") == "group":
                groups.append(layer)
            else:
                count += len(listed(layer, "objects"))
    return count


def _kind_of(fields: dict[str, Any]) -> object:
    if "type" in fields:
        return fields["type"]
    return next((kind for key, kind in _TELLING_KEYS.items() if key in fields), None)

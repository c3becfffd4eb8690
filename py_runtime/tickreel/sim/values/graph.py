"""Encodes any value in Python: one with shared objects or cycles, or one that must be refused.

An object stands where it is nearest to the root, and elsewhere as a reference to its label.
"""

from collections import deque
from itertools import takewhile
from typing import Any

import msgpack

from tickreel.errors import BadValue
from tickreel.sim.values import wire
from tickreel.sim.values.objects import ClassReader, reader_of
from tickreel.sim.values.ordering import Vertex, canonical_order
from tickreel.sim.values.paths import MOST_STEPS_SHOWN, format_path, refusal_of
from tickreel.sim.values.tagging import (
    ATOMS,
    NODE_TYPES,
    PLAIN_TYPES,
    REFERENCE_TAG,
    convert,
    object_tag,
    tagged_node,
)

_TOO_DEEP = f"nests more than {wire.MAX_DEPTH} levels deep, or contains itself"
_IN_KEY = object()  # a step into a key or member, which a path cannot name
_UNLABELLED = b"\xc0"


class _ValueVertex(Vertex):
    """An object that can change, or a set or a set's member that holds one.

    Its `pieces` are bytes and other parts. An object's label goes after its `head`.
    """

    def __init__(
        self, steps: tuple[object, ...], head: bytes = b"", *, is_set: bool = False
    ) -> None:
        super().__init__(is_set)
        self.steps = steps
        self.head = head
        self.pieces: list[bytes | _ValueVertex] = []
        self.uses = 0
        self.label: int | None = None
        self.home: tuple[_ValueVertex, int] | None = None

    def links(self) -> list[Vertex]:
        return [piece for piece in self.pieces if isinstance(piece, _ValueVertex)]

    def look(self) -> bytes:
        own = [b"\xc1" if isinstance(piece, _ValueVertex) else piece for piece in self.pieces]
        return self.head + b"".join(sorted(own) if self.is_unordered else own)


def encode_graph(value: object, root: str) -> bytes:
    reader = _GraphReader(root)
    top = reader.read_all(value)
    _place(top)
    data = _Writer(root, reader.packer).write(top, 0)
    if len(data) > wire.MAX_DEPTH and wire.too_deep(data):
        raise BadValue(root, _TOO_DEEP)
    return data


class _GraphReader:
    """Reads a value into parts. Objects wait in a queue, so a long chain takes no stack."""

    def __init__(self, root: str) -> None:
        self.packer = msgpack.Packer(
            strict_types=True, unicode_errors="surrogatepass", buf_size=400
        )
        self._root = root
        self._objects: dict[int, tuple[object, _ValueVertex]] = {}
        self._unread: deque[tuple[_ValueVertex, tuple[str, ...], list[Any]]] = deque()
        self._steps: list[object] = []

    def read_all(self, value: object) -> _ValueVertex:
        top = _ValueVertex(())
        self._read(value, top.pieces, 0)
        while self._unread:
            part, names, attributes = self._unread.popleft()
            self._steps = list(part.steps)
            for name, attribute in zip(names, attributes, strict=True):
                self._read_child(name, attribute, part.pieces, 1)
        return top

    def _read(self, value: Any, out: list[Any], depth: int) -> None:
        while (kind := type(value)) not in PLAIN_TYPES and kind not in NODE_TYPES:
            if reader := reader_of(kind):
                self._read_object(value, reader, out, depth)
                return
            value = self._accepted(convert, value)
        if kind in ATOMS:
            if kind is int:
                value = wire.int_or_tagged(value)
            out.append(self.packer.pack(value if value == value else wire.NAN))
        elif depth >= wire.MAX_DEPTH:
            raise BadValue(self._path(MOST_STEPS_SHOWN), _TOO_DEEP)
        elif kind in NODE_TYPES:
            self._read_node(value, out, depth + 1)
        else:
            self._read_container(value, out, depth + 1)

    def _read_child(self, step: object, value: Any, out: list[Any], depth: int) -> None:
        self._steps.append(step)
        self._read(value, out, depth)
        self._steps.pop()

    def _read_container(self, value: Any, out: list[Any], depth: int) -> None:
        kind = type(value)
        if kind is dict:
            out.append(self.packer.pack_map_header(len(value)))
            for key, item in value.items():
                self._read_child(_IN_KEY, key, out, depth)
                self._read_child(key, item, out, depth)
        elif kind in wire.SET_TAGS:
            self._read_set(value, out, depth)
        else:
            is_list = kind is list
            out.append(self._head(len(value), None if is_list else wire.TUPLE_TAG))
            for index, item in enumerate(value):
                self._read_child(index, item, out, depth)

    def _read_set(self, members: Any, out: list[Any], depth: int) -> None:
        steps = tuple(self._steps)
        whole = _ValueVertex(
            steps, self._head(len(members), wire.SET_TAGS[type(members)]), is_set=True
        )
        plain = []
        for member in members:
            part = _ValueVertex(steps)
            self._read_child(_IN_KEY, member, part.pieces, depth)
            if not part.links():
                plain.append(part.look())
            else:
                whole.pieces.append(part if len(part.pieces) > 1 else part.pieces[0])
        whole.pieces += plain
        out.append(whole if whole.links() else whole.look())

    def _read_node(self, node: Any, out: list[Any], depth: int) -> None:
        tag, *items = tagged_node(node)
        out.append(self._head(len(items), tag))
        for item in items:
            if type(item) is msgpack.ExtType:
                out.append(self.packer.pack(item))
            else:
                self._read(item, out, depth)

    def _read_object(self, value: object, reader: ClassReader, out: list[Any], depth: int) -> None:
        if id(value) in self._objects:
            out.append(self._objects[id(value)][1])
            return
        shape, attributes = self._accepted(reader.read, value)
        head = self._head(len(attributes) + 1, object_tag(shape))
        if depth >= wire.MAX_DEPTH or len(self._steps) > wire.MAX_DEPTH:
            raise BadValue(self._path(MOST_STEPS_SHOWN), _TOO_DEEP)
        if shape.frozen:
            out += head, _UNLABELLED
            for name, attribute in zip(shape.names, attributes, strict=True):
                self._read_child(name, attribute, out, depth + 1)
            return
        part = _ValueVertex(tuple(self._steps), head)
        self._objects[id(value)] = value, part  # kept, so that no other takes its address
        self._unread.append((part, shape.names, attributes))
        out.append(part)

    def _head(self, length: int, tag: object) -> bytes:
        head: bytes = self.packer.pack_array_header(length + (tag is not None))
        return head if tag is None else head + self.packer.pack(tag)

    def _accepted(self, read: Any, value: object) -> Any:
        try:
            return read(value)
        except TypeError:
            pass
        in_key = any(step is _IN_KEY for step in self._steps)
        raise BadValue(self._path(), refusal_of(value, self._root, in_key=in_key))

    def _path(self, most: int | None = None) -> str:
        return _path_of(self._steps[:most], self._root)


def _place(top: _ValueVertex) -> None:
    """Gives each part its home, and each shared object its label."""
    placed, waiting_sets = [top], deque[_ValueVertex]()

    def spread(start: int) -> None:
        while start < len(placed):
            part, start = placed[start], start + 1
            if part.is_unordered:
                waiting_sets.append(part)
            else:
                place_pieces(part)

    def place_pieces(part: _ValueVertex) -> None:
        for index, piece in enumerate(part.pieces):
            if isinstance(piece, _ValueVertex):
                piece.uses += 1
                if piece.home is None:
                    piece.home = part, index
                    placed.append(piece)

    # What has an ordered way to it comes first. That tells most members of sets apart.
    spread(0)
    if waiting_sets:
        rank = {vertex: index for index, vertex in enumerate(canonical_order(placed))}
    while waiting_sets:
        part, start = waiting_sets.popleft(), len(placed)
        part.pieces.sort(key=lambda piece: rank[piece] if isinstance(piece, _ValueVertex) else -1)
        place_pieces(part)
        spread(start)
    for label, part in enumerate((part for part in placed if part.uses > 1), 1):
        part.label = label


class _Writer:
    """The writer of placed parts as bytes."""

    def __init__(self, root: str, packer: Any) -> None:
        self._root = root
        self._pack = packer.pack

    def write(self, part: _ValueVertex, depth: int) -> bytes:
        if depth > 2 * wire.MAX_DEPTH:
            raise BadValue(_path_of(part.steps[:MOST_STEPS_SHOWN], self._root), _TOO_DEEP)
        written = []
        for index, piece in enumerate(part.pieces):
            if isinstance(piece, bytes):
                written.append(piece)
            elif piece.home == (part, index):
                written.append(self.write(piece, depth + 1))
            else:
                written.append(self._pack([REFERENCE_TAG, piece.label]))
        if part.is_unordered:
            return part.head + b"".join(sorted(written))
        return part.head + (self._pack(part.label) if part.head else b"") + b"".join(written)


def _path_of(steps: Any, root: str) -> str:
    return format_path(takewhile(lambda step: step is not _IN_KEY, steps), root)

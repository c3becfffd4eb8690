"""An order for objects that only sets lead to, which depends on neither addresses nor hashes.

It is colour refinement: a vertex's colour sums up its look and its neighbours' colours, until that
tells no more of them apart. Those that stay alike can take each other's places.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import blake2b


class Vertex:
    """An object, whose links have an order, or a set, whose links have none.

    `look` is its contents, without those of its links.
    """

    def __init__(self, *, is_unordered: bool) -> None:
        self.is_unordered = is_unordered
        self.look = self.color = b""
        self.links: list[Vertex] = []
        self.neighbours: list[tuple[bytes, Vertex]] = []


def canonical_order(known: Sequence[Vertex]) -> list[Vertex]:
    """The `known` vertices, whose order is given, and then all others that they lead to."""
    for index, vertex in enumerate(known):
        vertex.color = _color(b"%d" % index)
    reached, settled = list(known), set(known)
    for vertex in reached:
        for index, link in enumerate(vertex.links):
            if not link.color:
                link.color = _color(b"look", link.look)
                reached.append(link)
            if vertex not in settled or link not in settled:
                slot = b"" if vertex.is_unordered else b"%d" % index
                vertex.neighbours.append((b"to %s:" % slot, link))
                link.neighbours.append((b"from %s:" % slot, vertex))
    return [*known, *_order(reached[len(known) :])]


def _order(vertices: list[Vertex]) -> list[Vertex]:
    orders = [_order_connected(group) for group in _connected_groups(vertices)]
    orders.sort(key=lambda order: [vertex.color for vertex in order])
    return [vertex for order in orders for vertex in order]


def _order_connected(group: list[Vertex]) -> list[Vertex]:
    counts = _refine(group)
    group.sort(key=lambda vertex: vertex.color)
    if 1 not in counts.values():
        group[0].color = _color(b"chosen", group[0].color)
        counts[group[0].color] = 1
    alike = [vertex for vertex in group if counts[vertex.color] > 1]
    return [vertex for vertex in group if counts[vertex.color] == 1] + _order(alike)


def _refine(group: list[Vertex]) -> Counter[bytes]:
    kinds = 0
    while True:
        colors = [
            _color(vertex.color, *sorted(how + other.color for how, other in vertex.neighbours))
            for vertex in group
        ]
        for vertex, color in zip(group, colors, strict=True):
            vertex.color = color
        counts = Counter(colors)
        if len(counts) in (kinds, len(group)):
            return counts
        kinds = len(counts)


def _connected_groups(vertices: list[Vertex]) -> Iterator[list[Vertex]]:
    left = set(vertices)
    for first in vertices:
        if first in left:
            left.remove(first)
            group = [first]
            for vertex in group:
                found = {other for _, other in vertex.neighbours if other in left}
                left -= found
                group += found
            yield group


def _color(*parts: bytes) -> bytes:
    return blake2b(b"".join(parts), digest_size=16).digest()

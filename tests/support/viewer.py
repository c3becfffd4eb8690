"""Stands in for the page. No other module here knows how questions reach Python."""

import math
import struct
import sys
from typing import NamedTuple
from unittest import mock

import msgspec

from tickreel.backend import messages
from tickreel.backend.calls.passages import MAX_PASSAGES
from tickreel.backend.panels import MAX_ITEMS
from tickreel.backend.studio import StudioBackend
from tickreel.backend.tree import MAX_MATCHES, MAX_ROWS, PAGE
from tickreel.browser import OpenReel
from tickreel.film.format import ABSENT, POSE_SIZE

__all__ = ["MAX_ITEMS", "MAX_MATCHES", "MAX_PASSAGES", "MAX_ROWS", "PAGE", "Viewer", "watch"]

_POSE = struct.Struct(f"{POSE_SIZE}d")


class Pose(NamedTuple):
    """All but `tick` are None while the figure is absent."""

    tick: int
    look: object = None
    x: float | None = None
    y: float | None = None
    facing: float | None = None
    height: float | None = None


class Footage:
    """A chunk's fields, together with its bytes."""

    def __init__(self, chunk, data):
        self.chunk, self.data = chunk, data

    def __getattr__(self, name):
        return getattr(self.chunk, name)

    def poses(self, id, role="actor"):
        [track] = [track for track in self.tracks if (track.role, track.id) == (role, id)]
        return [self._pose(row) for row in range(track.start, track.start + track.count)]

    def path(self, id, role="actor"):
        """Each pose as its tick and x."""
        return [(pose.tick, pose.x) for pose in self.poses(id, role)]

    def order_at(self, tick):
        """The ids of the figures, as they were drawn."""
        order = [order for order in self.orders if order.tick <= tick][-1]
        return [self.tracks[track].id for group in order.groups for track in self.groups[group]]

    def strokes(self, place):
        """A backdrop as JSON data. Its layers must have come with this chunk."""
        strokes = [stroke for name in place.layers for stroke in self.layers[name]]
        strokes = msgspec.json.decode(msgspec.json.encode(strokes))
        for tiles in strokes:
            if tiles["kind"] == "tiles":
                tiles["rows"] = self._rows(tiles.pop("grid"), tiles.pop("columns"), tiles["rows"])
        return strokes

    def image(self, name):
        offset, length = self.images[name]
        return self.data[offset : offset + length]

    def picture(self):
        """All that it shows, leaving out which assets happened to travel with it."""
        bare = msgspec.structs.replace(self.chunk, layers={}, images={}, grids={})
        return bare, self.data[: self.chunk.poses * _POSE.size]

    def _rows(self, grid, columns, rows):
        offset, length = self.grids[grid]
        code = {1: "B", 2: "H", 4: "I"}[length // (columns * rows)]
        cells = self.data[offset : offset + length]
        return [list(row) for row in struct.iter_unpack(f"<{columns}{code}", cells)]

    def _pose(self, row):
        tick, look, x, y, facing, height = _POSE.unpack_from(self.data, row * _POSE.size)
        if look == ABSENT:
            return Pose(tick)
        facing = None if math.isnan(facing) else facing
        return Pose(tick, self.looks[int(look)], x, y, facing, height)


class Curve:
    """All its parts together. A change is a tick with its text, or else its number, or None."""

    def __init__(self, parts):
        texts = [text for part, _ in parts for text in part.texts]
        rows = struct.iter_unpack("3d", b"".join(data for _, data in parts))
        self.changes = [
            (tick, texts[int(text)] if text >= 0 else None if math.isnan(number) else number)
            for tick, number, text in rows
        ]
        last, _ = parts[-1]
        self.reached, self.gap, self.problem = last.reached, last.gap, last.problem
        self.partial, self.differs_at = last.partial, last.differs_at


class Answers:
    """The messages that one question brought, apart from the signs of life."""

    def __init__(self, received):
        self._received = [entry for entry in received if entry[0] != "progress"]
        self.kinds = [kind for kind, _ in self._received]
        self.sent_chunks = self.all("chunk")
        self.chunks = [chunk for chunk in self.sent_chunks if chunk.complete]

    def all(self, kind):
        return [message for its_kind, message in self._received if its_kind == kind]

    def one(self, kind):
        [message] = self.all(kind)
        return message

    @property
    def outline(self):
        return self.one("outline")

    @property
    def conclusion(self):
        return self.one("conclusion")


class Viewer:
    """An open reel. Messages pass through JSON, as they do on their way to the page."""

    def __init__(self, path, *programs, any_revision=False):
        def post(message, data):
            self._receive(msgspec.json.encode(message), data)

        self._answer = StudioBackend(path, programs, post, any_revision=any_revision).answer

    def verify(self):
        return self._ask(messages.AskVerdict())

    def interrupt(self, message, ticks_checked, checkpoints_checked):
        question = messages.AskInterrupted(message, ticks_checked, checkpoints_checked)
        return self._ask(question).conclusion

    def state(self, tick, *, shown=None, query="", actor=None, waypoint=None):
        question = messages.AskState(tick, shown or {}, query, actor, waypoint=waypoint)
        return self._ask(question).one("state-view")

    def chunk(self, index):
        """None if nothing can be filmed."""
        return next(iter(self._ask(messages.AskChunk(index)).chunks), None)

    def turn(self, index, awaited=None):
        """One turn of filming a chunk, as the page asks for it."""
        return self._ask(messages.AskChunk(index, may_pause=True, awaited=awaited))

    def film(self):
        return self._ask(messages.AskFilm()).chunks

    def curve(self, expression=None, *, address=None, as_truth=False):
        return Curve(self._ask(messages.AskCurve(expression, address, as_truth)).all("curve-part"))

    def last_change(self, address, before):
        return self._ask(messages.AskLastChange(address, before)).one("last-change")

    def console(self, tick, source, *, has_moved=False):
        return self._ask(messages.AskConsole(tick, source, has_moved)).one("console-output")

    def comparison(self):
        return self._ask(messages.AskComparison()).one("comparison-view")

    def _ask(self, question):
        self._received = []
        self._answer(question)
        return Answers(self._received)

    def _receive(self, text, data):
        message = msgspec.json.decode(text, type=messages.StudioReply)
        kind = kind_of(message)
        with_data = {"chunk": Footage(message, data), "curve-part": (message, data)}
        self._received.append((kind, with_data.get(kind, message)))


class WorkerViewer(Viewer):
    """Asks through the door that the browser's worker uses."""

    def __init__(self, path, added=(), other=None, **catalog):
        opening = {"path": str(path), "catalog": catalog, "added": added}
        if other is not None:
            opening["other"] = str(other)
        with mock.patch.object(sys, "meta_path", [*sys.meta_path]):  # it adds the page's finders
            opened = OpenReel(msgspec.json.encode(opening).decode(), self._receive)
        self.wheels = opened.wheels
        self._answer = lambda question: opened.answer(msgspec.json.encode(question).decode())


def watch(path, *programs, **options):
    return Viewer(path, *programs, **options).verify()


def kind_of(message):
    return message.__struct_config__.tag


def texts(view):
    return {row.path: row.text for row in view.rows}


def facts(message):
    return {fact.label: fact.text for fact in message.facts}

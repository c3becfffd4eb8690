"""A second reader and writer of reels. It follows docs/reference/format.md, without Tickreel.

Tests edit a reel's records with it, and get a file whose checksums are all valid.
"""

import hashlib
import itertools
import struct
import zlib
from contextlib import contextmanager

import msgpack

PREAMBLE = b"\x89REEL\r\n\x1a\x00\x02"
HEADER, BASELINE, TICKS, ANSWER, CHECKPOINT, CRASH, SEAL, TAIL = range(1, 9)
NOTES, CHANGES, UNFINISHED, FAILURE = range(0x81, 0x85)
FIELDS = {
    BASELINE: ["tick", "hash", "next_id", "pending", "state", "generators"],
    TICKS: ["first", "digests", "inputs", "dts", "jobs", "episode_ends", "readings", "screens"],
    ANSWER: [
        "id",
        "job",
        "revision",
        "payload_hash",
        "due",
        "outcome",
        "value",
        "error",
        "seconds",
    ],
    CHECKPOINT: ["tick", "hash", "next_id", "pending", "state", "generators"],
}


def head(kind, stored_size, size, checksum):
    fields = struct.pack(">BIII", kind, stored_size, size, checksum)
    return fields + struct.pack(">I", zlib.crc32(fields))


def frame(kind, stored, size=None):
    return head(kind, len(stored), size or len(stored), zlib.crc32(stored)) + stored


def frame_ends(data):
    offset = len(PREAMBLE)
    while offset < len(data):
        offset += 17 + struct.unpack_from(">I", data, offset + 1)[0]
        yield offset


def tree_root(identities):
    def hash_of(items):
        return hashlib.blake2b(msgpack.packb(items), digest_size=32).digest()

    nodes = [(identity[0], identity) for identity in identities]
    for _ in range(3):
        groups = itertools.groupby(nodes, lambda node: node[0] // 64)
        nodes = [(key, hash_of([item for _, item in group])) for key, group in groups]
    return hash_of([item for _, item in nodes])


def state_hash(state, pending, next_id):
    identities = [request[:4] for request in pending]
    rest = msgpack.packb([tree_root(identities) if len(pending) > 64 else identities, next_id])
    return hashlib.blake2b(state + rest, digest_size=32).digest()


class Frames(list):
    """Pairs of a kind and its record. A record of bytes is written as it is."""

    @classmethod
    def read(cls, path):
        data, frames, offset = path.read_bytes(), cls(), len(PREAMBLE)
        assert data.startswith(PREAMBLE)
        for end in frame_ends(data):
            kind, stored_size, size = struct.unpack_from(">BII", data, offset)
            if kind == TAIL:
                break
            payload = data[offset + 17 : end]
            if stored_size < size:
                payload = zlib.decompress(payload, -15)
            record = msgpack.unpackb(
                payload[:-40] if kind == SEAL else payload, strict_map_key=False
            )
            if kind in FIELDS:
                defaults = [{}, [], [], b"", b""] if kind == TICKS else [None]
                left_out = defaults[len(record) + len(defaults) - len(FIELDS[kind]) :]
                record = dict(zip(FIELDS[kind], record + left_out, strict=True))
            frames.append((kind, record))
            offset = end
        return frames

    def all(self, kind):
        return [record for found, record in self if found == kind]

    def first(self, kind):
        return self.all(kind)[0]

    def position(self, kind, nth=0):
        return [index for index, (found, _) in enumerate(self) if found == kind][nth]

    def events(self, tick):
        """The job events of a tick, as `[index, delivered, requests, cancels]`."""
        block = [block for block in self.all(TICKS) if block["first"] <= tick][-1]
        index = tick - block["first"]
        if all(events[0] != index for events in block["jobs"]):
            block["jobs"].append([index, [], [], []])
        return next(events for events in block["jobs"] if events[0] == index)

    def write(self, path, edit_index=bytes):
        data, index = PREAMBLE, b""
        for kind, record in self:
            if isinstance(record, bytes):
                payload = record
            elif kind == SEAL:
                body = msgpack.packb({**record, "index": edit_index(index)})
                whole = hashlib.blake2b(data + body, digest_size=32).digest()
                payload = body + whole + struct.pack(">Q", len(data))
            else:
                if kind in (BASELINE, CHECKPOINT) and record["state"] is not None:
                    index += struct.pack(">QI", self._tick_of(record), len(data))
                payload = msgpack.packb(list(record.values()) if kind in FIELDS else record)
            data += frame(kind, payload)
        path.write_bytes(data)

    @staticmethod
    def _tick_of(checkpoint):
        return max(checkpoint["tick"], 0) if isinstance(checkpoint["tick"], int) else 0


@contextmanager
def forged(path, edit_index=bytes):
    frames = Frames.read(path)
    yield frames
    frames.write(path, edit_index)

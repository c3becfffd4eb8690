"""Turns the bytes of one frame into its record, and checks their structure."""

import msgspec

from tickreel.errors import Damaged
from tickreel.reel import frames
from tickreel.reel.dependencies import Dependencies
from tickreel.reel.frames import Head, Kind
from tickreel.reel.records import (
    SEAL_TAIL,
    CallBlock,
    ChangeBlock,
    Crash,
    Failure,
    FirstContents,
    Header,
    Note,
    Seal,
    TickBlock,
    Unfinished,
)
from tickreel.sim.hashes import HASH_SIZE, Checkpoint, checkpoint_hash
from tickreel.sim.jobs import Answer
from tickreel.sim.values.decoding import MALFORMED, check_limits

Record = (
    Header
    | Checkpoint
    | TickBlock
    | CallBlock
    | ChangeBlock
    | Answer
    | Crash
    | Failure
    | FirstContents
    | Unfinished
    | Seal
    | Dependencies
    | list[Note]
)

DECODERS: dict[int, "msgspec.msgpack.Decoder[Record]"] = {
    Kind.HEADER: msgspec.msgpack.Decoder(Header),
    Kind.BASELINE: msgspec.msgpack.Decoder(Checkpoint),
    Kind.LEAD_IN: msgspec.msgpack.Decoder(Checkpoint),
    Kind.TICKS: msgspec.msgpack.Decoder(TickBlock),
    Kind.ANSWER: msgspec.msgpack.Decoder(Answer),
    Kind.CHECKPOINT: msgspec.msgpack.Decoder(Checkpoint),
    Kind.CRASH: msgspec.msgpack.Decoder(Crash),
    Kind.SEAL: msgspec.msgpack.Decoder(Seal),
    Kind.FIRST_CONTENTS: msgspec.msgpack.Decoder(FirstContents),
    Kind.CALLS: msgspec.msgpack.Decoder(CallBlock),
    Kind.NOTES: msgspec.msgpack.Decoder(list[Note]),
    Kind.CHANGES: msgspec.msgpack.Decoder(ChangeBlock),
    Kind.UNFINISHED: msgspec.msgpack.Decoder(Unfinished),
    Kind.FAILURE: msgspec.msgpack.Decoder(Failure),
    Kind.DEPENDENCIES: msgspec.msgpack.Decoder(Dependencies),
}


def decode_record(head: Head, stored: bytes, reel_format: int) -> Record:
    """For a frame whose kind is in `DECODERS`."""
    payload = frames.unpack(head, stored)
    if head.kind == Kind.SEAL:
        payload = payload[: -SEAL_TAIL.size]
    try:
        check_limits(payload)
        record = DECODERS[head.kind].decode(payload)
    except (*MALFORMED, msgspec.MsgspecError):
        name = Kind(head.kind).name.lower()
        raise Damaged(f"the {name} frame has the wrong structure", head.offset) from None
    if isinstance(record, Checkpoint):
        _check_checkpoint(record, head.offset, reel_format)
    return record


def _check_checkpoint(checkpoint: Checkpoint, offset: int, reel_format: int) -> None:
    if len(checkpoint.hash) != HASH_SIZE or not 0 <= checkpoint.tick <= 2**53:
        raise Damaged("a checkpoint has the wrong structure", offset)
    state = checkpoint.state
    if state is None:
        return
    if checkpoint.hash != checkpoint_hash(
        state, checkpoint.pending, checkpoint.next_id, reel_format
    ):
        raise Damaged("a stored state does not have its checkpoint's hash", offset)

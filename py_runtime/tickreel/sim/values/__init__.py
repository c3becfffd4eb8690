"""The values that a reel holds, and their one encoding. `docs/format.md` specifies the bytes."""

from tickreel.sim.values.decoding import decode, decode_many
from tickreel.sim.values.encoding import encode, encode_for_storage

__all__ = ["decode", "decode_many", "encode", "encode_for_storage"]

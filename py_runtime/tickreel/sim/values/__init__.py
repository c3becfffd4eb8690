"""The values that a reel holds. `docs/reference/encoding.md` specifies the bytes.

`encode` gives the bytes. `decode` gives a tree that encodes to the same bytes again, and `load`
gives what a program gets back: dicts for objects, and numpy's own arrays.
"""

from tickreel.sim.values.decoding import decode, decode_many
from tickreel.sim.values.encoding import encode, encode_for_storage
from tickreel.sim.values.loading import load

__all__ = ["decode", "decode_many", "encode", "encode_for_storage", "load"]

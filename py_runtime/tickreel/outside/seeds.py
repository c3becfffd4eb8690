"""An app's randomness, which follows from its seed: that of `random`, numpy and `uuid`.

`secrets` and `os.urandom` stay the system's, because a reel's seed must not give a key away.
"""

import functools
import random
import sys
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from threading import get_ident
from types import FrameType, ModuleType
from typing import Any

from tickreel.outside.callers import package_of
from tickreel.outside.generators import route_numpy_seeds, route_twister_seeds
from tickreel.outside.import_draws import isolate_on_every_thread, reseeded, seed_of_module
from tickreel.outside.on_import import when_imported
from tickreel.outside.random import ENTROPY, MODULE_GENERATOR, program_source, seeded
from tickreel.outside.rebinding import Function, rebind
from tickreel.outside.surroundings import Surroundings, current, on_any_thread, on_other_thread

_GO_BETWEENS = {"tickreel", "random", "numpy", "uuid"}
_UUID_MAKERS = "uuid1", "uuid4", "uuid6", "uuid7"
# The seed of the library's module that is being imported, if numpy's generator is to have it.
_IMPORT_SEED: ContextVar[int | None] = ContextVar("tickreel.import_seed", default=None)


def seed_all(app: Surroundings) -> None:
    _install()
    ENTROPY.set(_entropy)
    random.seed(app.seed)
    app.kept[_entropy] = {}
    when_imported("numpy.random", _seed_numpy)


def progress() -> int:
    """A number that changes with every draw from the `random` module, alike on every platform."""
    words = MODULE_GENERATOR.getstate()[1]
    return int(words[-1] << 32 | words[0] ^ words[1] ^ words[-2])


@functools.cache
def _install() -> None:
    route_twister_seeds()
    isolate_on_every_thread(_isolation)
    rebind([getattr(uuid, name) for name in _UUID_MAKERS if hasattr(uuid, name)], _seeded_uuid)


def _seed_numpy(module: ModuleType) -> None:
    route_numpy_seeds()
    if (app := on_any_thread()) is not None:
        seed = _IMPORT_SEED.get()
        module.seed(app.seed % 2**32 if seed is None else seed)


def _isolation(name: str, file: str) -> AbstractContextManager[None] | None:
    if (app := on_any_thread()) is None or app.is_own_file(file):
        return None
    seed = seed_of_module(app.seed, name)
    if app.has_threads:  # which may draw meanwhile; numpy's generator cannot be routed by thread
        return seeded(program_source(), seed)
    return _importing_alone(seed) if app.thread == get_ident() else None


@contextmanager
def _importing_alone(seed: int) -> Iterator[None]:
    """Without routing, which would slow every later draw."""
    numpy = sys.modules.get("numpy.random")
    token = _IMPORT_SEED.set(seed)
    try:
        with reseeded(random, seed), reseeded(numpy, seed) if numpy else nullcontext():
            yield
    finally:
        _IMPORT_SEED.reset(token)
        if numpy is None and "numpy.random" in sys.modules:  # the library has imported it
            _seed_numpy(sys.modules["numpy.random"])


def _entropy(bits: int) -> int | None:
    """Each library and each piece of work on a thread has a stream, which shifts no other."""
    if (app := current()) is not None:
        kept, thread = app.kept, ""
    elif (found := on_other_thread()) is not None:
        app, work = found[0], found[1].callers.current
        kept, thread = work.kept, f" {work.name}"
    else:
        return None
    caller: FrameType = sys._getframe(1)
    while caller.f_back and package_of(caller) in _GO_BETWEENS:
        caller = caller.f_back
    if (reader := app.reader_of(caller)) is None:
        return None
    streams: dict[str, random.Random] = kept.setdefault(_entropy, {})
    if reader not in streams:
        streams[reader] = random.Random(f"entropy {app.seed:x} {reader}{thread}")
    return streams[reader].getrandbits(bits)


def _seeded_uuid(real: Function) -> Function:
    @functools.wraps(real)
    def make(*arguments: Any, **named: Any) -> uuid.UUID:
        app = current()
        bits = _entropy(128)
        if bits is not None and real.__name__ == "uuid4":
            return uuid.UUID(int=bits, version=4)
        if app is None or bits is None:
            made: uuid.UUID = real(*arguments, **named)
            return made

        def look() -> bytes:
            # The others hold the time. A random node keeps the machine's address out of the reel.
            parts = {"node": bits >> 80 | 1 << 40, "clock_seq": bits & 0x3FFF}
            given = dict(zip(parts, arguments, strict=False)) | named
            parts |= {name: value for name, value in given.items() if value is not None}
            with app.paused():
                return bytes((real() if real.__name__ == "uuid7" else real(**parts)).bytes)

        return uuid.UUID(bytes=app.readings.state("uuid", look, bytes(16)))

    return make

"""The global generators of a program that is seeded once: the `random` module's, and numpy's."""

import functools
import random
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from importlib import import_module
from typing import Any

from tickreel.outside import import_draws
from tickreel.outside.import_draws import ISOLATION, Isolation, isolating, reseeded, seed_of_module
from tickreel.outside.random import SECONDS_TO_BORROW, drawing_from, entropy, program_source, seeded

# numpy's generator cannot be routed by thread, so steps take turns at it.
_numpy_turn = threading.RLock()


class GlobalGenerators:
    """They draw as after `random.seed(seed)` and `numpy.random.seed(seed)`, and run on from there.

    A generator that the program makes without a seed gets one that follows from `seed`.
    """

    def __init__(self, seed: int) -> None:
        _seed_unseeded_twisters()
        import_draws.install()
        self._seed = seed
        self._source = program_source()
        self._source.twister.seed(seed)
        self._source.entropy = random.Random(f"entropy {seed:x}")
        self._numpy: Any = None

    @property
    def state(self) -> list[Any]:
        """A value that a reel can hold. Between steps only."""
        source, twister = self._source, random.Random(0)
        twister.setstate((3, source.twister.getstate(), source.gauss_next))
        return [twister, source.entropy, self._numpy]

    @state.setter
    def state(self, state: list[Any]) -> None:
        source = self._source
        twister, source.entropy, self._numpy = state
        _, words, source.gauss_next = twister.getstate()
        source.twister.setstate(words)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with drawing_from(self._source):
            if "numpy" in sys.modules:
                numpy = route_numpy_seeds()
                with self._in_numpy(numpy), self._isolating_imports(numpy):
                    yield
            else:
                with ExitStack() as block, isolating(self._awaiting_numpy(block)):
                    yield

    def _isolating_imports(self, numpy: Any) -> AbstractContextManager[None]:
        """The program's own modules too, as a replay in the same process imports none again."""
        return isolating(lambda name, _: self._importing(name, numpy))

    @contextmanager
    def _importing(self, name: str, numpy: Any) -> Iterator[None]:
        seed, source = seed_of_module(self._seed, name), program_source()
        source.entropy = random.Random(f"entropy {seed:x}")
        with seeded(source, seed), reseeded(numpy, seed) if numpy else nullcontext():
            yield

    def _awaiting_numpy(self, block: ExitStack) -> Isolation:
        """If an import brings numpy, the rest of the block has the program's generator in it."""
        thread = threading.get_ident()

        @contextmanager
        def importing(name: str, file: str) -> Iterator[None]:
            with self._importing(name, None), self._isolating_imports(None):
                yield
            if "numpy" in sys.modules and threading.get_ident() == thread:
                with self._isolating_imports(None):
                    numpy = route_numpy_seeds()
                block.enter_context(self._in_numpy(numpy))
                ISOLATION.set(lambda name, _: self._importing(name, numpy))

        return importing

    @contextmanager
    def _in_numpy(self, module: Any) -> Iterator[None]:
        if self._numpy is None:
            self._numpy = module.RandomState(self._seed % 2**32)
        has_turn = _numpy_turn.acquire(timeout=SECONDS_TO_BORROW)
        others = swap_in(module, self._numpy._bit_generator, self._numpy.get_state(legacy=False))
        try:
            yield
        finally:
            _, state = swap_in(module, *others)
            if state["has_gauss"] or self._numpy.get_state(legacy=False)["has_gauss"]:
                self._numpy.set_state(state)
            if has_turn:
                _numpy_turn.release()


def swap_in(module: Any, bits: Any, state: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Returns what numpy had. Setting a whole state is slow, and only a spare normal needs it."""
    before = module.get_bit_generator(), module.get_state(legacy=False)
    module.set_bit_generator(bits)
    if state["has_gauss"]:
        module.set_state(state)
    return before


def route_entropy() -> None:
    """Has numpy's generators and those of `random` take a missing seed from `entropy`."""
    route_numpy_seeds()
    route_twister_seeds()


@functools.cache
def route_twister_seeds() -> None:
    _seed_unseeded_twisters()
    random.seed = vars(random)["_inst"].seed  # it was bound to the method as that was before


@functools.cache
def route_numpy_seeds() -> Any:
    """Returns `numpy.random`."""
    seeding: Any = import_module("numpy.random.bit_generator")
    from_system = seeding.randbits
    seeding.randbits = lambda bits: entropy(bits) or from_system(bits)
    return sys.modules["numpy.random"]


@functools.cache
def _seed_unseeded_twisters() -> None:
    original = random.Random.seed

    @functools.wraps(original)
    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        original(self, entropy() if a is None else a, version)

    random.Random.seed = seed  # type: ignore[method-assign]

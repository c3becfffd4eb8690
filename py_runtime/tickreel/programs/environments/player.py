"""Makes a reel's calls to an environment again.

A tick's inputs are `[action]`, or `[method, argument]` with perhaps a dict of circumstances:
`generators`, `entropy` and `raises`. docs/reference/gymnasium.md describes them.
"""

import contextlib
from collections import Counter
from typing import Any

from tickreel.outside.generators import route_entropy
from tickreel.outside.random import ENTROPY
from tickreel.programs.environments.generators import (
    find_slots,
    is_generator,
    kind_of,
    new_generator,
    read_state,
    sparing,
    write_state,
)
from tickreel.programs.environments.interfaces import OUTCOMES, Outcome, call, failed, unshared
from tickreel.programs.environments.layers import layers_of


class Player:
    """An environment that is driven by recorded inputs."""

    def __init__(self, env: Any, interface: str) -> None:
        self.env = env
        self._interface = interface
        self._keys: dict[str, bytes] = {}  # a twister's state leaves out a key that is as before
        self.slots = find_slots(layers_of(env))
        self._has_reset = False
        route_entropy()

    def play(self, inputs: list[Any]) -> Outcome:
        if len(inputs) == 1:
            return self._call("step", inputs[0], {})
        method, argument, circumstances = inputs if len(inputs) == 3 else (*inputs, {})
        with contextlib.ExitStack() as stack:
            if "generators" in circumstances:
                self._set_generators(circumstances["generators"], stack)
            outcome = self._call(method, argument, circumstances)
        if not self._has_reset:  # some generators are made by the first reset
            self._has_reset, self.slots = True, find_slots(layers_of(self.env))
        return outcome

    def _call(self, method: str, argument: Any, circumstances: dict[str, Any]) -> Outcome:
        seeds = iter(circumstances.get("entropy", ()))
        token = ENTROPY.set(lambda _: next(seeds, 1))
        try:
            returned = call(self.env, method, unshared(argument))
            return OUTCOMES[self._interface](self.env, method, argument, returned)
        except Exception as error:
            if circumstances.get("raises") and not isinstance(error, MemoryError):
                return failed(error)
            raise
        finally:
            ENTROPY.reset(token)

    def _set_generators(self, stored: list[Any], stack: contextlib.ExitStack) -> None:
        """A name that the environment no longer has is skipped, and digests do the rest."""
        uses = Counter(id(slot.get()) for slot in self.slots.values())
        for names, state in stored:
            if "position" in state:
                key = self._keys[names[0]] = state.get("key") or self._keys[names[0]]
                state = state | {"key": key}
            named = [self.slots[name] for name in names if name in self.slots]
            if shared := [slot for slot in named if slot.is_shared]:
                stack.enter_context(sparing(shared))
                generator = shared[0].get()
            else:
                generator = self._own_generator(names, state, uses)
            write_state(generator, state)
            for slot in named:
                if not slot.is_shared:
                    uses[id(slot.get())] -= 1
                    uses[id(generator)] += 1
                    slot.holder[slot.key] = generator

    def _own_generator(self, names: list[str], state: dict[str, Any], uses: Counter[int]) -> Any:
        """The one that is there, if it is of that kind and in no other use."""
        held = {name: self.slots[name].get() for name in names if name in self.slots}
        present = held.get(names[0])
        fits = is_generator(present) and kind_of(read_state(present)) == kind_of(state)
        if fits and uses[id(present)] == sum(each is present for each in held.values()):
            return present
        return new_generator(state)

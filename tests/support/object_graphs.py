"""Seeded graphs of objects. This file needs only Tickreel, so it also runs in Pyodide."""

import random
from dataclasses import dataclass
from hashlib import blake2b

from tickreel.sim.values import encode
from tickreel.sim.values.instances import InstanceEncoder


class Node:
    pass


class Slotted:
    __slots__ = ("link", "more")


@dataclass(eq=False)
class Data:
    link: object = None


@dataclass(frozen=True)
class Frozen:
    inner: object


def graph(seed, shuffle):
    """A root and its nodes. `shuffle` decides their addresses, and their attributes' order."""
    rng = random.Random(seed)
    count = rng.choice([rng.randint(1, 9), 20])
    kinds = [Node] * count if rng.random() < 0.5 else rng.choices([Node, Slotted, Data], k=count)
    order = list(range(count))
    shuffle(order)
    made = {index: kinds[index]() for index in order}
    nodes, common = [made[index] for index in range(count)], [rng.random()]

    def some():
        return rng.sample(nodes, rng.randint(0, min(count, 3)))

    ways = [
        lambda: rng.choice([0, 1, 0.5, "a", None, float("nan"), 2**70]),
        lambda: rng.choice(nodes),
        lambda: set(some()),
        lambda: {"left", "right", (1, "up")},
        lambda: {(node, "a") for node in some()},
        lambda: {Frozen(node) for node in some()},
        lambda: frozenset([frozenset(some()), "a"]),
        lambda: dict.fromkeys(some()),
        lambda: common,
        some,
    ]
    way = rng.choice(ways)
    for node in nodes:
        attributes = [("link", (way if rng.random() < 0.7 else rng.choice(ways))()), ("more", 0)]
        shuffle(attributes)
        for name, value in attributes:
            setattr(node, name, value)
    root = Node()
    root.all, root.one = rng.choice([set, list])(nodes), rng.choice(ways)()
    return root, nodes


def encodings(root):
    """As a snapshot, and as a program without one."""
    return encode(root), InstanceEncoder(Node, "Program").encode(root)


def fingerprint(shuffle_seed):
    shuffle = random.Random(shuffle_seed).shuffle
    data = [each for seed in range(200) for each in encodings(graph(seed, shuffle)[0])]
    return blake2b(b"".join(data)).hexdigest()

"""What a program gets back of a stored value: dicts for objects, and numpy's own arrays."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from tickreel.errors import BadValue, Damaged, Unsupported
from tickreel.sim.values.arrays import to_numpy
from tickreel.sim.values.decoding import decode_tree
from tickreel.sim.values.nodes import Array, Instance, Label, Reference, Shared, Standard, Typed
from tickreel.sim.values.standard import to_standard
from tickreel.sim.values.tagging import ATOMS
from tickreel.sim.values.text import show
from tickreel.sim.values.wire import DEEPER


class _ObjectKey(dict[str, Any]):
    """The attributes of an object that is a key or a member. Like that, it equals only itself."""

    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__  # type: ignore[assignment]


class _Lookalike(tuple[Any, ...]):
    """The fields of a key or member that would otherwise be taken for an earlier one."""

    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__


def load(data: bytes, root: str = "value") -> Any:
    """Raises Damaged or Unsupported, or BadValue if two keys would become one."""
    tree, has_nodes = decode_tree(data)
    return load_tree(tree, root) if has_nodes else tree


def load_tree(tree: Any, root: str = "value", *, fields_only: bool = True) -> Any:
    """A copy of a decoded tree. Without `fields_only`, a dataclass has all its attributes."""
    return _Loader(tree, root, fields_only).load_all()


class _Loader:
    """The conversion of one decoded tree."""

    def __init__(self, tree: Any, root: str, fields_only: bool) -> None:
        self._tree = tree
        self._root = root
        self._fields_only = fields_only
        self._labelled: dict[Label, Instance | Shared] | None = None
        self._key_labels: set[Label] = set()
        self._shared: dict[Label, Any] = {}
        self._unfilled: list[tuple[Any, Any]] = []

    def load_all(self) -> Any:
        try:
            value = self._load(self._tree)
            # Shared values are filled in turn, since a chain of references may be of any length.
            for empty, tree in self._unfilled:
                if type(tree) is list:
                    empty += self._load(tree)
                else:
                    empty |= self._load(tree) if type(tree) is dict else self._attributes(tree)
        except RecursionError:
            raise Unsupported("A value's references nest too deep to load.") from None
        return value

    def _load(self, value: Any) -> Any:
        kind = type(value)
        if kind in ATOMS:
            return value
        if kind is list or kind is tuple:
            return kind([self._load(item) for item in value])
        if kind is dict:
            return dict(zip(self._keys(value), map(self._load, value.values()), strict=True))
        if kind is set or kind is frozenset:
            return kind(self._keys(value, may_merge=True))
        if kind in (Instance, Reference, Shared):
            found = self._resolve(value)
            return self._object(found) if isinstance(found, Instance) else self._container(found)
        if kind is Standard:
            return to_standard(value.class_name, self._load(value.value))
        if kind is Array:
            return to_numpy(value, self._load(value.data) if type(value.data) is list else None)
        return self._load(value.value)

    def _object(self, instance: Instance, *, is_key: bool = False) -> dict[str, Any]:
        if instance.label is None:
            return (_ObjectKey if is_key else dict)(self._attributes(instance))
        self._index()
        if type(self._shared.get(instance.label)) not in (dict, _ObjectKey):
            attributes = _ObjectKey() if instance.label in self._key_labels else {}
            self._shared[instance.label] = attributes
            self._unfilled.append((attributes, instance))
        shared: dict[str, Any] = self._shared[instance.label]
        return shared

    def _container(self, shared: Shared) -> Any:
        if shared.label not in self._shared:
            tree = shared.value.value if type(shared.value) is Typed else shared.value
            if type(tree) in (list, dict):
                self._shared[shared.label] = type(tree)()
                self._unfilled.append((self._shared[shared.label], tree))
            else:
                self._shared[shared.label] = self._load(tree)
        return self._shared[shared.label]

    def _attributes(self, instance: Instance) -> Iterator[tuple[str, Any]]:
        count = instance.shape.fields if self._fields_only else None
        items = islice(instance.items(), count)
        return ((name, self._load(item)) for name, item in items if name != DEEPER)

    def _keys(self, keys: Any, *, may_merge: bool = False) -> list[Any]:
        loaded: dict[Any, None] = {}
        for key in keys:
            plain = key if type(key) in ATOMS else self._key(key, nested=False)
            if plain in loaded and type(plain) is tuple:
                plain = _Lookalike(plain)
            elif plain in loaded and not may_merge:
                raise BadValue(self._root, f"has two keys that both come back as {show(plain)}")
            loaded[plain] = None
        return list(loaded)

    def _key(self, value: Any, *, nested: bool) -> Any:
        """A dataclass is a tuple of its fields here. A shared one within it is not followed."""
        kind = type(value)
        if kind in (Instance, Reference, Shared):
            if isinstance(instance := self._resolve(value), Shared):
                return _Lookalike([instance.label])
            if instance.shape.fields is None or (nested and instance.label is not None):
                attributes = self._object(instance, is_key=True)
                # One that only a key's fields lead to is an ordinary dict elsewhere.
                return _Lookalike([instance.label]) if type(attributes) is dict else attributes
            fields = islice(instance.values(), instance.shape.fields)
            return tuple(self._key(item, nested=True) for item in fields)
        if kind in (list, tuple, dict):
            items = value.values() if kind is dict else value
            return tuple(self._key(item, nested=nested) for item in items)
        if kind is set or kind is frozenset:
            return frozenset(self._key(member, nested=True) for member in value)
        if kind is Typed or (kind is Array and value.shape is not None):
            return self._key(value.unwrap(), nested=nested)
        return self._load(value)

    def _resolve(self, value: Instance | Reference | Shared) -> Instance | Shared:
        if not isinstance(value, Reference):
            return value
        if value.label not in self._index():
            raise Damaged("a stored value refers to an object that it does not hold")
        return self._index()[value.label]

    def _index(self) -> dict[Label, Instance | Shared]:
        if self._labelled is None:
            self._labelled = {}
            _find_labels(self._tree, self._labelled, self._key_labels, in_key=False)
        return self._labelled


def labelled_in(tree: Any) -> dict[Label, Instance | Shared]:
    """What each reference in a decoded tree stands for."""
    found: dict[Label, Instance | Shared] = {}
    _find_labels(tree, found, set(), in_key=False)
    return found


def _find_labels(value: Any, found: dict[Label, Any], keys: set[Label], *, in_key: bool) -> None:
    kind = type(value)
    if kind in (Instance, Shared) and value.label is not None:
        found[value.label] = value
    if in_key and kind in (Instance, Reference) and value.label is not None:
        keys.add(value.label)
    if kind in (dict, set, frozenset):
        for key in value:
            _find_labels(key, found, keys, in_key=True)
    if kind is Shared:
        _find_labels(value.value, found, keys, in_key=in_key)
    elif kind is Typed or kind is Array:
        _find_labels(
            [value.value, value.details] if kind is Typed else value.data,
            found,
            keys,
            in_key=in_key,
        )
    elif kind in (dict, Instance, list, tuple):
        for item in value.values() if isinstance(value, dict) else value:
            if type(item) not in ATOMS:
                _find_labels(item, found, keys, in_key=in_key)

"""What objects have to do with each other. A file says each link at one end, a form at both."""

from tickreel.room.views.hud import Named
from tickreel.room.workshop.messages import BehaviorKind, LinkChoice, LinkKind
from tickreel.room.workshop.revision import Data
from tickreel.room.workshop.text import listed
from tickreel.room.world.format import LOCKS
from tickreel.room.world.layout import World
from tickreel.sim.authored import Invalid

SENSORS = ("plate", "area")
CAUSES = ("active", "occupied")  # the requirements that a form has boxes for
HEARING: list[BehaviorKind] = ["sensor-response", "async-response", "graph-response", "module"]
_ACTING: list[BehaviorKind] = ["touch-glow", "custom-response", *HEARING]

Objects = dict[str, Data]


def behavior_kind(object: Data) -> BehaviorKind:
    kind: BehaviorKind = (object.get("behavior") or {}).get("kind", "none")
    return kind


def choices_for(world: World, objects: Objects, id: str) -> list[LinkChoice]:
    def choice(link: LinkKind, label: str, behaviors: list[BehaviorKind]) -> LinkChoice:
        linked = links_of(objects, id)[link]
        options = [name for name, each in objects.items() if name in linked or _suits(link, each)]
        return LinkChoice(link, label, [Named(o, world.name_of(o)) for o in options], behaviors)

    kind = objects[id]["kind"]
    if kind == "prop":
        return [
            choice("sensors", "Hears", HEARING),
            choice("unlocks", "While active, it unlocks", _ACTING),
        ]
    if kind in SENSORS:
        return [
            choice("notifies", "Notifies", []),
            choice("unlocks", "While somebody is on it, it unlocks", []),
        ]
    label = "Runs only with all of" if LOCKS.get(kind) == "runs_when" else "Unlocked by all of"
    return [choice("unlocked_by", label, [])] if kind in LOCKS else []


def links_of(objects: Objects, id: str) -> dict[str, list[str]]:
    own = objects[id]
    if own["kind"] in LOCKS:
        return {"unlocked_by": causes_of(own)}
    unlocks = [name for name, each in objects.items() if id in causes_of(each)]
    if own["kind"] in SENSORS:
        return {"notifies": own.get("notifies", []), "unlocks": unlocks}
    sensors = [name for name, each in objects.items() if id in each.get("notifies", ())]
    return {"sensors": sensors, "unlocks": unlocks} if own["kind"] == "prop" else {}


def linked_by_boxes(objects: Objects, linked: list[str], boxes: dict[str, bool]) -> list[str]:
    """An object may have been removed since it was ticked."""
    names = dict.fromkeys([*linked, *boxes])
    return [name for name in names if boxes.get(name, True) and name in objects]


def set_link(objects: Objects, id: str, link: str, others: list[str]) -> None:
    """It replaces the objects that change, since earlier revisions share them."""
    others = [name for name in dict.fromkeys(others) if name in objects]
    if link == "unlocked_by":
        _set_causes(objects, id, others)
    elif link == "notifies":
        objects[id] = _with_entry(objects[id], "notifies", others)
        for name in others:
            if objects[name]["kind"] == "prop" and behavior_kind(objects[name]) == "none":
                objects[name] = {**objects[name], "behavior": {"kind": "sensor-response"}}
    for name, each in objects.items():
        is_linked = name in others
        if link == "sensors" and each["kind"] in SENSORS:
            notifies = _toggled(each.get("notifies", []), id, is_linked)
            objects[name] = _with_entry(each, "notifies", notifies)
        elif link == "unlocks" and each["kind"] in LOCKS:
            _set_causes(objects, name, _toggled(causes_of(each), id, is_linked))


def left_unheard(world: World, objects: Objects, error: Invalid) -> str | None:
    """The error in a creator's words, if it is that an object of `world` lost its last sensor."""
    unheard = [id for id in world.sensors_by_listener if error.path == f"objects.{id}.behavior"]
    if not unheard or unheard[0] not in objects or links_of(objects, unheard[0])["sensors"]:
        return None
    heard = {name for each in objects.values() for name in each.get("notifies", ())}
    names = [
        world.name_of(id)
        for id in world.sensors_by_listener
        if id in objects and id not in heard and (id in unheard or _needs_sensor(objects[id]))
    ]
    remedy = f"give {'each' if names[1:] else 'it'} another sensor or behavior first"
    return f"{listed(names)} would have nothing to hear; {remedy}"


def with_causes(object: Data, saved: Data) -> Data:
    """`object`, which has no causes, with those of `saved` exactly as they are there."""
    key = LOCKS.get(saved["kind"], "")
    causes = {name: value for name, value in (saved.get(key) or {}).items() if name in CAUSES}
    return {**object, key: {**(object.get(key) or {}), **causes}} if causes else object


def without_causes(object: Data) -> Data:
    key = LOCKS.get(object["kind"])
    if key is None:
        return object
    rest = {name: value for name, value in object.items() if name != key}
    needs = _with_entry(object.get(key) or {}, "active", [])
    needs = _with_entry(needs, "occupied", [])
    return {**rest, key: needs} if needs else rest


def _needs_sensor(object: Data) -> bool:
    """A module or a behavior that listens to events may do without one."""
    return behavior_kind(object) != "module" and not object["behavior"].get("listens")


def _suits(link: LinkKind, other: Data) -> bool:
    kind, behavior = other["kind"], behavior_kind(other)
    if link == "unlocked_by":
        return kind in SENSORS or behavior != "none"
    if link == "notifies":
        return kind == "prop" and behavior in ("none", *HEARING)
    return kind in (SENSORS if link == "sensors" else LOCKS)


def causes_of(object: Data) -> list[str]:
    needs = object.get(LOCKS.get(object["kind"], "")) or {}
    return [*needs.get("active", ()), *needs.get("occupied", ())]


def _set_causes(objects: Objects, id: str, causes: list[str]) -> None:
    own, key = objects[id], LOCKS[objects[id]["kind"]]
    is_shut = own["kind"] == "gate" and not causes
    if causes == causes_of(own) and not is_shut:
        return
    active = (own.get(key) or {}).get("active", ())  # a system can make even a plate active
    occupied = [name for name in causes if objects[name]["kind"] in SENSORS and name not in active]
    needs = _with_entry(own.get(key) or {}, "occupied", occupied)
    needs = _with_entry(needs, "active", [name for name in causes if name not in occupied])
    objects[id] = {**own, key: None} if is_shut else _with_entry(own, key, needs)


def _toggled(names: list[str], name: str, is_in: bool) -> list[str]:
    if is_in:
        return names if name in names else [*names, name]
    return [each for each in names if each != name]


def _with_entry(entries: Data, key: str, value: list[str] | Data) -> Data:
    """An empty one is left out, as an author would."""
    if value == entries.get(key, type(value)()):
        return entries
    rest = {name: each for name, each in entries.items() if name != key}
    return {**rest, key: value} if value else rest

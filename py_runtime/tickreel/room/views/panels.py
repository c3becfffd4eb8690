"""The studio's panels for a traveler or an object. Like the reel, they are private."""

import math

from tickreel.drawing.chart_panel import Statechart
from tickreel.panels import Graph, List, Table
from tickreel.room.behavior.hooks import Behavior
from tickreel.room.behavior.tables import MAX_FAULTS, BehaviorState, is_parked
from tickreel.room.physics.joints import holds
from tickreel.room.physics.riding import Riding
from tickreel.room.rules import vitals
from tickreel.room.rules.characters import Characters
from tickreel.room.state import RoomState
from tickreel.room.views.traveler import appearance_of
from tickreel.room.world.format import Chest, Sensor
from tickreel.script import graph as graphs
from tickreel.script.graph.checks import path_of
from tickreel.script.graph.format import outputs_of
from tickreel.script.graph.titles import title_of

Panel = Graph | List | Table | Statechart


def panels_of(room: RoomState, characters: Characters, name: str) -> list[Panel]:
    if name in characters.charts:
        return [_character_panel(room, characters, name), characters.charts[name].panel()]
    if name in room.travelers.rows:
        return _traveler_panels(room, name)
    if name in room.bodies.rows:
        return [_body_panel(room, name)]
    panels = _object_panels(room, name) if name in room.world.objects else []
    if (binding := room.behavior_tables.bindings.rows.get(name)) is None:
        return panels
    return [*_behavior_panels(room.behaviors.bound[name], binding), *panels]


def _traveler_panels(room: RoomState, name: str) -> list[Panel]:
    traveler, pose = room.travelers.rows[name], room.poses.rows.get(name)
    equipped = traveler["equipped"]
    facts = {
        "Place": "away" if pose is None else room.world.place_name(pose["place"]),
        "Equipped": "nothing" if equipped is None else room.world.name_of(equipped),
    }
    keepsakes = [room.world.keepsake_name(each) for each in traveler["keepsakes"]]
    return [
        Table("Traveler", facts),
        _resources(room, name),
        _item_list(room, "Satchel", traveler["satchel"]),
        List("Keepsakes", keepsakes or ["none"]),
    ]


def _resources(room: RoomState, traveler: str) -> Table:
    own, ability = room.vitals.rows[traveler], "ready"
    if own["channel"] is not None:
        ability = f"channelling, {own['channel']:.1f} s left"
    elif own["cooldown"]:
        ability = f"cooling down, {own['cooldown']:.1f} s left"
    elif own["energy"] < room.world.file.ability.cost:
        ability = "short of energy"
    facts = {
        "Health": f"{own['health']} of {vitals.FULL_HEALTH}",
        "Energy": f"{int(own['energy'])} of {vitals.FULL_ENERGY:g}",
        "Ability": ability if own["health"] else "not while fallen",
    }
    return Table("Resources", facts)


def _character_panel(room: RoomState, characters: Characters, name: str) -> Table:
    character, body = room.world.characters[name], room.characters.rows[name]
    facts = {"Place": room.world.place_name(body["place"])}
    if character.combat is not None:
        foe = room.travelers.rows.get(characters.charts[name].host.context["foe"])
        facts["Health"] = f"{body['health']} of {character.combat.health}"
        facts["Foe"] = "nobody" if foe is None else foe["name"]
    if character.keepsake is not None:
        facts["Gives"] = room.world.keepsake_name(character.keepsake)
    return Table("Character", facts)


def _body_panel(room: RoomState, id: str) -> Table:
    row, spec = room.bodies.rows[id], room.bodies.plans[id].spec
    doing = "waiting" if row["awake"] else "resting"
    facts = {
        "Id": id,
        "Kind": spec.__struct_config__.tag,
        "Place": room.world.place_name(row["place"]),
        "Height": row.get("z", 0),
        "Doing": "moving" if room.bodies.is_under_way(id) else doing,
        "Riders": ", ".join(map(room.name_of, Riding(room).all_aboard(id))) or "none",
    }
    if "angle" in row:
        facts["Turned"] = f"{round(math.degrees(row['angle']))}°"
    if joints := room.world.joints_by_body.get(id):
        names = (each.name + ("" if holds(room, each) else " (loose)") for each in joints)
        facts["Joints"] = ", ".join(names)
    return Table("Body", facts)


def _object_panels(room: RoomState, name: str) -> list[Panel]:
    each = room.world.objects[name]
    is_active = appearance_of(room, name).get("active")
    finish = (
        f"active, {each.finishes.active}" if is_active else f"inactive, {each.finishes.inactive}"
    )
    facts = {"Id": name, "Kind": each.__struct_config__.tag, "Finish": finish}
    if isinstance(each, Sensor):
        facts["Occupants"] = ", ".join(room.occupants(name)) or "nobody"
    if not isinstance(each, Chest):
        return [Table("Object", facts)]
    facts["Owner"] = room.owner(name, each) or "nobody"
    contents = room.contents(name, each)
    return [
        Table("Object", facts),
        _item_list(room, f"Holds {len(contents)} of {each.capacity}", contents),
    ]


def _behavior_panels(behavior: Behavior, binding: BehaviorState) -> list[Panel]:
    faults = f"{binding.get('faults', 0)} of {MAX_FAULTS}"
    facts = {
        "Kind": binding["kind"],
        "Faults": f"{faults}, parked" if is_parked(binding) else faults,
    }
    if fault := binding.get("fault"):
        facts["Last fault"] = f"tick {fault['tick']:,}, at {fault['path']}"
    if requests := binding.get("requests"):
        facts["Waiting for"] = ", ".join(f"job #{request}" for request in requests)
    if behavior.graph is None:
        return [Table("Script state", binding["state"]), Table("Behavior", facts)]
    drawing = _graph_panel(behavior.graph, fault["path"] if fault else None)
    return [Table("Memories", binding["state"]), drawing, Table("Behavior", facts)]


def _graph_panel(graph: graphs.GraphFile, fault: str | None) -> Graph:
    """The node that faulted last stands out."""
    plain = [title_of(node) for node in graph.nodes.values()]
    titles = {
        id: title if plain.count(title) == 1 else f"{title} ({id})"
        for id, title in zip(graph.nodes, plain, strict=True)
    }
    edges = [
        (titles[id], titles[target], "" if output == "next" else output)
        for id, node in graph.nodes.items()
        for output, target in outputs_of(node).items()
    ]
    faulted = [title for id, title in titles.items() if path_of(id) == fault]
    return Graph("Graph", edges, titles.values(), faulted)


def _item_list(room: RoomState, title: str, items: list[str]) -> List:
    return List(title, [room.world.name_of(item) for item in items] or ["empty"])

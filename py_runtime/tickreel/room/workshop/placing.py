"""Where an object stands, and the picture from a Tiled map that goes with it."""

import math

from tickreel.room.workshop.revision import Data
from tickreel.room.world.format import NO_LOOK, Area, Cell, WorldObject
from tickreel.room.world.layout import World
from tickreel.sim.authored import Invalid
from tickreel.tiled.backdrop import Piece, Pieces


def placed_at(world: World, object: Data, place: str, at: Cell) -> Data:
    is_implied = place == world.entry and "place" not in object
    return {**object, "at": list(at), **({} if is_implied else {"place": place})}


def moved(world: World, data: Data, id: str, place: str, at: Cell) -> Data:
    """`data` with an object elsewhere. `world` has the same places, and it where it was."""
    origin, start = world.place_of(id), world.objects[id].at
    if (place, at) == (origin, start):
        return data
    object = placed_at(world, data["objects"][id], place, at)
    if place not in world.places:
        return _with_object(data, id, object)  # the world's check says what is wrong
    data = _with_pins_moved(data, id, at[0] - start[0], at[1] - start[1])
    across, down = at[0] - start[0], at[1] * world.aspect_of(place)
    down -= start[1] * world.aspect_of(origin)

    def shifted(piece: Data) -> Data:
        return {**piece, "left": piece.get("left", 0) + across, "top": piece.get("top", 0) + down}

    if object.get("art") is not None:
        object["art"] = shifted(object["art"])
    layers = _layers_with_owners(world, data, origin)
    own = [piece for layer in layers for piece in layer.get("pieces", ()) if _is_of(piece, id)]
    if own and place == origin:
        data = _with_layers(data, place, _replaced(layers, id, list(map(shifted, own))))
    elif own:
        data = _with_layers(data, origin, _replaced(layers, id, []))
        if world.places[place].backdrop is None:
            object["art"] = shifted({key: own[0][key] for key in own[0].keys() - {"owner"}})
        else:
            on_top = {"kind": "pieces", "pieces": list(map(shifted, own))}
            data = _with_layers(data, place, [*_layers_with_owners(world, data, place), on_top])
    return _with_object(data, id, object)


def without_picture(world: World, data: Data, id: str) -> Data:
    place = world.place_of(id)
    layers = _layers_with_owners(world, data, place)
    rest = _replaced(layers, id, [])
    return data if rest == layers else _with_layers(data, place, rest)


def in_the_way(world: World, id: str, object: Data, error: Invalid) -> str | None:
    """The error in a creator's words, if it is that the object's tile is taken."""
    # Whichever of two objects on one tile the check blames, the message names the other.
    x, y = object["at"]
    other = world.obstacles.get((object.get("place") or world.entry, x, y))
    if other and other != id and error.path.endswith(".at"):
        return f"{world.name_of(other)} stands there"
    return "travelers arrive on that tile" if error.path.endswith(".spawn") else None


def _with_object(data: Data, id: str, object: Data) -> Data:
    return {**data, "objects": {**data["objects"], id: object}}


def _with_pins_moved(data: Data, id: str, across: int, down: int) -> Data:
    """No form has a hinge's fixed pin, so one that stayed behind could not be fetched."""
    pinned = {
        name: {**joint, "to": [joint["to"][0] + across, joint["to"][1] + down]}
        for name, joint in data.get("joints", {}).items()
        if joint["kind"] == "hinge" and joint["body"] == id and not isinstance(joint["to"], str)
    }
    return {**data, "joints": data["joints"] | pinned} if pinned else data


def _with_layers(data: Data, place: str, layers: list[Data]) -> Data:
    own = data["places"][place]
    changed = {**own, "backdrop": {**own["backdrop"], "layers": layers}}
    return {**data, "places": {**data["places"], place: changed}}


def _is_of(piece: Data, id: str) -> bool:
    return piece.get("owner") == id


def _replaced(layers: list[Data], id: str, pieces: list[Data]) -> list[Data]:
    """The object's pieces give way to these, in order. A layer that this empties goes."""
    waiting, result = iter(pieces), []
    for layer in layers:
        if not any(_is_of(piece, id) for piece in layer.get("pieces", ())):
            result.append(layer)
            continue
        changed = (next(waiting, None) if _is_of(piece, id) else piece for piece in layer["pieces"])
        if kept := [piece for piece in changed if piece is not None]:
            result.append({**layer, "pieces": kept})
    return result


def _layers_with_owners(world: World, data: Data, place: str) -> list[Data]:
    if world.places[place].backdrop is None:
        return []
    layers = [{**layer} for layer in data["places"][place]["backdrop"].get("layers", ())]
    for layer in layers:
        if "pieces" in layer:
            layer["pieces"] = [*layer["pieces"]]
    for (layer_number, number), id in _unstated_owners(world, place).items():
        pieces = layers[layer_number]["pieces"]
        pieces[number] = {**pieces[number], "owner": id}
    return layers


def _unstated_owners(world: World, place: str) -> dict[tuple[int, int], str]:
    """The first release's imports name no owners.

    There, a piece belongs to an object without a look if only those two take exactly their tiles.
    """
    backdrop = world.places[place].backdrop
    assert backdrop is not None
    pieces: dict[tuple[Cell, Cell], list[tuple[int, int]]] = {}
    for layer_number, layer in enumerate(backdrop.layers):
        for number, piece in enumerate(layer.pieces if isinstance(layer, Pieces) else ()):
            if piece.owner is not None:
                return {}
            pieces.setdefault(_tiles_of(piece, backdrop.aspect), []).append((layer_number, number))
    objects: dict[tuple[Cell, Cell], list[str]] = {}
    for id in world.objects_in[place]:
        if _has_no_picture(each := world.objects[id]):
            objects.setdefault((each.at, each.size), []).append(id)
    return {
        pieces[tiles][0]: ids[0]
        for tiles, ids in objects.items()
        if len(ids) == len(pieces.get(tiles, ())) == 1
    }


def _has_no_picture(object: WorldObject) -> bool:
    return object.look == NO_LOOK and object.art is None and not isinstance(object, Area)


def _tiles_of(piece: Piece, aspect: float) -> tuple[Cell, Cell]:
    """The first of those whose middles it covers, and how many across and down."""
    left, top = math.ceil(piece.left), math.ceil(piece.top / aspect)
    right = math.ceil(piece.left + piece.width)
    bottom = math.ceil((piece.top + piece.height) / aspect)
    return (left, top), (right - left, bottom - top)

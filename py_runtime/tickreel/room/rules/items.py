"""Satchels, equipment and chests. An item is in exactly one place at a time."""

from tickreel.room.state import Declined, RoomState
from tickreel.room.world.format import Chest, Item


def pick_up(room: RoomState, traveler: str, name: str, item: Item) -> str:
    if room.of(name).get("taken"):
        raise Declined("it has been taken")
    room.require(item.requires, traveler)
    _add_to_satchel(room, traveler, name)
    room.update(name, {"taken": True})
    return f"picks up {room.world.name_of(name)}"


def equip(room: RoomState, traveler: str, item: str) -> str:
    _check_carried(room, traveler, item)
    room.travelers.put(traveler, {**room.travelers.rows[traveler], "equipped": item})
    return f"holds {room.world.name_of(item)}"


def stow(room: RoomState, traveler: str) -> str:
    row = room.travelers.rows[traveler]
    if row["equipped"] is None:
        raise Declined("nothing is equipped")
    room.travelers.put(traveler, {**row, "equipped": None})
    return f"stows {room.world.name_of(row['equipped'])}"


def look_into(room: RoomState, traveler: str, name: str, chest: Chest) -> str:
    _check_owner(room, traveler, name, chest)
    return f"looks into {room.world.name_of(name)}"


def deposit(room: RoomState, traveler: str, name: str, chest: Chest, item: str) -> str:
    _check_owner(room, traveler, name, chest)
    _check_carried(room, traveler, item)
    contents, row = room.contents(name, chest), room.travelers.rows[traveler]
    if len(contents) >= chest.capacity:
        raise Declined("it is full")
    satchel = [each for each in row["satchel"] if each != item]
    equipped = None if row["equipped"] == item else row["equipped"]
    room.travelers.put(traveler, {**row, "satchel": satchel, "equipped": equipped})
    room.update(name, {"holds": [*contents, item], "owner": traveler if chest.claimable else None})
    return f"puts {room.world.name_of(item)} into {room.world.name_of(name)}"


def withdraw(room: RoomState, traveler: str, name: str, chest: Chest, item: str) -> str:
    _check_owner(room, traveler, name, chest)
    contents = room.contents(name, chest)
    if item not in contents:
        raise Declined("it holds no such item")
    _add_to_satchel(room, traveler, item)
    rest = [each for each in contents if each != item]
    room.update(name, {"holds": rest, "owner": room.of(name).get("owner") if rest else None})
    return f"takes {room.world.name_of(item)} from {room.world.name_of(name)}"


def _add_to_satchel(room: RoomState, traveler: str, item: str) -> None:
    row = room.travelers.rows[traveler]
    if len(row["satchel"]) >= room.rules.satchel_size:
        raise Declined("the satchel is full")
    room.travelers.put(traveler, {**row, "satchel": [*row["satchel"], item]})


def _check_carried(room: RoomState, traveler: str, item: str) -> None:
    if item not in room.travelers.rows[traveler]["satchel"]:
        raise Declined("the satchel holds no such item")


def _check_owner(room: RoomState, traveler: str, name: str, chest: Chest) -> None:
    if room.owner(name, chest) not in (None, traveler):
        raise Declined("it belongs to somebody else")

"""A map may name a file that no disk could have, or spell a name as another system does."""

import json

import pytest
from maps import thing, things, tiles, write_map

import tickreel
from tickreel.room.importer import import_maps


@pytest.mark.parametrize(
    "name", ["a\0.json", "\ud800.json", "x" * 5000 + ".json"], ids=["nul", "half", "long"]
)
def test_an_impossible_file_name_gives_a_message(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    town = write_map("town.tmj", tiles("..", ".."), things(thing(1, "prop", 0, 0, script=name)))
    with pytest.raises(tickreel.TickreelError, match=r"town\.tmj"):
        import_maps([town])
    listing = tmp_path / "all.world"
    listing.write_text(json.dumps({"maps": [{"fileName": name}]}))
    with pytest.raises(tickreel.TickreelError, match=r"all\.world"):
        import_maps([listing])


@pytest.mark.parametrize("stored", ["h\u00f6hle.tmj", "ho\u0308hle.tmj"])
@pytest.mark.parametrize("named", ["h\u00f6hle.tmj", "ho\u0308hle.tmj"])
def test_an_accent_may_be_spelled_either_way(stored, named, tmp_path):
    write_map(tmp_path / stored, tiles("..", ".."))
    listing = tmp_path / "all.world"
    listing.write_text(json.dumps({"maps": [{"fileName": named}]}))
    assert list(import_maps([listing]).world["places"]) == ["hohle"]

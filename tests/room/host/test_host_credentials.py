"""A host stores and prints no credential."""

import json

from fake_keys import SHAPED
from tavern import world

from tickreel.room.host.schema import unpack
from tickreel.room.host.settings import HostSettings
from tickreel.room.host.store import RoomDatabase


def test_a_key_in_the_world_or_an_error_stays_out_of_the_database(start, folder):
    data = world()
    data["objects"]["bell"]["name"] = SHAPED
    (folder / "world.json").write_text(json.dumps(data))
    with (folder / "tavern.py").open("a") as operator:
        operator.write(
            f"\ndef fail(_): raise OSError({SHAPED!r})\nTavern.executors['oracle'] = fail"
        )
    host = start()
    data["name"] = "The inn"
    applied = host.ask("PUT", f"world?base={host.room()['revision']}", **data).json()["revision"]
    host.kill()
    host = start()
    assert host.room()["revision"] == applied
    assert host.do("GET", "world")["objects"]["bell"]["name"] == SHAPED

    take, ada = host.record(), host.join()
    ada.touch("well")
    ada.sees("Answered 1")
    host.finish(take)
    assert host.settled(take)["verdict"] == "verified"
    host.stop()
    [database] = folder.rglob("room.sqlite")
    store = RoomDatabase(HostSettings(data=database.parent))
    stored = repr([unpack(entry) for entry in store.stretch(0, 10**6)])
    store.close()
    assert "OSError: [blanked]" in stored
    assert "1 blanked" in stored
    assert "fake" not in stored + host.output
